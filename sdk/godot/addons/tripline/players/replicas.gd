extends RefCounted
## Moves the nodes that stand for a client's objects, just before each physics step.
##
## A client has one of these, so that a passenger that [TriplineSpawner] made, the lift that
## [TriplineSync] moves and the [TriplinePlayer] beside them all agree on where the lift is.

signal local_body_set

const Replicas := preload("replicas.gd")
const MoveLag := preload("move_lag.gd")
const PoseHistory := preload("pose_history.gd")

const REPORT_RATE := 30.0
## Two and a half reports, so that one may be lost.
const DELAY := 0.08
## Seconds by which the physics may be out of step with the client's clock.
const MAX_DRIFT := 0.25
const MAX_SLEW := 0.1
const META := &"_tripline_replicas"


class Replica:
	var object: TriplineObject
	var node: Node
	var facing: bool
	## What the node has beyond its entity's pose.
	var own_scale: Transform3D
	var history := PoseHistory.new()
	## The motion that moves it, if any.
	var motion := {}
	## Whether the player's body can stand on it, run into it or enter it.
	var is_touchable := false
	var is_settled := false
	var placed_in_step := -1

	func node_pose() -> Transform3D:
		return TriplineAxes.pose_of(node, facing) * own_scale.affine_inverse()


var report_rate := REPORT_RATE:
	set(rate):
		report_rate = rate
		_subscribe()
## The parent of the client's newest [TriplinePlayer]. It is null if the game has freed it.
var local_body: Node:
	get:
		return local_body if is_instance_valid(local_body) else null
	set(body):
		local_body = body
		local_body_set.emit()

var _client: TriplineClient
var _move_lag: MoveLag
var _replicas: Dictionary[String, Replica] = {}
# It advances by equal steps, because a body takes on every jerk of the platform that it stands on.
var _tick := 0.0
var _last_client_tick := 0.0
var _step := 0


## The client that is closest to [param node] in the tree, such as a sibling or an autoload.
static func find_client(node: Node) -> TriplineClient:
	var scope := node.get_parent()
	while scope:
		if scope is TriplineClient:
			return scope
		for found in scope.find_children("*", "TriplineClient", true, false):
			return found
		scope = scope.get_parent()
	push_error("%s needs a TriplineClient in the scene, or as an autoload." % node.get_path())
	return null


static func of(client: TriplineClient) -> Replicas:
	if not client.has_meta(META):
		client.set_meta(META, Replicas.new(client))
	return client.get_meta(META)


func _init(client: TriplineClient) -> void:
	_client = client
	_move_lag = MoveLag.new(client)
	_tick = client.tick
	if client.delay == 0.0:
		client.delay = DELAY
	client.object_moved.connect(_record)
	client.object_changed.connect(_record)
	client.object_removed.connect(_remove)
	client.state_changed.connect(_subscribe.unbind(1))
	client.get_tree().physics_frame.connect(_place_all)
	_subscribe()


## Places [param node] at once, and until its object leaves the view. It must be in the tree.
func add(object: TriplineObject, node: Node, facing: bool, own_scale: Transform3D) -> void:
	var replica := Replica.new()
	replica.object = object
	replica.node = node
	replica.facing = facing
	replica.own_scale = own_scale
	replica.is_touchable = ([node] + node.find_children("*", "", true, false)).any(_is_touchable)
	_replicas[object.entity] = replica
	_record(object)
	_place(replica)
	node.reset_physics_interpolation()


## It is null too if the node's scene has been replaced.
func node_of(entity: String) -> Node:
	var replica: Replica = _replicas.get(entity)
	if replica and is_instance_valid(replica.node) and replica.node.is_inside_tree():
		return replica.node
	return null


func is_facing(entity: String) -> bool:
	return _replicas.has(entity) and _replicas[entity].facing


## Where the game has an object now. A node counts for more than the view, because the physics
## moves an [AnimatableBody3D] a step after it is told to.
func pose_of(entity: String) -> Transform3D:
	if node_of(entity):
		_place(_replicas[entity])
		return _replicas[entity].node_pose()
	var pose: Variant = _client.pose_at(entity, _tick)
	return Transform3D.IDENTITY if pose == null else pose


