@icon("../icons/client.svg")
class_name TriplineClient
extends TriplineEventSignals
## A connection to a room on a Tripline server.
##
## It polls itself in every frame, before other nodes and also while the tree is paused. All of its
## signals come from there. Positions are in the room's metres, and a yaw is in degrees.
## [br][br]
## A call that is refused returns the error's code, and sets [member refusal]. It returns
## [code]""[/code] otherwise.

@warning_ignore_start("unused_signal")
signal state_changed(state: State)
## Every event, just before the signal for its kind.
signal event_received(event: TriplineEvents.Event)
## An object has come into view. These four come before the event that causes them.
signal object_added(object: TriplineObject)
## Anything but an object's pose may have changed.
signal object_changed(object: TriplineObject)
## The server has reported an object's pose. A motion moves an object without this.
signal object_moved(object: TriplineObject)
signal object_removed(object: TriplineObject)
## What [method state_of] returns for this entity may have changed.
signal entity_changed(entity: String)
@warning_ignore_restore("unused_signal")

enum State { IDLE, JOINING, JOINED, RECONNECTING, LEAVING, CLOSED }

const CommandQueue := preload("sending/command_queue.gd")
const Member := preload("member.gd")
const Options := preload("connection/options.gd")
const Outbox := preload("outbox.gd")
const Trust := preload("connection/trust.gd")

const _MAX_COORDINATE := 1e7
const _MAX_DELAY_SECONDS := 10.0
const _MIN_POLL_MS := 8
const _MAX_POLL_MS := 250

## [code]HOST:PORT[/code] for ENet, or a [code]ws://[/code] or [code]wss://[/code] URL, which a web
## export needs. Commas separate the nodes of a cluster.
@export var address := "127.0.0.1:7777"
## The name of the player's entity. By default the server generates one.
@export var player_name := ""
## By default it is [code]main[/code].
@export var room := ""
## By default it is [code]player[/code].
@export var prefab := ""
## An observer is a player whose entity a backend spawns and moves.
@export_enum("player", "observer", "backend") var role := "player"
## Whether it calls [method join] once the scene is ready, and logs a [member failure] as an error.
@export var auto_join := false

@export_group("Trust")
## The root that [code]tripline fingerprint --pem[/code] prints, or the CA of the server's own
## certificate. With it, ENet is always encrypted.
@export var certificate: X509Certificate
## Sends a token unencrypted beyond this machine. Set it only on a private network.
@export var allow_plaintext := false

@export_group("Timeouts")
## The silence that counts as a lost connection. With 0 it is 10 s, or about 2 s in a cluster.
@export_range(0, 60, 0.1, "or_greater", "suffix:s") var timeout := 0.0
## How long it keeps trying after a lost connection. With 0 it never tries.
@export_range(0, 600, 0.1, "or_greater", "suffix:s") var reconnect_time := 120.0

## For a server with a secret. Its claims overrule the properties above. An [code]error[/code] with
## the code [code]unauthorized[/code] asks for a new one, which the next attempt uses.
var token := "":
	set(value):
		token = value.strip_edges()
		_options.token = token
## How many seconds late the room is drawn, from 0 to 10, to interpolate between position reports.
var delay := 0.0:
	set(seconds):
		if seconds >= 0.0 and seconds <= _MAX_DELAY_SECONDS:
			delay = seconds
			_member.view.space.clock.delay = seconds
			_member.view.advance_clock()
		else:
			_refuse("bad_value", "the delay is %s, must be 0 to 10 seconds" % seconds)
			push_error("TriplineClient: %s" % refusal)
var state: State:
	get: return _member.session.state as int as State
## Why the client has closed. It is null if it is open, or has left by itself.
var failure: TriplineFailure:
	get: return _member.session.failure if state == State.CLOSED else null
## Why the last refused call was refused.
var refusal: TriplineFailure
## The player's name. It is empty before the first welcome.
var entity: String:
	get: return _member.entity
var epoch: int:
	get: return _member.own.sender.epoch
## The tick that the view shows, with a fraction.
var tick: float:
	get: return _member.view.space.clock.tick
