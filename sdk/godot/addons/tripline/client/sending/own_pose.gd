extends RefCounted
## Decides whose idea of the player's pose stands, the game's or the server's, and in which frame.

const Fields := preload("../wire/fields.gd")
const Placement := preload("../view/placement.gd")
const Pose := preload("../view/pose.gd")
const PositionSender := preload("position_sender.gd")

const _SAME_PLACE_METRES := 0.01
const _PLACE_FIELDS: Array[String] = [
	"tick", "entity", "epoch", "pos", "yaw", "local_pos", "local_yaw", "local_rot", "carrier_pos",
	"carrier_yaw",
]

var ride := TriplineRide.new()
var sender := PositionSender.new()
var is_player := true
## The game's position before a welcome overruled it, until the game is told.
var stale_pos := Vector3.INF

var _space: Placement.Space
var _hello_pos := Vector3.INF


func _init(space: Placement.Space) -> void:
	_space = space


func move(given: Vector3, yaw: float) -> void:
	var pos := ride.pos if sender.is_seated else given
	var step := pos.distance_to(sender.path.end) if sender.path else INF
	# Between a welcome and its `teleported`, the game may or may not have read the new place.
	if stale_pos.is_finite() and (sender.is_seated or pos.distance_to(stale_pos) < step):
		return
	if step == 0.0 and (is_nan(yaw) or yaw == sender.yaw):
		return
	if not is_nan(yaw):
		sender.yaw = yaw
	sender.move(pos)


## The view has only the server's poses, so the game's own moves replace what they decide.
func in_world(player: String) -> Pose:
	var moved := Pose.new()
	moved.pos = sender.path.end if sender.path else Vector3.ZERO
	moved.turn_to(ride.yaw if is_nan(sender.yaw) else sender.yaw, _space.up)
	if sender.path and not ride.mode:
		return moved
	var own: Placement = _space.all.get(player)
	var carrier: Placement = _space.all.get(ride.carrier)
	if not own or not own.has_pos:
		return null
	if not (sender.path and carrier and own.local):
		return own.shown()
	if ride.mode == "drive":
		var seat := own.local.copy()
		moved.scale = carrier.shown().scale
		seat.place_on(moved, _space.up)
		return seat
	if sender.is_seated:
		moved.pos = own.local.pos
	moved.place_on(carrier.shown(), _space.up)
	return moved


## The pose for a hello. A player that cannot resume may start without its carrier.
func hello_fields(player: String) -> Dictionary:
	var pose := in_world(player) if sender.path else null
	_hello_pos = pose.pos if pose else Vector3.INF
	sender.needs_repeat = false
	var fields := {"pos": pose.pos} if pose else {}
	if pose and (player or not is_nan(sender.yaw)):
		fields["yaw"] = pose.yaw
	elif not is_nan(sender.yaw):
		fields["yaw"] = sender.yaw
	return fields


## Adopts the pose, the epoch and any new ride of a `teleported`, `attached` or `detached`.
func place(event: Dictionary) -> void:
	if event["ev"] != "teleported":
		_set_carrier(event)
	_set_ride_pose(event)
	var epoch := Fields.integer(event, "epoch")
	# Taking a seat may keep the epoch, so the yaws that are still in flight must be overruled.
	var must_resend_yaw: bool = (
			event["ev"] == "attached" and epoch == sender.epoch and sender.is_seated
			and not is_nan(sender.yaw)
	)
	sender.restart(ride.pos if is_player else Vector3.INF)
	sender.epoch = epoch
	sender.yaw = ride.yaw if must_resend_yaw else NAN
	sender.needs_repeat = must_resend_yaw


## Call this when the player is despawned.
func end_ride() -> void:
	if _set_carrier({}):
		_forget_pose()


## The game's position stands if the entity starts where the hello asked, or if it has resumed and
## was not teleported, attached or detached meanwhile. Otherwise this returns the events that tell
## the game where it is.
func apply_welcome(welcome: Dictionary, is_rejoin: bool) -> Array[Dictionary]:
	var events: Array[Dictionary] = []
	var has_new_ride := _set_carrier(welcome)
	if has_new_ride:
		events.append(_ride_event(welcome))
	if welcome.has("pos") and (has_new_ride or not _keeps_own_position(welcome, is_rejoin)):
		events.append(_place_event(welcome, {"ev": "teleported", "reason": "teleport"}))
		stale_pos = sender.path.end if sender.path else Vector3.INF
		place(events[-1])
		return events
	sender.epoch = Fields.integer(welcome, "epoch")
	_set_ride_pose(welcome)
	if has_new_ride:
		_forget_pose() # It was in the old ride's frame.
	# A resumed entity ignores the position in the hello.
	if sender.path and (sender.needs_repeat or Fields.flag(welcome, "resumed")):
		sender.resend_path(ride.pos if welcome.has("pos") else sender.path.end)
		sender.repeat()
	elif sender.path:
		sender.restart(sender.path.end)
	return events


func _keeps_own_position(welcome: Dictionary, is_rejoin: bool) -> bool:
	if Fields.flag(welcome, "resumed"):
		return is_rejoin and Fields.integer(welcome, "epoch") == sender.epoch
	return Fields.vector(welcome, "pos").distance_to(_hello_pos) <= _SAME_PLACE_METRES


func _ride_event(welcome: Dictionary) -> Dictionary:
	var event := {"ev": "attached", "mode": ride.mode} if ride.mode else {"ev": "detached"}
	if ride.carrier:
		event["carrier"] = ride.carrier
	return _place_event(welcome, event)


static func _place_event(welcome: Dictionary, event: Dictionary) -> Dictionary:
	for key in _PLACE_FIELDS:
		if welcome.has(key):
			event[key] = welcome[key]
	return event


# Returns whether that is a change.
func _set_carrier(event: Dictionary) -> bool:
	var before := [ride.mode, ride.carrier]
	ride.mode = TriplineRide.mode_of(event)
	ride.carrier = Fields.text(event, "carrier") if ride.mode else ""
	sender.is_seated = ride.mode == "seat"
	return before != [ride.mode, ride.carrier]


func _set_ride_pose(event: Dictionary) -> void:
	var prefix: String = {"": "", "drive": "carrier_"}.get(ride.mode, "local_")
	ride.has_pos = event.has("pos")
	ride.pos = Fields.vector(event, prefix + "pos", Fields.vector(event, "pos"))
	ride.yaw = Fields.number(event, prefix + "yaw")


func _forget_pose() -> void:
	sender.restart(Vector3.INF)
	sender.yaw = NAN
