@tool
extends RefCounted
## Builds the values of a world file from a scene's outline.

const Advice := preload("advice.gd")
const Floors := preload("floors.gd")
const Outline := preload("outline.gd")
const Paths := preload("paths.gd")
const Piece := preload("piece.gd")
const Space := preload("space.gd")
const Volumes := preload("volumes.gd")
const Yaml := preload("yaml_reader.gd")

const MAX_PARTS := 1024
const MAX_COORDINATE := 1e7
const _ATTACH := {"op": "attach", "to": "$self", "mode": "walk"}
const _DETACH := {"op": "detach", "from": "$self"}
## Half the height of the server's default player.
const _DEFAULT_DEPTH := 0.9

## The node that each entity comes from, by name. A prefab's name has a $ in front.
var sources: Dictionary[String, Node] = {}

var _outline: Outline
var _volumes: Volumes
var _entities: Array[Dictionary] = []
## How far the player's feet are below its origin.
var _depth := _DEFAULT_DEPTH


func _init(outline: Outline) -> void:
	_outline = outline
	_volumes = Volumes.new(outline)


func build(level: TriplineLevel) -> Dictionary:
	var world := {"settings": _settings(level)}
	if level.vars:
		world["vars"] = level.vars
	if _outline.player:
		world["prefabs"] = {"player": _player()}
	elif _outline.is_flat:
		_depth = 0.0
	var spawn_positions := Floors.spawn_positions(_outline, _volumes, _depth)
	for item in _outline.items:
		_add_entity(item, spawn_positions.get(item, item.pose.origin))
	_add_default_spawn_point()
	Advice.give(_outline, _volumes)
	world = _overridden(world, Yaml.read_map(level.keys))
	world["entities"] = _entities
	return world


func _settings(level: TriplineLevel) -> Dictionary:
	var settings := TriplineEntity.without_defaults(
			{"reconnect_grace": level.reconnect_grace, "public_vars": Array(level.public_vars)})
	if not level.remember:
		settings["remember"] = false
	var box := level.bounds.abs()
	if _outline.is_flat:
		# Without bounds, a modified client could step over the walls.
		box = AABB(-Vector3(1e6, 0, 1e6), Vector3(2e6, 0, 2e6))
		var rectangle := level.bounds_2d.abs()
		if rectangle.has_area():
			box = AABB(TriplineAxes.point_from_2d(rectangle.position),
					TriplineAxes.point_from_2d(rectangle.size))
		box = AABB(box.position + Vector3.DOWN, box.size + 2 * Vector3.UP)
	if box.has_volume():
		settings["bounds"] = {"min": Space.vector(box.position), "max": Space.vector(box.end)}
	elif box.has_surface():
		_outline.report.error(level, "Its bounds need a size along all three axes.")
	return settings


func _item_of_player() -> Outline.Item:
	var body := _outline.player.get_parent()
	var item := Outline.Item.new(body, Space.of(body))
	item.set_facing(true)
	return item


func _player() -> Dictionary:
	var item := _item_of_player()
	var body := item.node
	sources["$player"] = body
	var pieces := _volumes.pieces_of(item)
	if not pieces:
		_outline.report.error(body, "The player's body needs a collision shape.")
		return {}
	var box := Piece.bounds_of(pieces)
	_depth = -box.position.y
	if body is Node2D: # In a view from above, there is no floor to stand on.
		var is_grounded: bool = body.get("motion_mode") == CharacterBody2D.MOTION_MODE_GROUNDED
		_depth = (item.pose * box).end.z - item.pose.origin.z if is_grounded else 0.0
	var reach := {"shape": "sphere", "radius": _outline.player.get("reach")}
	Space.put_pose(reach, Transform3D(Basis(), box.get_center()), "offset")
	var keys := Piece.shape_keys(pieces).merged({
		"max_speed": _outline.player.get("max_speed"), "interactor": {"area": reach},
	})
	keys = _with_own_keys(keys, item)
	keys["tags"] = ["player"] + Yaml.as_list(keys.get("tags")).filter(
			func(tag: Variant) -> bool: return str(tag) != "player")
	return keys


func _add_entity(item: Outline.Item, position: Vector3) -> void:
	var keys := {"name": item.name}
	if item.parent:
		keys["parent"] = item.parent.name
	var pose := Transform3D(item.pose.basis, position)
	if position.length() > MAX_COORDINATE:
		_outline.report.error(item.node, "It is more than 10,000 km from the origin.")
	Space.put_pose(keys, item.parent.pose.inverse() * pose if item.parent else pose, "pos")

	var pieces := _pieces_of(item)
	if pieces:
		keys.merge(Piece.shape_keys(pieces.slice(0, MAX_PARTS)))
	elif item.interactable:
		keys["shape"] = "point"
	_add_role(keys, item, pieces)
	if item.interactable:
		keys["interactable"] = item.interactable.to_keys()
	if item.motion:
		_add_motion(keys, item)
	if Outline.is_moved_by_game(item.node):
		keys["static"] = false
	if _is_paused(item.node):
		keys["enabled"] = false
	keys = _with_own_keys(keys, item)
	# Every player has the scene, so a windmill in the distance must not stand still.
	if (item.motion or not keys.get("static", true)) and not _is_carried(item):
		keys.get_or_add("audience", "all")
		if item.parent: # A guard is no part of the floor that it is listed under.
			keys.get_or_add("root", true)
	_entities.append(keys)
	sources[item.name] = item.node
	_add_further_parts(item, keys, pieces)


