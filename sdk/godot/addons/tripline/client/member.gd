extends RefCounted
## One stay in a room, from a join to the close.
##
## It applies the server's events to the view and the player's pose. It calls none of the game's
## code: it queues signals in the outbox, so a handler always finds the client in a settled state.

const CommandQueue := preload("sending/command_queue.gd")
const Fields := preload("wire/fields.gd")
const Gap := preload("view/gap.gd")
const Link := preload("connection/link.gd")
const Options := preload("connection/options.gd")
const Outbox := preload("outbox.gd")
const OwnPose := preload("sending/own_pose.gd")
const SeenTick := preload("view/seen_tick.gd")
const Session := preload("connection/session.gd")
const Subscriptions := preload("sending/subscriptions.gd")
const View := preload("view/view.gd")

const _CLOCK_PING_MS := 1000

var session := Session.new()
var view := View.new()
var own := OwnPose.new(view.space)
var entity := ""
var role := ""

var _outbox: Outbox
var _commands := CommandQueue.new()
var _subscriptions := Subscriptions.new()
var _announced_state := Session.State.IDLE
var _incarnation := ""
var _welcomes := 0
var _seq := 0
var _tick := 0
var _ticked_at_ms := 0
var _gap_reason := "" # for the synthetic exits at the next snapshot
var _synthetic: Array[Dictionary] = [] # The next one is last.
var _held_snapshot := {}


func _init(outbox: Outbox) -> void:
	_outbox = outbox
	view.noticed.connect(outbox.add_object)
	view.others.changed.connect(outbox.add_entity)
	session.lost.connect(_on_lost)
	session.distrusted.connect(_add_error)
	session.closed.connect(_on_closed)


func join(options: Options, pos: Vector3, yaw: float) -> void:
	role = options.identity.get("role", "player")
	own.is_player = role == "player"
	_subscriptions.has_view = role != "backend"
	if pos.is_finite():
		own.move(pos, yaw)
	elif is_finite(yaw):
		own.sender.yaw = yaw
	session.join(options, _hello_fields)
	_announce_state()


func leave() -> void:
	own.sender.repeat()
	session.leave()
	_announce_state()


## Handles one event. Returns false if there was none.
func advance(may_read: bool) -> bool:
	if _synthetic:
		_handle_synthetic(_synthetic.pop_back())
		return true
	var event := _held_snapshot if _held_snapshot else session.next_event(may_read)
	if event.is_empty():
		return false
	_held_snapshot = {}
	_handle(event)
	return true


func finish_poll() -> void:
	view.advance_clock()
	if session.state != Session.State.JOINED:
		return
	own.sender.poll()
	if view.has_motion() and Time.get_ticks_msec() - _ticked_at_ms >= _CLOCK_PING_MS:
		_ticked_at_ms = Time.get_ticks_msec()
		_commands.send_own({"op": "ping", "ref": Link.PING_REF})


func submit(command: Dictionary, entry: CommandQueue.Entry) -> TriplineFailure:
	own.sender.flush()
	var refusal := _commands.submit(_subscriptions.widen(command), entry)
	if not refusal:
		_subscriptions.record(command)
	return refusal


## Sends an `interact` or an `act`. One that waits for the welcome has no position, because the
## welcome may overrule it.
func submit_press(command: Dictionary, seen_at: float) -> TriplineFailure:
	var entry := CommandQueue.Entry.new()
	entry.is_press = own.sender.may_press_move()
	if entry.is_press:
		command.merge(own.sender.move_fields())
		own.sender.begin_press()
	if not is_nan(seen_at):
		command["seen_tick"] = seen_at
	var refusal := submit(command, entry)
	if refusal and entry.is_press:
		own.sender.end_press()
	return refusal


## Without a target, it is for an action along [param dir], or a press if that is zero.
func seen_tick(target: String, dir: Vector3) -> float:
	if session.state != Session.State.JOINED or not entity:
		return NAN
	var clock := view.space.clock
	if clock.delay == 0.0 and not view.has_motion() and _subscriptions.positions == 0.0:
		return NAN
	var pose := own.in_world(entity)
	var seen := SeenTick.aimed_at(view, pose.pos, dir) if pose and not target else target
	var lead := view.objects[seen].lead if view.objects.has(seen) else 0.0
	return lead + (clock.tick if clock.delay > 0.0 else SeenTick.of(view, seen, own.ride.carrier))


func _hello_fields() -> Dictionary:
	var fields := own.hello_fields(entity).merged(_subscriptions.hello_fields())
	if _incarnation:
		fields["incarnation"] = _incarnation
	if _welcomes > 0 and not entity:
		fields["after"] = _seq
	return fields


