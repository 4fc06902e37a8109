@icon("../icons/player.svg")
class_name TriplinePlayer
extends Node
## Makes its parent, such as a [CharacterBody3D] or a [CharacterBody2D], the local player.
##
## Move the body as in a game for one player. After each physics step this node sends its pose, and
## it puts the body wherever the room says that the player is. It also presses what is in focus.

## The room has moved the body. [param reason] is [code]teleport[/code], as at the start, or else
## [code]too_fast[/code], or [code]blocked[/code] with the solid's name in [param by]. While
## nothing is connected to this signal, a debug build warns of the last two.
signal placed(reason: String, by: String)

const Replicas := preload("replicas.gd")

## The room hears of a position within this many seconds, even on a bad connection.
const _RECENT_SECONDS := 1.5
const _SAME_PLACE_METRES := 0.5

## If it is empty, the nearest client in the tree is used.
@export var client: TriplineClient
## How far the player reaches from the middle of its body. Export the level after a change.
@export_range(0.1, 10.0, 0.1, "or_greater", "suffix:m") var reach := 2.0
## The room refuses faster moves, so allow for falls and dashes. Export the level after a change.
@export_range(0.0, 100.0, 0.5, "or_greater", "suffix:m/s") var max_speed := 50.0
## The input action that presses. If the project does not define it, it is E or a pad's left button.
@export var interact_action := &"interact"
## Whether a teleport turns the body too. Switch it off for a sprite that must stay upright.
@export var turns := true

## While the player drives, this is the carrier's node, which the game then moves.
var vehicle: Node:
	get:
		return _replicas.node_of(client.ride.carrier) if client.ride.mode == "drive" else null

var _replicas: Replicas
var _mode := "" # of the ride, which the client has already ended when `detached` is emitted
var _must_catch_up := false
var _carrier_pose := Transform3D.IDENTITY # when the body was last put in its seat
var _recent_positions: Array[Vector3] = []
var _warned_causes: Dictionary[String, bool] = {}

@onready var _body := get_parent()


func _ready() -> void:
	client = client if client else Replicas.find_client(self)
	var has_body := _body is Node3D or _body is Node2D
	if not has_body:
		push_error("%s must be a child of a Node3D or a Node2D." % get_path())
	if not client or not has_body:
		process_mode = PROCESS_MODE_DISABLED
		return
	_replicas = Replicas.of(client)
	_replicas.local_body = _body
	_define_action()
	process_physics_priority = _body.process_physics_priority + 1
	client.teleported_event.connect(_on_teleported)
	client.attached_event.connect(_on_attached)
	client.detached_event.connect(_on_detached)
	_catch_up()


func _physics_process(_delta: float) -> void:
	if client.state in [client.State.IDLE, client.State.LEAVING, client.State.CLOSED]:
		return
	if _must_catch_up:
		_catch_up()
	var pose := TriplineAxes.pose_of(_body, true)
	_recent_positions.append(pose.origin)
	if _recent_positions.size() > _RECENT_SECONDS * Engine.physics_ticks_per_second:
		_recent_positions.pop_front()
	match client.ride.mode:
		"":
			_send(pose)
		"walk":
			_send(_find_carrier_pose().affine_inverse() * pose)
		"seat":
			_send(_sit(TriplineAxes.yaw_of(_carrier_pose.affine_inverse() * pose)))
		"drive":
			_sit(NAN)
			if vehicle:
				_send(_find_carrier_pose())


func _unhandled_input(event: InputEvent) -> void:
	if client.state != TriplineClient.State.JOINED:
		return
	if event.is_action_pressed(interact_action) and not client.focused.is_empty():
		client.press()
	elif event.is_action_released(interact_action):
		client.release()


# The scene may be loaded after the client has joined, or have been out of the tree.
func _catch_up() -> void:
	_must_catch_up = false
	var own: TriplineObject = client.visible.get(client.entity)
	if own and own.has_pos:
		_mode = own.mode
		_put(TriplineAxes.upright(own.pos, own.yaw), turns)
		_body.reset_physics_interpolation()
	elif client.state == TriplineClient.State.JOINED and client.ride.has_pos:
		# The welcome has come, but not yet the snapshot.
		_mode = client.ride.mode
		_adopt_ride(turns)