func _pieces_of(item: Outline.Item) -> Array[Piece]:
	var pieces := _volumes.pieces_of(item)
	if item.role == Outline.Role.SOLID:
		pieces = pieces.filter(func(piece: Piece) -> bool: return not piece.one_way)
	if not pieces and item.trigger:
		_outline.report.error(item.node, "A trigger needs a collision shape that is not disabled.")
	return _volumes.visible_box(item) if item.interactable and not pieces else pieces


func _add_role(keys: Dictionary, item: Outline.Item, pieces: Array[Piece]) -> void:
	var has_shape := pieces and _volumes.pieces_of(item).has(pieces[0])
	if item.role == Outline.Role.SPAWN_POINT:
		var tag := item.entity.spawn_tag if item.entity else ""
		keys["spawn_point"] = tag as Variant if tag else true
	elif item.role == Outline.Role.SOLID and has_shape:
		keys["solid"] = item.entity.solid_keys() if item.entity else true
	elif item.role == Outline.Role.TRIGGER and has_shape:
		keys["trigger"] = item.trigger.to_keys() if item.trigger else {"tags": ["player"]}
		if not item.node.get("monitoring"):
			keys.trigger["enabled"] = false
		if item.interactable: # Players cannot focus a trigger's own shape.
			keys.trigger["area"] = Piece.shape_keys(pieces)


func _add_motion(keys: Dictionary, item: Outline.Item) -> void:
	keys.get_or_add("pos", [0, 0, 0]) # Without one, it would start at the path's first point.
	keys["motion"] = Paths.motion_of(item)
	if not item.motion.carry:
		return
	if "trigger" not in keys:
		var deck := _volumes.deck_of(item)
		if not deck:
			_outline.report.error(item.motion, "To carry players, it needs a solid or an area.")
			return
		keys["trigger"] = {"area": Piece.shape_keys(deck), "tags": ["player"]}
	var trigger: Dictionary = keys.trigger
	trigger["on_enter"] = [_ATTACH] + trigger.get("on_enter", [])
	trigger["on_exit"] = [_DETACH] + trigger.get("on_exit", [])


## A union has a limit, so a larger shape goes on in children.
func _add_further_parts(item: Outline.Item, keys: Dictionary, pieces: Array[Piece]) -> void:
	if pieces.size() > MAX_PARTS and item.role == Outline.Role.TRIGGER:
		_outline.report.error(item.node, "A trigger has at most %d convex parts, and this has %d."
				% [MAX_PARTS, pieces.size()])
		return
	var number := 1
	for first in range(MAX_PARTS, pieces.size(), MAX_PARTS):
		number += 1
		var part := {"name": "%s:%d" % [item.name, number], "parent": item.name}
		part.merge(Piece.shape_keys(pieces.slice(first, first + MAX_PARTS)))
		if "solid" in keys:
			part["solid"] = keys.solid
		_entities.append(part)
		sources[part.name] = item.node


## Without a marker, players start where the player's body stands in the scene.
func _add_default_spawn_point() -> void:
	var body := _outline.player.get_parent() if _outline.player else null
	if body and _outline.root.is_ancestor_of(body) \
			and not _entities.any(func(keys: Dictionary) -> bool: return "spawn_point" in keys):
		var keys := {"name": "%s:start" % body.name.left(24)}
		Space.put_pose(keys, _item_of_player().pose, "pos")
		_entities.append(keys.merged({"spawn_point": true}))
		sources[keys.name] = body


static func _is_carried(item: Outline.Item) -> bool:
	var above := item.parent
	return above and (above.motion or Outline.is_moved_by_game(above.node)
			or (above.entity and above.entity.movable) or _is_carried(above))


## Godot takes a body or an area out of its physics while processing is disabled.
static func _is_paused(node: Node) -> bool:
	if not (node is CollisionObject3D or node is CollisionObject2D) \
			or node.get("disable_mode") != CollisionObject3D.DISABLE_MODE_REMOVE:
		return false
	while node.process_mode == Node.PROCESS_MODE_INHERIT and node.owner:
		node = node.get_parent()
	return node.process_mode == Node.PROCESS_MODE_DISABLED


static func _with_own_keys(keys: Dictionary, item: Outline.Item) -> Dictionary:
	if not item.entity:
		return keys
	return _overridden(keys.merged(item.entity.to_keys(), true), Yaml.read_map(item.entity.keys))


## Maps are merged and null removes a key, as with a prefab.
static func _overridden(keys: Dictionary, overrides: Dictionary) -> Dictionary:
	var result := {}.merged(keys)
	for key: String in overrides:
		if overrides[key] == null:
			result.erase(key)
		elif overrides[key] is Dictionary and keys.get(key) is Dictionary:
			result[key] = _overridden(keys[key], overrides[key])
		else:
			result[key] = overrides[key]
	return result
