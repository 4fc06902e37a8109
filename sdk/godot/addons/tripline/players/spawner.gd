@icon("../icons/spawner.svg")
class_name TriplineSpawner
extends Node
## Shows the other players, and whatever else the room spawns.
##
## It makes a node for each object that comes into view, moves it smoothly, and frees it when the
## object goes. If the node has the method [code]_tripline_changed(object: TriplineObject)[/code],
## that is called at first and after each change of its vars, tags or state. Otherwise the node is
## hidden while its object is disabled.

## The node is in the tree and in its place.
signal spawned(node: Node, object: TriplineObject)
## The node is about to be freed.
signal despawned(node: Node, object: TriplineObject)

const Replicas := preload("replicas.gd")
const Presence := preload("presence.gd")

## If it is empty, the nearest client in the tree is used.
@export var client: TriplineClient
## The scene for each prefab. Without one for [code]player[/code], the other players look like the
## local one. Objects of other prefabs that have no scene are not shown.
@export var scenes: Dictionary[String, PackedScene] = {}
## The parent of the nodes, such as a [Node2D] that sorts by y. By default it is this node.
@export var container: Node
## Prefabs whose scenes face as characters do: -Z in 3D, and +X in 2D.
@export var facing_prefabs: PackedStringArray = ["player"]
## How many times a second the server reports positions.
@export_range(1.0, 240.0, 1.0, "suffix:Hz") var report_rate := Replicas.REPORT_RATE:
	set(rate):
		report_rate = rate
		if _replicas:
			_replicas.report_rate = rate
## How far in the past the room is shown. Keep it above the time between two reports.
@export_range(0.0, 1.0, 0.01, "suffix:s") var delay := Replicas.DELAY:
	set(seconds):
		delay = seconds
		if _replicas:
			client.delay = seconds

var _replicas: Replicas
var _presences: Dictionary[String, Presence] = {}


func _ready() -> void:
	client = client if client else Replicas.find_client(self)
	if not client:
		return
	_replicas = Replicas.of(client)
	_replicas.report_rate = report_rate
	client.delay = delay
	client.object_added.connect(_show)
	client.object_changed.connect(_show)
	client.object_moved.connect(_show_once_placed)
	client.object_removed.connect(_remove)
	_replicas.local_body_set.connect(_show_all, CONNECT_DEFERRED)
	_show_all.call_deferred()


## The node that stands for an entity, or null.
func node_of(entity: String) -> Node:
	return _presences[entity].node if _presences.has(entity) else null


# The scene may be loaded after the client has joined, and the local player's later still.
func _show_all() -> void:
	for object: TriplineObject in client.visible.values():
		_show_once_placed(object)


func _show_once_placed(object: TriplineObject) -> void:
	if not _presences.has(object.entity):
		_show(object)


func _show(object: TriplineObject) -> void:
	if _presences.has(object.entity):
		_presences[object.entity].show(object)
		return
	if object.entity == client.entity or not object.has_pos or not is_inside_tree():
		return
	# The built-in player has no prefab.
	var prefab := "player" if not object.prefab and "player" in object.tags else object.prefab
	var node := _instantiate(prefab) if not _replicas.node_of(object.entity) else null
	if not node:
		return
	node.name = object.entity.validate_node_name()
	(container if container else self).add_child(node)
	_presences[object.entity] = Presence.new(node)
	var facing := prefab in facing_prefabs
	var own_scale := Basis.from_scale(TriplineAxes.pose_of(node, facing).basis.get_scale())
	_replicas.add(object, node, facing, Transform3D(own_scale))
	_presences[object.entity].show(object)
	spawned.emit(node, object)


func _remove(object: TriplineObject) -> void:
	if not _presences.has(object.entity):
		return
	var node := node_of(object.entity)
	_presences.erase(object.entity)
	if node:
		despawned.emit(node, object)
		node.queue_free()


func _instantiate(prefab: String) -> Node:
	if not scenes.get(prefab):
		return _copy_local_player() if prefab == "player" else null
	var node := scenes[prefab].instantiate()
	# The local player's own scene would take the camera and the keys.
	if node.find_children("*", "TriplinePlayer", true, false):
		return _strip(node)
	if node is Node3D or node is Node2D:
		return node
	push_error("%s: the scene for \"%s\" must be a Node3D or a Node2D." % [get_path(), prefab])
	node.free()
	return null


func _copy_local_player() -> Node:
	return _strip(_replicas.local_body.duplicate(0)) if _replicas.local_body else null


# Frees the body, and returns a plain node with only what can be seen of it.
static func _strip(body: Node) -> Node:
	var looks: Node = Node2D.new() as Node if body is Node2D else Node3D.new()
	looks.set(&"scale", abs(body.get(&"scale")))
	for part in body.find_children("*", "", true, false):
		if is_instance_valid(part):
			part.owner = null
			part.set_script(null)
			# In 3D a control is on the screen, as a crosshair is.
			if _is_local_only(part) or (body is Node3D and part is Control):
				part.free()
	for part in body.get_children():
		body.remove_child(part)
		looks.add_child(part)
	body.free()
	return looks


static func _is_local_only(part: Node) -> bool:
	const KINDS: Array[String] = [
		"Camera2D", "Camera3D", "AudioListener2D", "AudioListener3D", "CanvasLayer", "Viewport",
		"CollisionObject2D", "CollisionObject3D", "RemoteTransform2D", "RemoteTransform3D",
	]
	return KINDS.any(part.is_class)