# A body that is out of the tree cannot be placed, so it catches up when it is back.
func _should_handle(entity: String) -> bool:
	if entity == client.entity and not is_inside_tree():
		_must_catch_up = true
	return entity == client.entity and is_inside_tree()


func _define_action() -> void:
	if interact_action.is_empty():
		set_process_unhandled_input(false)
	elif not InputMap.has_action(interact_action):
		var key := InputEventKey.new()
		key.keycode = KEY_E
		var button := InputEventJoypadButton.new()
		button.button_index = JOY_BUTTON_X
		InputMap.add_action(interact_action)
		InputMap.action_add_event(interact_action, key)
		InputMap.action_add_event(interact_action, button)


func _send(pose: Transform3D) -> void:
	client.move(pose.origin, TriplineAxes.yaw_of(pose))


func _on_teleported(event: TriplineEvents.Teleported) -> void:
	if not _should_handle(event.entity):
		return
	# A move that is refused should not also swing the camera.
	_adopt_ride(turns and event.reason == "teleport")
	var by: String = event.fields.get("by", "")
	if event.reason != "teleport" and not placed.has_connections():
		_warn_once(by)
	placed.emit(event.reason, by)


func _warn_once(by: String) -> void:
	var cause := '"%s" is in its way there' % by if by else "it is faster than its max_speed"
	if OS.is_debug_build() and cause not in _warned_causes:
		_warned_causes[cause] = true
		push_warning("The server has put the player back, because %s. " % cause
				+ "Does it serve the latest export of this scene?")


# The room's pose is a round trip old, so a body that has walked onto a carrier stays where it is.
func _on_attached(event: TriplineEvents.Attached) -> void:
	if not _should_handle(event.entity):
		return
	_mode = client.ride.mode
	var is_near := func(pos: Vector3) -> bool:
		return pos.distance_to(event.pos) < _SAME_PLACE_METRES
	if _mode != "walk" or not _recent_positions.any(is_near):
		_adopt_ride(turns)


func _on_detached(event: TriplineEvents.Detached) -> void:
	if not _should_handle(event.entity):
		return
	if _mode != "walk":
		_adopt_ride(false)
	_mode = ""


func _adopt_ride(turn: bool) -> void:
	var pose := TriplineAxes.upright(client.ride.pos, client.ride.yaw)
	match client.ride.mode:
		"":
			_put(pose, turn)
		"walk":
			_put(_find_carrier_pose() * pose, turn)
		"seat":
			_sit(client.ride.yaw)
		"drive":
			if vehicle:
				_move(vehicle, pose, _replicas.is_facing(client.ride.carrier), true)
	_body.reset_physics_interpolation()
	_recent_positions.clear()


# Holds the body in its seat, and returns its pose relative to the carrier.
func _sit(yaw: float) -> Transform3D:
	var own: TriplineObject = client.visible.get(client.entity)
	if not own:
		return Transform3D.IDENTITY
	var local := TriplineAxes.upright(own.local_pos, own.local_yaw if is_nan(yaw) else yaw)
	_carrier_pose = _find_carrier_pose()
	_put(_carrier_pose * local, turns)
	return local


func _find_carrier_pose() -> Transform3D:
	if client.ride.carrier:
		return _replicas.pose_of(client.ride.carrier)
	# The player may not see what it rides on, but its own two poses say where that is.
	var own: TriplineObject = client.visible.get(client.entity)
	if not own:
		return Transform3D.IDENTITY
	var local := TriplineAxes.upright(own.local_pos, own.local_yaw)
	return TriplineAxes.upright(own.pos, own.yaw) * local.inverse()


func _put(pose: Transform3D, turn: bool) -> void:
	_move(_body, pose, true, turn)


# The node keeps its scale, and loses its speed.
static func _move(node: Node, pose: Transform3D, facing: bool, turn: bool) -> void:
	var moved := TriplineAxes.pose_of(node, facing)
	moved.origin = pose.origin
	if turn:
		var degrees := TriplineAxes.yaw_of(pose) - TriplineAxes.yaw_of(moved)
		moved.basis = moved.basis.rotated(Vector3.UP, deg_to_rad(degrees))
	TriplineAxes.place(node, moved, facing)
	for speed: StringName in [&"velocity", &"linear_velocity"]:
		if speed in node:
			node.set(speed, node.get(speed) * 0.0)
