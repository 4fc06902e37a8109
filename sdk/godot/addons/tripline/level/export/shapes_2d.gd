@tool
extends RefCounted
## Turns the collision shapes of 2D nodes into upright pieces.

const Piece := preload("piece.gd")
const Report := preload("report.gd")

## The height of every piece. The bounds keep players near the middle of it.
const HEIGHT := 10.0
## The side of the square that stands for an endless boundary.
const BOUNDARY_SIZE := 8192.0

var pieces: Array[Piece] = []

var _report: Report
var _player_mask: int


func _init(report: Report, player_mask: int) -> void:
	_report = report
	_player_mask = player_mask


## [param placed] leads from the node's frame to its entity's.
func add_node(node: Node, placed: Transform3D) -> void:
	if node is TileMapLayer:
		_add_tiles(node, placed)
	elif node is CollisionObject2D:
		for child in node.get_children():
			var is_shape := child is CollisionShape2D or child is CollisionPolygon2D
			if is_shape and not child.get("disabled"):
				var first := pieces.size()
				_add_child(child, placed * Piece.Space.local(child))
				_set_one_way(first, child.get("one_way_collision"))


func add_rectangle(rectangle: Rect2, placed: Transform3D) -> void:
	var size := TriplineAxes.point_from_2d(rectangle.size) + Vector3.UP * HEIGHT
	var middle := placed.translated_local(TriplineAxes.point_from_2d(rectangle.get_center()))
	pieces.append(Piece.primitive("box", size, middle))


func _add_child(child: Node, placed: Transform3D) -> void:
	var outline := child as CollisionPolygon2D
	if not Piece.Space.is_usable(placed):
		_report.error(child, "Its transform has a scale of zero, or is not finite.")
	elif not outline:
		_add_shape(child, child.get("shape"), placed)
	elif outline.build_mode == CollisionPolygon2D.BUILD_SOLIDS:
		_add_polygon(child, outline.polygon, placed)
	else:
		var corners := outline.polygon
		for i in corners.size():
			_add_segment(corners[i - 1], corners[i], placed)


func _add_shape(source: Node, shape: Shape2D, placed: Transform3D) -> void:
	if not shape:
		_report.warn(source, "It has no shape, so it is left out.")
	elif shape is RectangleShape2D:
		add_rectangle(shape.get_rect(), placed)
	elif shape is CircleShape2D:
		_add_circle(Vector2.ZERO, shape.get("radius"), placed)
	elif shape is CapsuleShape2D:
		_add_capsule(shape, placed)
	elif shape is ConvexPolygonShape2D:
		_add_polygon(source, Geometry2D.convex_hull(shape.get("points")).slice(1), placed)
	elif shape is SegmentShape2D:
		_add_segment(shape.get("a"), shape.get("b"), placed)
	elif shape is ConcavePolygonShape2D:
		var ends: PackedVector2Array = shape.get("segments")
		for i in range(1, ends.size(), 2):
			_add_segment(ends[i - 1], ends[i], placed)
	elif shape is WorldBoundaryShape2D:
		_add_boundary(shape, placed)
	elif shape is not SeparationRayShape2D or not source.get_parent() is CharacterBody2D:
		_report.warn(source, "A %s has no area, so it is left out." % shape.get_class())


func _add_circle(middle: Vector2, radius: float, placed: Transform3D) -> void:
	var width := 2 * radius / TriplineAxes.pixels_per_metre()
	var at := placed.translated_local(TriplineAxes.point_from_2d(middle))
	pieces.append(Piece.primitive("cylinder", Vector3(width, HEIGHT, width), at))


func _add_capsule(capsule: CapsuleShape2D, placed: Transform3D) -> void:
	var end := Vector2(0, capsule.height / 2 - capsule.radius)
	_add_circle(end, capsule.radius, placed)
	if end.y > 0:
		_add_circle(-end, capsule.radius, placed)
		add_rectangle(Rect2(-capsule.radius, -end.y, 2 * capsule.radius, 2 * end.y), placed)


