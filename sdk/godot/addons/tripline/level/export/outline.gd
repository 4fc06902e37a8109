@tool
extends RefCounted
## Decides which nodes of a scene are entities, with their names, roles and poses. It looks at no
## shape, so that it is also cheap enough to run when the game starts.

const Report := preload("report.gd")
const Space := preload("space.gd")

## The room allows 64, which leaves some for the parts of a shape and for a rider.
const MAX_DEPTH := 60
const NO_PLAYER := ("No body has a TriplinePlayer, and no Player Scene is set. "
		+ "So players get the server's default shape, and collide with layer 1.")

enum Role { NONE, PLAIN, SOLID, TRIGGER, SPAWN_POINT }


class Item:
	var node: Node
	var name: String
	var role := Role.NONE
	var parent: Item
	## The number of entities above it.
	var depth := 0
	var facing := false
	## The node's transform in the room.
	var placed: Transform3D
	## The entity's pose in the room, which has no scale.
	var pose: Transform3D
	var entity: TriplineEntity
	var trigger: TriplineTrigger
	var interactable: TriplineInteractable
	var motion: TriplineMotion

	func _init(described: Node, transform: Transform3D) -> void:
		node = described
		placed = transform
		for child in node.get_children():
			if child is TriplineEntity:
				entity = child
			elif child is TriplineTrigger:
				trigger = child
			elif child is TriplineInteractable:
				interactable = child
			elif child is TriplineMotion:
				motion = child

	static func has_role(item: Item, wanted: Role) -> bool:
		return item.role == wanted

	func has_components() -> bool:
		return entity or trigger or interactable or motion

	func set_facing(is_facing: bool) -> void:
		facing = is_facing
		pose = Space.rigid(_turned())

	func scale() -> Transform3D:
		return Transform3D(pose.basis.transposed() * _turned().basis)

	## Leads from the node's frame to the entity's.
	func to_entity() -> Transform3D:
		return Transform3D(pose.basis.transposed() * placed.basis)

	func _turned() -> Transform3D:
		return placed * TriplineAxes.facing_turn(node, placed) if facing else placed


var root: Node
var report: Report
## Parents come before their children.
var items: Array[Item] = []
var by_node: Dictionary[Node, Item] = {}
## The TriplinePlayer, or null.
var player: Node
var player_layer := 1
var player_mask := 1
## Whether the level is 2D. Nodes of the other kind, such as those of a 3D game's HUD, are ignored.
var is_flat: bool
## In 2D, this is up the screen, as in a platformer.
var up: Vector3:
	get:
		return Vector3.FORWARD if is_flat else Vector3.UP

var _by_name: Dictionary[String, Item] = {}
var _player_scene: Node


func _init(level: TriplineLevel) -> void:
	root = level.get_parent()
	report = Report.new(root)
	_find_player(level)
	var sample := player.get_parent() if player else root
	is_flat = sample is Node2D or (sample is not Node3D and not root.find_children("*", "Node3D"))
	var above := Space.moves_with(root) if root is Node3D or root is Node2D else null
	_visit(root, "", Space.of(above) if above else Transform3D.IDENTITY, null, null)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _player_scene:
		_player_scene.free()


## Finds the first node at or below [param node] whose script has this class name, or extends it.
static func find_script(node: Node, global_name: StringName) -> Node:
	var script: Script = node.get_script()
	while script and script.get_global_name() != global_name:
		script = script.get_base_script()
	if script:
		return node
	for child in node.get_children():
		var found := find_script(child, global_name)
		if found:
			return found
	return null


func _find_player(level: TriplineLevel) -> void:
	player = find_script(root, &"TriplinePlayer")
	if not player and level.player_scene:
		_player_scene = level.player_scene.instantiate()
		player = find_script(_player_scene, &"TriplinePlayer")
		if not player:
			report.error(level, "Its Player Scene has no TriplinePlayer.")
	elif not player:
		report.warn(null, NO_PLAYER)
	var body := player.get_parent() if player else null
	if body is CollisionObject3D or body is CollisionObject2D:
		player_layer = body.get("collision_layer")
		player_mask = body.get("collision_mask")
	elif player:
		report.error(player, "Its parent must be the player's body.")
		player = null