func _subscribe() -> void:
	if _client.state == TriplineClient.State.JOINED:
		_client.send({op = "subscribe", positions = report_rate})


func _remove(object: TriplineObject) -> void:
	_replicas.erase(object.entity)


func _record(object: TriplineObject) -> void:
	var replica: Replica = _replicas.get(object.entity)
	if not replica:
		return
	replica.object = object
	var motion: Dictionary = {} if object.mode else object.description.get("motion", {})
	if motion != replica.motion:
		replica.motion = motion.duplicate(true)
		# A lift that a command has started must not jump.
		replica.object.lead = minf(replica.object.lead, _client.delay * _client.tick_rate)
	replica.is_settled = false
	if motion or not object.has_pos:
		replica.history = PoseHistory.new()
		return
	var base: TriplineObject = _client.visible.get(object.carrier if object.mode else object.parent)
	if base and base.has_pos:
		var local := base.transform.affine_inverse() * object.transform
		replica.history.add(object.report_tick, base.entity, local, _tick)
	else:
		replica.history.add(object.report_tick, "", object.transform, _tick)


# The client's clock stands still while the server does, and goes back when the room starts again.
func _advance_clock() -> void:
	var step := _client.tick_rate / Engine.physics_ticks_per_second
	var behind := _client.tick - (_tick + step)
	var limit := MAX_DRIFT * _client.tick_rate
	if behind > limit or _client.tick < _last_client_tick:
		_tick = _client.tick
	elif behind > -limit:
		_tick += step + clampf(behind, -step, step) * MAX_SLEW
	_last_client_tick = _client.tick


func _place_all() -> void:
	_advance_clock()
	_step += 1
	for replica: Replica in _replicas.values():
		if not replica.is_settled:
			_place(replica)


func _place(replica: Replica) -> void:
	if replica.placed_in_step == _step:
		return
	replica.placed_in_step = _step
	var entity := replica.object.entity
	if not replica.object.has_pos or not node_of(entity):
		return
	if _client.ride.mode == "drive" and _client.ride.carrier == entity:
		_follow_driver(replica)
		return
	var pose: Transform3D
	_advance_lead(replica)
	if replica.motion:
		pose = _client.pose_at(entity, _tick + replica.object.lead)
	else:
		pose = replica.history.advance_to(_tick, pose_of)
		replica.is_settled = replica.history.is_settled()
	var before := TriplineAxes.pose_of(replica.node).origin
	TriplineAxes.place(replica.node, pose * replica.own_scale, replica.facing)
	if before.distance_to(pose.origin) > PoseHistory.JUMP:
		replica.node.reset_physics_interpolation()


# The room judges a move against solids and triggers as they are when it arrives.
func _advance_lead(replica: Replica) -> void:
	var parent: Replica = _replicas.get(replica.object.parent)
	if parent:
		_place(parent)
	if parent and parent.object.lead > 0.0:
		replica.object.lead = parent.object.lead
	elif replica.motion and replica.is_touchable:
		_move_lag.measure(_tick)
		var step := _client.tick_rate / Engine.physics_ticks_per_second
		replica.object.lead = move_toward(replica.object.lead, _move_lag.ticks, step * MAX_SLEW)
	else:
		replica.object.lead = 0.0


static func _is_touchable(node: Node) -> bool:
	return node is StaticBody3D or node is StaticBody2D or node is Area3D or node is Area2D \
			or node is GridMap or node is TileMapLayer or node.get(&"use_collision")


# The game moves its own vehicle, ahead of the reports. When the ride ends, the node goes from where
# it is to the newest report, and not back through the older ones.
func _follow_driver(replica: Replica) -> void:
	var undelayed_tick := _tick + _client.delay * _client.tick_rate
	replica.history = PoseHistory.new()
	replica.history.add(_tick, "", replica.node_pose(), _tick)
	replica.history.add(undelayed_tick, "", replica.object.transform, _tick)
	replica.is_settled = false
