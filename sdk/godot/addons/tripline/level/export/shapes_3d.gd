@tool
extends RefCounted
## Turns the collision shapes of 3D nodes into pieces.

const Piece := preload("piece.gd")
const Report := preload("report.gd")

## The side of the cube that stands for an endless boundary.
const BOUNDARY_SIZE := 8192.0

var pieces: Array[Piece] = []

var _report: Report


func _init(report: Report) -> void:
	_report = report


## [param placed] leads from the node's frame to its entity's.
func add_node(node: Node, placed: Transform3D) -> void:
	if node is CSGBox3D and not node.find_children("*", "CSGShape3D", false, false) \
			and not node.get("flip_faces"):
		pieces.append(Piece.primitive("box", node.get("size"), placed))
	elif node is CSGShape3D:
		_add_csg(node, placed)
	elif node is GridMap:
		_add_grid(node, placed)
	elif node is CollisionObject3D:
		for child in node.get_children():
			var is_shape := child is CollisionShape3D or child is CollisionPolygon3D
			if is_shape and not child.get("disabled"):
				_add_child(child, placed * (child as Node3D).transform)


func _add_child(child: Node, placed: Transform3D) -> void:
	var outline := child as CollisionPolygon3D
	if not outline:
		_add_shape(child, child.get("shape"), placed)
		return
	var parts := Geometry2D.decompose_polygon_in_convex(outline.polygon)
	if not parts:
		_report.warn(child, "Its polygon is empty or crosses itself, so it is left out.")
	for part in parts:
		var corners := PackedVector3Array()
		for point in part:
			corners.append(Vector3(point.x, point.y, outline.depth / 2))
			corners.append(Vector3(point.x, point.y, -outline.depth / 2))
		_add_hull(child, placed * corners)


func _add_shape(source: Node, shape: Shape3D, placed: Transform3D) -> void:
	if not shape:
		_report.warn(source, "It has no shape, so it is left out.")
	elif not Piece.Space.is_usable(placed):
		_report.error(source, "Its transform has a scale of zero, or is not finite.")
	elif shape is BoxShape3D:
		pieces.append(Piece.primitive("box", shape.get("size"), placed))
	elif shape is SphereShape3D:
		pieces.append(Piece.primitive("sphere", Vector3.ONE * 2 * shape.get("radius"), placed))
	elif shape is CapsuleShape3D or shape is CylinderShape3D:
		var width: float = 2 * shape.get("radius")
		var kind := "capsule" if shape is CapsuleShape3D else "cylinder"
		pieces.append(Piece.primitive(kind, Vector3(width, shape.get("height"), width), placed))
	elif shape is ConvexPolygonShape3D:
		_add_hull(source, placed * (shape as ConvexPolygonShape3D).points)
	elif shape is ConcavePolygonShape3D:
		_add_triangles(placed * (shape as ConcavePolygonShape3D).get_faces())
	elif shape is HeightMapShape3D:
		_add_height_map(source, shape, placed)
	elif shape is WorldBoundaryShape3D:
		_add_boundary(placed * (shape as WorldBoundaryShape3D).plane.normalized())
	elif shape is not SeparationRayShape3D or not source.get_parent() is CharacterBody3D:
		_report.warn(source, "A %s has no volume, so it is left out." % shape.get_class())


func _add_hull(source: Node, corners: PackedVector3Array) -> void:
	if corners.size() > Piece.MAX_POINTS:
		_report.error(source, "A convex shape has at most %d points, and this has %d. Simplify it."
				% [Piece.MAX_POINTS, corners.size()])
	elif corners:
		pieces.append(Piece.hull(corners))
	else:
		_report.warn(source, "Its shape has no points, so it is left out.")


func _add_triangles(corners: PackedVector3Array) -> void:
	for i in range(0, corners.size() - 2, 3):
		if corners[i].is_finite() and corners[i + 1].is_finite() and corners[i + 2].is_finite():
			pieces.append(Piece.hull(corners.slice(i, i + 3)))


## A height that is not a number makes a hole.
func _add_height_map(source: Node, map: HeightMapShape3D, placed: Transform3D) -> void:
	if 2 * (map.map_width - 1) * (map.map_depth - 1) > Piece.MAX_PER_NODE:
		_report.error(source, Piece.TOO_MANY)
		return
	var heights := map.map_data
	var middle := Vector3(map.map_width - 1, 0, map.map_depth - 1) / 2
	var corners := PackedVector3Array()
	for z in map.map_depth - 1:
		for x in map.map_width - 1:
			for step: Vector2i in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(0, 1),
					Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)]:
				var at := Vector2i(x, z) + step
				corners.append(Vector3(at.x, heights[at.y * map.map_width + at.x], at.y) - middle)
	_add_triangles(placed * corners)


func _add_boundary(plane: Plane) -> void:
	var middle := plane.get_center() - plane.normal * BOUNDARY_SIZE / 2
	var placed := Transform3D(Basis(Quaternion(Vector3.UP, plane.normal)), middle)
	pieces.append(Piece.primitive("box", Vector3.ONE * BOUNDARY_SIZE, placed))


func _add_grid(grid: GridMap, placed: Transform3D) -> void:
	var cells := grid.get_used_cells()
	cells.sort()
	var known := grid.mesh_library.get_item_list() if grid.mesh_library else PackedInt32Array()
	for cell in cells:
		var item := grid.get_cell_item(cell)
		var shapes := grid.mesh_library.get_item_shapes(item) if item in known else []
		var turn := grid.get_cell_item_basis(cell).scaled(Vector3.ONE * grid.cell_scale)
		var at := placed * Transform3D(turn, grid.map_to_local(cell))
		for i in range(0, shapes.size(), 2):
			_add_shape(grid, shapes[i], at * (shapes[i + 1] as Transform3D))


## CSG is computed only in the tree. A copy without scripts goes there, so that none of them runs.
func _add_csg(top: CSGShape3D, placed: Transform3D) -> void:
	var copy := _copy_of_csg(top)
	(Engine.get_main_loop() as SceneTree).root.add_child(copy)
	copy.call(&"_update_shape")
	_add_triangles(placed * copy.bake_collision_shape().get_faces())
	copy.free()


static func _copy_of_csg(original: Node3D) -> CSGShape3D:
	var copy: CSGShape3D = ClassDB.instantiate(original.get_class())
	for property in ClassDB.class_get_property_list(original.get_class()):
		if property.usage & PROPERTY_USAGE_STORAGE:
			copy.set(property.name, original.get(property.name))
	copy.use_collision = false
	var line := original.get_node_or_null(original.get("path_node")) as Path3D \
			if original is CSGPolygon3D else null
	if line:
		var line_copy := Path3D.new()
		line_copy.curve = line.curve
		line_copy.top_level = true
		line_copy.transform = Piece.Space.of(line)
		copy.add_child(line_copy)
		copy.set("path_node", copy.get_path_to(line_copy))
	for child in original.get_children():
		if child is CSGShape3D:
			copy.add_child(_copy_of_csg(child))
	return copy