## [param mover] is the nearest ancestor that the game moves, and the server does not.
func _visit(node: Node, path: String, above: Transform3D, parent: Item, mover: Node) -> void:
	if node is TriplineComponent:
		for problem in (node as TriplineComponent).problems():
			report.error(node, problem)
	if (node is Viewport or node is CanvasLayer) and not (player and node.is_ancestor_of(player)):
		return
	if node is Node2D if is_flat else node is Node3D:
		if not Space.moves_with(node):
			above = Transform3D.IDENTITY
			parent = null
			mover = null
		above *= Space.local(node)
		var item := Item.new(node, above)
		if _is_left_out(item):
			return
		if is_moved_by_game(node) and not item.has_components():
			mover = node
		item.role = _role_of(item)
		if item.role != Role.NONE and not mover:
			_add(item, path if path else String(node.name), parent)
			parent = item
		elif item.role != Role.NONE and (item.role != Role.SPAWN_POINT or item.has_components()):
			report.warn(node, ('It is left out, because the server cannot know where "%s" goes. '
					+ "Give that a TriplineMotion or a TriplineEntity.") % mover.name)
	for child in node.get_children():
		if child.owner: # The others were made by a script, and are not saved with the scene.
			_visit(child, path.path_join(child.name), above, parent, mover)


func _is_left_out(item: Item) -> bool:
	var node := item.node
	if node.is_class("TileMap"):
		report.warn(node, "A TileMap is left out. Extract its layers as TileMapLayer nodes.")
	return (item.entity and item.entity.leave_out) or (player and node == player.get_parent()) \
			or node is Camera3D or node is Camera2D


static func is_moved_by_game(node: Node) -> bool:
	return (node is PhysicsBody3D and node is not StaticBody3D) \
			or (node is PhysicsBody2D and node is not StaticBody2D)


func _role_of(item: Item) -> Role:
	var node := item.node
	if node is Area3D or node is Area2D:
		var is_meant := item.trigger or (item.motion and item.motion.carry)
		if is_meant or node.get("collision_mask") & player_layer:
			return Role.TRIGGER
	elif node is Marker3D or node is Marker2D:
		if not item.interactable and (not item.entity or item.entity.spawn_point):
			return Role.SPAWN_POINT
	elif _blocking_layers(node) & player_mask and (not item.entity or item.entity.solid):
		return Role.SOLID
	return Role.PLAIN if item.has_components() else Role.NONE


static func _blocking_layers(node: Node) -> int:
	var is_whole_csg := node is CSGShape3D and node.get_parent() is not CSGShape3D
	if node is StaticBody3D or node is StaticBody2D or node is GridMap \
			or (is_whole_csg and node.get("use_collision")):
		return node.get("collision_layer")
	var layers := 0
	var tiles := node as TileMapLayer
	if tiles and tiles.tile_set and tiles.enabled and tiles.collision_enabled:
		for i in tiles.tile_set.get_physics_layers_count():
			layers |= tiles.tile_set.get_physics_layer_collision_layer(i)
	return layers


func _add(item: Item, path: String, parent: Item) -> void:
	var chosen := item.entity.entity_name if item.entity else ""
	item.name = chosen if chosen else _fitted(path)
	item.parent = parent
	item.depth = parent.depth + 1 if parent else 0
	if item.depth == MAX_DEPTH + 1:
		report.error(item.node, "More than %d entities are above it." % MAX_DEPTH)
	if not Space.is_usable(item.placed):
		report.error(item.node, "Its transform has a scale of zero, or is not finite.")
		item.placed = Transform3D.IDENTITY
	item.set_facing(item.role == Role.SPAWN_POINT or (item.motion and item.motion.face))
	if item.name in _by_name:
		report.error(item.node, 'The name "%s" is also that of %s. Rename one of them.'
				% [item.name, root.get_path_to(_by_name[item.name].node)])
	_by_name[item.name] = item
	by_node[item.node] = item
	items.append(item)


## A path that cannot be a name keeps its end, after a hash of the whole.
static func _fitted(path: String) -> String:
	const ROOM := TriplineEntity.MAX_NAME_BYTES - 8 # The rest is for the number of a part.
	if path.to_utf8_buffer().size() <= ROOM and not path.begins_with("$"):
		return path
	var end := path.right(ROOM)
	while end.to_utf8_buffer().size() > ROOM - 9:
		end = end.substr(1)
	return "%s~%s" % [path.sha256_text().left(8), end]
