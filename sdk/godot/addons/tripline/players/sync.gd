@icon("../icons/sync.svg")
class_name TriplineSync
extends Node
## Makes the nodes of an exported level follow the room.
##
## A node moves as its entity does. While the entity is disabled or gone, as an open door or a key
## that was taken is, the node has no collisions and is hidden. To draw that yourself, give the node
## the method [code]_tripline_changed(state: TriplineState)[/code]. It is called on joining, and
## after each change of the entity's state or vars.

const Replicas := preload("replicas.gd")
const Presence := preload("presence.gd")

## If it is empty, the nearest client in the tree is used.
@export var client: TriplineClient
## If it is empty, the level among this node's siblings is used.
@export var level: TriplineLevel

var _replicas: Replicas
var _presences: Dictionary[String, Presence] = {}


func _ready() -> void:
	client = client if client else Replicas.find_client(self)
	level = level if level else _find_level()
	if not client or not level:
		return
	_replicas = Replicas.of(client)
	var entities := level.entities()
	for entity in entities:
		_presences[entity] = Presence.new(entities[entity])
	client.object_added.connect(_follow)
	client.entity_changed.connect(_show)
	client.snapshot_event.connect(_show_all.unbind(1))
	_catch_up.call_deferred()


## The node of the level that an event's entity stands for, or null.
func node_of(entity: String) -> Node:
	return _presences[entity].node if _presences.has(entity) else null


func _find_level() -> TriplineLevel:
	for sibling in get_parent().get_children():
		if sibling is TriplineLevel:
			return sibling
	push_error("%s needs a TriplineLevel beside it." % get_path())
	return null


# The scene may be loaded after the client has joined.
func _catch_up() -> void:
	if client.state == TriplineClient.State.JOINED and is_inside_tree():
		for object: TriplineObject in client.visible.values():
			_follow(object)
		_show_all()


func _follow(object: TriplineObject) -> void:
	var node := node_of(object.entity)
	if node and node.is_inside_tree():
		_replicas.add(object, node, level.is_facing(node), level.scale_of(node))


func _show_all() -> void:
	for entity in _presences:
		_show(entity)


func _show(entity: String) -> void:
	var node := node_of(entity)
	if not node:
		return
	var state := client.state_of(entity)
	if state is not TriplineObject and _has_limited_audience(node):
		state = TriplineState.new(entity)
		state.enabled = false
	_presences[entity].show(state)


# The room says nothing of such an entity until the player sees it.
static func _has_limited_audience(node: Node) -> bool:
	for child in node.get_children():
		if child is TriplineEntity:
			return (child as TriplineEntity).audience not in ["", "all"]
	return false