func _handle(event: Dictionary) -> void:
	var kind: String = event["ev"]
	var tick := Fields.integer(event, "tick")
	if tick != _tick:
		_tick = tick
		_ticked_at_ms = Time.get_ticks_msec()
		view.space.clock.sample(tick)
	if kind == "moved":
		view.report(event, tick)
		if _subscriptions.wants_received(event, _welcomes > 1):
			_outbox.add_event(event)
		return
	if kind == "welcome":
		_handle_welcome(event)
		return
	if kind == "snapshot" and _gap_reason:
		_queue_synthetic(Gap.bridge(view, event, _gap_reason))
		_gap_reason = ""
		_held_snapshot = event
		return
	_seq = maxi(_seq, Fields.integer(event, "seq"))
	view.apply(event)
	if event.has("ref") and not _settle(event):
		return
	if kind == "despawned" and _is_about_player(event):
		own.end_ride()
	if _subscriptions.wants_received(event, _welcomes > 1) or _changes_own_ride(event):
		# A game that does not see a teleport would undo it with moves under the new epoch.
		if kind in ["teleported", "attached", "detached"] and _is_about_player(event):
			own.place(event)
		_outbox.add_event(event)


# Returns false if the reply is not for the game's event handlers.
func _settle(reply: Dictionary) -> bool:
	var entry := _commands.take_answered(reply)
	if not entry:
		return Fields.text(reply, "ref") != Link.PING_REF
	if entry.is_press:
		own.sender.end_press()
	if entry.is_request:
		_outbox.add_reply(entry, reply)
	return not entry.is_request and (reply["ev"] != "ok" or reply.has("ref"))


func _handle_welcome(welcome: Dictionary) -> void:
	if session.state != Session.State.JOINED:
		return
	var is_rejoin := _welcomes > 0
	var incarnation := Fields.text(welcome, "incarnation")
	if is_rejoin:
		_gap_reason = "disconnected" if incarnation == _incarnation else "restart"
	_welcomes += 1
	_incarnation = incarnation
	_seq = Fields.integer(welcome, "seq")
	entity = Fields.text(welcome, "entity")
	view.relations.player = entity
	view.space.up = Vector3.BACK if Fields.text(welcome, "up") == "z" else Vector3.UP
	view.space.clock.start(Fields.number(welcome, "tick_rate"), _tick)
	own.sender.link = session.link
	_queue_synthetic(own.apply_welcome(welcome, is_rejoin))
	_commands.link = session.link
	if is_rejoin:
		_commands.send_own(_subscriptions.renewal())
	_commands.flush()
	_commands.send_own(_subscriptions.fit_to_role(not entity.is_empty()))
	_announce_state()
	_outbox.add_event(welcome)


func _queue_synthetic(events: Array[Dictionary]) -> void:
	events.reverse()
	_synthetic = events


func _handle_synthetic(event: Dictionary) -> void:
	if event["ev"] == "teleported":
		own.stale_pos = Vector3.INF
	view.apply(event)
	if _subscriptions.wants(event) or _changes_own_ride(event):
		_outbox.add_event(event)


func _is_about_player(event: Dictionary) -> bool:
	return entity and Fields.text(event, "entity") == entity


# No subscription hides these, because they change what the game's moves mean.
func _changes_own_ride(event: Dictionary) -> bool:
	return event["ev"] in ["attached", "detached"] and _is_about_player(event)


func _announce_state() -> void:
	if session.state != _announced_state:
		_announced_state = session.state
		_outbox.add_state(session.state)


func _add_error(cause: TriplineFailure) -> void:
	_outbox.add_event(cause.to_event(_tick))


func _lose_link(cause: TriplineFailure, is_for_good: bool) -> void:
	own.sender.lose_link()
	for entry in _commands.lose_link(is_for_good):
		if entry.is_request:
			_outbox.add_reply(entry, cause.to_event(_tick))


func _on_lost(cause: TriplineFailure) -> void:
	var error := TriplineFailure.new("network", cause.message)
	_announce_state()
	_add_error(error)
	_lose_link(error, false)


# The player's last exits can no longer come from the server, so they are synthetic.
func _on_closed() -> void:
	_synthetic.clear()
	_held_snapshot = {}
	for event in Gap.last_events(view, _tick):
		_handle_synthetic(event)
	view.clear()
	var left := TriplineFailure.new("network", "the connection is closed")
	_lose_link(session.failure if session.failure else left, true)
	_announce_state()