## It is 0 before the first welcome.
var tick_rate: float:
	get: return _member.view.space.clock.tick_rate
var ride: TriplineRide:
	get: return _member.own.ride
## The triggers that the player is in, oldest first.
var inside: Array[String]:
	get: return _member.view.relations.inside(entity)
## What the player is focusing, newest first.
var focused: Array[TriplineFocus]:
	get: return _member.view.relations.focused(entity)
## The objects that the player sees, itself included. Do not change it.
var visible: Dictionary[String, TriplineObject]:
	get: return _member.view.objects

var _outbox := Outbox.new(self)
var _member := Member.new(_outbox)
var _options := Options.new()
var _is_polling := false
var _polled_at_ms := 0


func _init() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = -1000


# A script that extends this one may then have its own _ready and _process.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_READY:
			set_process(true)
			_join_automatically.call_deferred()
		NOTIFICATION_PROCESS:
			poll()
		NOTIFICATION_PREDELETE:
			_member.session.close(null)


## Starts joining, from the state IDLE or CLOSED. The room may choose another place than
## [param pos], and then a [code]teleported[/code] follows the welcome.
func join(pos := Vector3.INF, yaw := NAN) -> String:
	if state != State.IDLE and state != State.CLOSED:
		return _refuse("forbidden", "the client has not closed since its last join")
	_member = Member.new(_outbox)
	_member.view.space.clock.delay = delay
	_options = _new_options()
	var fault := _fill_options()
	if not fault and pos != Vector3.INF and _check_move(role, pos, yaw):
		fault = refusal
	if fault:
		_member.session.close(fault)
	else:
		_member.join(_options, pos, yaw)
	return _outcome(failure)


## Delivers what was sent, and then disconnects. Freeing the node disconnects at once.
func leave() -> void:
	if state != State.IDLE:
		_member.leave()


## Receives events and emits the signals. Call it only while the node does not process.
func poll() -> void:
	if _is_polling:
		return
	_is_polling = true
	# When events come faster than they can be handled, the game still gets half of the time.
	var now := Time.get_ticks_msec()
	var deadline := now + clampi(now - _polled_at_ms, _MIN_POLL_MS, _MAX_POLL_MS)
	var outbox := _outbox
	var has_more := true
	while has_more:
		outbox.emit_all()
		if not is_instance_valid(self):
			return
		has_more = _member.advance(Time.get_ticks_msec() < deadline) or outbox.has_signals()
	_member.finish_poll()
	_polled_at_ms = Time.get_ticks_msec()
	_is_polling = false


## Sets the player's position, as often as you like. Without [param yaw], it keeps the last one.
func move(pos: Vector3, yaw := NAN) -> String:
	if _check_open() or _check_move(_member.role, pos, yaw):
		return refusal.code
	_member.own.move(pos, yaw)
	return ""


## The use key went down: on [param target], or on the newest focus.
func press(target := "", seen_tick := NAN) -> String:
	if not target and focused:
		target = focused[0].target
	var command := {"op": "interact", "target": target} if target else {"op": "interact"}
	return _send_press(command, seen_tick_of(target) if is_nan(seen_tick) else seen_tick)


## The use key came up, which ends a hold.
func release() -> String:
	return refusal.code if _check_player_command() else send({"op": "release"})


## Performs one of the player's actions. [param dir] is in the world, and by default forward.
func act(action: String, dir := Vector3.ZERO, seen_tick := NAN) -> String:
	var command := {"op": "act", "name": action}
	var pose := _member.own.in_world(entity)
	if dir != Vector3.ZERO:
		command["dir"] = dir
	elif pose:
		dir = pose.forward(_member.view.space.up)
	return _send_press(command, _member.seen_tick("", dir) if is_nan(seen_tick) else seen_tick)


## Sends a [Dictionary], or one of [TriplineCommands]. A failure, or the reply that a
## [code]ref[/code] asks for, comes as an event.
func send(command: Variant) -> String:
	return _submit(command, CommandQueue.Entry.new())