func _add_segment(from: Vector2, to: Vector2, placed: Transform3D) -> void:
	pieces.append(Piece.hull(Piece.prism(_in_room([from, to], placed), HEIGHT).surface()))


func _add_polygon(source: Node, corners: PackedVector2Array, placed: Transform3D) -> void:
	var parts := Geometry2D.decompose_polygon_in_convex(corners) if corners.size() > 2 else []
	if not parts:
		_report.warn(source, "Its polygon is empty or crosses itself, so it is left out.")
	for part: PackedVector2Array in parts:
		if 2 * part.size() > Piece.MAX_POINTS:
			_report.error(source, "A convex polygon has at most %d points, and this has %d."
					% [Piece.MAX_POINTS >> 1, part.size()])
		var prism := Piece.prism(_in_room(part, placed), HEIGHT)
		# Rounding could make a sliver's outline cross itself, which a hull does not mind.
		pieces.append(Piece.hull(prism.surface()) if _is_sliver(prism.points) else prism)


static func _is_sliver(outline: PackedVector3Array) -> bool:
	const MIN_WIDTH := 0.002
	var area := 0.0
	var length := 0.0
	for i in outline.size():
		area += (outline[i - 1] - outline[0]).cross(outline[i] - outline[0]).y / 2
		length += outline[i - 1].distance_to(outline[i])
	return absf(area) <= MIN_WIDTH * length


func _add_boundary(boundary: WorldBoundaryShape2D, placed: Transform3D) -> void:
	var normal := Vector3(boundary.normal.x, 0, boundary.normal.y).normalized()
	var plane := placed * Plane(normal, boundary.distance / TriplineAxes.pixels_per_metre())
	var middle := plane.get_center() - plane.normal * BOUNDARY_SIZE / 2
	var size := Vector3(BOUNDARY_SIZE, HEIGHT, BOUNDARY_SIZE)
	pieces.append(Piece.primitive("box", size, Transform3D(Basis.looking_at(plane.normal), middle)))


func _add_tiles(layer: TileMapLayer, placed: Transform3D) -> void:
	var cells: Array[Vector2i] = layer.get_used_cells()
	if not layer.tile_set:
		return
	cells.sort()
	for cell in cells:
		var tile := layer.get_cell_tile_data(cell)
		if not tile:
			_check_scene_tile(layer, cell)
			continue
		var at := placed * TriplineAxes.from_2d(_tile_transform(layer, cell))
		for physics in layer.tile_set.get_physics_layers_count():
			if not layer.tile_set.get_physics_layer_collision_layer(physics) & _player_mask:
				continue
			for i in tile.get_collision_polygons_count(physics):
				var first := pieces.size()
				_add_polygon(layer, tile.get_collision_polygon_points(physics, i), at)
				_set_one_way(first, tile.is_collision_polygon_one_way(physics, i))


func _check_scene_tile(layer: TileMapLayer, cell: Vector2i) -> void:
	var source := layer.get_cell_source_id(cell)
	if layer.tile_set.has_source(source) \
			and layer.tile_set.get_source(source) is TileSetScenesCollectionSource:
		_report.warn(layer, "Its scene tiles are left out. Place those scenes as nodes instead.")


static func _tile_transform(layer: TileMapLayer, cell: Vector2i) -> Transform2D:
	var swap := Transform2D(Vector2.DOWN, Vector2.RIGHT, Vector2.ZERO)
	var flips := Vector2(-1 if layer.is_cell_flipped_h(cell) else 1,
			-1 if layer.is_cell_flipped_v(cell) else 1)
	var turned := swap if layer.is_cell_transposed(cell) else Transform2D.IDENTITY
	return turned.scaled(flips).translated(layer.map_to_local(cell))


func _set_one_way(first: int, one_way: bool) -> void:
	for i in range(first, pieces.size()):
		pieces[i].one_way = one_way


static func _in_room(corners: PackedVector2Array, placed: Transform3D) -> PackedVector3Array:
	return placed * PackedVector3Array(Array(corners).map(TriplineAxes.point_from_2d))
