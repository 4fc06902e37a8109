@tool
extends RefCounted
## Knows the pieces of each entity, and answers questions about the space that they fill.

const Outline := preload("outline.gd")
const Piece := preload("piece.gd")
const Shapes2D := preload("shapes_2d.gd")
const Shapes3D := preload("shapes_3d.gd")
const Space := preload("space.gd")

## How far above a platform its riders may be.
const _DECK_HEIGHT := 0.5
## A marker this far inside the floor still counts as standing on it.
const _FLOOR_TOLERANCE := 0.1

var _outline: Outline
var _pieces: Dictionary[Outline.Item, Array] = {}
var _solid_bounds: Dictionary[Outline.Item, AABB] = {}


func _init(outline: Outline) -> void:
	_outline = outline


## The pieces of the node's collision shapes, in its entity's frame.
func pieces_of(item: Outline.Item) -> Array[Piece]:
	if item not in _pieces:
		if item.node is Node2D:
			var flat := Shapes2D.new(_outline.report, _outline.player_mask)
			flat.add_node(item.node, item.to_entity())
			_pieces[item] = flat.pieces
		else:
			var shapes := Shapes3D.new(_outline.report)
			shapes.add_node(item.node, item.to_entity())
			_pieces[item] = shapes.pieces
	return _pieces[item]


## The box around the meshes or sprites at and below the node, or none.
func visible_box(item: Outline.Item) -> Array[Piece]:
	var boxes: Array[Piece] = []
	_add_visible(item.node, item.to_entity(), boxes)
	return _box_around(Piece.bounds_of(boxes)) if boxes else boxes


## The volume in which players stand on the entity or its descendants, or none.
func deck_of(item: Outline.Item) -> Array[Piece]:
	var up := _up(item.node) * item.pose.basis
	var corners := PackedVector3Array()
	for node: Node in [item.node] + item.node.find_children("*"):
		var part: Outline.Item = _outline.by_node.get(node)
		if not part or part.role != Outline.Role.SOLID:
			continue
		for piece in pieces_of(part):
			var box := item.pose.inverse() * part.pose * piece.bounds()
			# The lower half stays out, so that nobody rides who touches it from below.
			var rise := maxf(0.0, (box.get_support(up) - box.get_center()).dot(up))
			for i in 8:
				var corner := box.get_endpoint(i)
				var is_top := (corner - box.get_center()).dot(up) >= 0.0
				corners.append(corner + up * (_DECK_HEIGHT if is_top else rise))
	if not corners:
		return []
	return _box_around(Piece.hull(corners).bounds())


## Moves a spawn point up until a player whose feet are [param depth] below it stands on the floor.
func above_floor(marker: Outline.Item, depth: float) -> Vector3:
	var up := _up(marker.node)
	var from := marker.pose.origin + up * _FLOOR_TOLERANCE
	var to := marker.pose.origin - up * depth
	var clearance := depth
	for item in _outline.items:
		if item.role != Outline.Role.SOLID or not pieces_of(item):
			continue
		if item not in _solid_bounds:
			_solid_bounds[item] = item.pose * Piece.bounds_of(pieces_of(item)).grow(0.001)
		if _solid_bounds[item].intersects_segment(from, to) == null:
			continue
		for piece in pieces_of(item):
			var distance := _distance_to(piece, from * item.pose, to * item.pose)
			clearance = minf(clearance, distance - _FLOOR_TOLERANCE)
	return marker.pose.origin + up * (depth - clearance)


## Up the screen in 2D, where a platformer's floors are.
static func _up(node: Node) -> Vector3:
	return Vector3.FORWARD if node is Node2D else Vector3.UP


static func _box_around(box: AABB) -> Array[Piece]:
	return [Piece.primitive("box", box.size, Transform3D(Basis(), box.get_center()))]


func _add_visible(node: Node, placed: Transform3D, boxes: Array[Piece]) -> void:
	if not Space.is_usable(placed):
		return
	var mesh := node as MeshInstance3D
	var sprite := node as Sprite2D
	if (mesh and mesh.mesh) or node is SpriteBase3D:
		var box := mesh.mesh.get_aabb() if mesh else (node as SpriteBase3D).get_aabb()
		if box.has_surface():
			boxes.append(Piece.primitive("box", box.size, placed.translated_local(box.get_center())))
	elif sprite and sprite.texture:
		var flat := Shapes2D.new(_outline.report, 0)
		flat.add_rectangle(sprite.get_rect(), placed)
		boxes.append_array(flat.pieces)
	for child in node.get_children():
		if (child is Node3D or child is Node2D) and Space.moves_with(child):
			_add_visible(child, placed * Space.local(child), boxes)


## How far along the segment the piece begins, or INF. Godot's physics has the ray test.
static func _distance_to(piece: Piece, from: Vector3, to: Vector3) -> float:
	if piece.bounds().grow(0.001).intersects_segment(from, to) == null:
		return INF
	var corners := piece.surface()
	var hit: Variant
	if corners.size() == 3:
		hit = Geometry3D.segment_intersects_triangle(from, to, corners[0], corners[1], corners[2])
	else:
		var convex := ConvexPolygonShape3D.new()
		convex.points = corners
		var faces := convex.get_debug_mesh().generate_triangle_mesh()
		hit = faces.intersect_segment(from, to).get("position") if faces else null
	return from.distance_to(hit) if hit != null else INF