## Sends a command and returns its reply, which no signal repeats. The reply is a
## [code]TriplineEvents.ErrorEvent[/code] too if the client refuses the command or loses the reply.
## [codeblock]
## var reply := await client.request(TriplineCommands.Ping.new())
## [/codeblock]
func request(command: Variant) -> TriplineEvents.Event:
	var entry := CommandQueue.Entry.new()
	entry.is_request = true
	if _submit(command, entry):
		return TriplineEvents.from_fields(refusal.to_event(int(tick)))
	return await entry.answered


## The state of any entity, even a static one such as a door, or of [code]$world[/code].
func state_of(entity_name: String) -> TriplineState:
	return _member.view.state_of(entity_name)


## An object's [Transform3D] in the world at any tick, or null if it is nowhere or not in view.
func pose_at(object: String, at_tick: float) -> Variant:
	if not visible.has(object) or not visible[object].has_pos or not is_finite(at_tick):
		return null
	return _member.view.space.all[object].pose_at(at_tick).to_transform()


## The [code]seen_tick[/code] that a press on [param target] gets, or else one on the nearest moving
## object. It is NAN, and a press has none, while the view shows no movement.
func seen_tick_of(target := "") -> float:
	return _member.seen_tick(target, Vector3.ZERO)


func _join_automatically() -> void:
	if auto_join and state == State.IDLE:
		state_changed.connect(_log_failure)
		join()


func _log_failure(new_state: State) -> void:
	if new_state == State.CLOSED and failure:
		push_error("TriplineClient: %s" % failure)


func _new_options() -> Options:
	return Options.new()


func _fill_options() -> TriplineFailure:
	if not (timeout >= 0.0 and reconnect_time >= 0.0):
		return TriplineFailure.new("bad_value", "`timeout` and `reconnect_time` must be 0 or more")
	var identity := {"role": role, "name": player_name, "room": room, "prefab": prefab}
	for key: String in identity:
		if identity[key]:
			_options.identity[key] = identity[key]
	_options.token = token
	_options.trust = Trust.new(certificate, allow_plaintext)
	_options.set_times(timeout, reconnect_time)
	return _options.nodes.parse(address, not OS.has_feature("web"))


func _submit(command: Variant, entry: CommandQueue.Entry) -> String:
	var typed := command as TriplineCommands.Command if command is Object else null
	if not typed and command is not Dictionary:
		return _refuse("bad_value", "a command must be a Dictionary, or one of TriplineCommands")
	if _check_open():
		return refusal.code
	return _outcome(_member.submit(typed.fields if typed else command, entry))


func _send_press(command: Dictionary, seen_tick: float) -> String:
	if seen_tick < 0.0 or is_inf(seen_tick):
		return _refuse("bad_value", "seen_tick is %s, must be finite and 0 or more" % seen_tick)
	if _check_player_command():
		return refusal.code
	return _outcome(_member.submit_press(command, seen_tick))


func _check_move(its_role: String, pos: Vector3, yaw: float) -> String:
	if its_role != "player":
		return _refuse("forbidden", "only a player has a position of its own")
	if not pos.is_finite() or pos.abs()[pos.abs().max_axis_index()] > _MAX_COORDINATE:
		return _refuse("bad_value", "pos is %s, must be within 10,000 km on each axis" % pos)
	return _refuse("bad_value", "yaw is %s, must be finite" % yaw) if is_inf(yaw) else ""


func _check_player_command() -> String:
	if _member.role == "backend":
		return _refuse("forbidden", "a backend has no entity: send the command with an `entity`")
	# A press, release or action would be out of date by the time the client has reconnected.
	if state == State.RECONNECTING:
		return _refuse("network", "the client is reconnecting")
	return _check_open()


func _check_open() -> String:
	if state == State.IDLE:
		return _refuse("network", "the client has not begun to join")
	if state == State.LEAVING or state == State.CLOSED:
		return _refuse("network", "the connection is closed")
	return ""


func _refuse(code: String, message: String) -> String:
	return _outcome(TriplineFailure.new(code, message))


func _outcome(fault: TriplineFailure) -> String:
	if fault:
		refusal = fault
	return fault.code if fault else ""
