extends "random_tree.gd"

const RADIUS := 0.5
const SPEED := 8.0
const EXTENT := 7.0


func group() -> Node:
	return Node3D.new()


func player() -> Node:
	var made: Node = make("CharacterBody3D", {"position": Vector3(0, 30, 0), "motion_mode": 1})
	var capsule = make("CapsuleShape3D", {"radius": 0.3, "height": 1.2})
	add(made, make("CollisionShape3D", {"shape": capsule, "position": Vector3(0, 0.6, 0)}))
	return made


func collision_object(is_area: bool) -> Node:
	return make("Area3D" if is_area else "StaticBody3D")


func collision_shape(number: int) -> Node:
	if number % 8 == 0:
		return make("CollisionPolygon3D", {"polygon": star(1.5), "depth": factor()})
	return make("CollisionShape3D", {"shape": shape(randi() % (5 if stretches else 7))})


func shape(kind: int) -> Shape3D:
	var points := PackedVector3Array(range(12).map(func(_i): return place() / EXTENT * 1.3))
	var round_shape := {"radius": factor() * 0.6, "height": 2.5 * factor()}
	var heights := PackedFloat32Array(range(12).map(func(_i): return randf_range(-1, 1)))
	return callv("make", [
		["BoxShape3D", {"size": Vector3(factor(), 2 * factor(), 1.5 * factor())}],
		["SphereShape3D", {"radius": factor()}],
		["CapsuleShape3D", round_shape],
		["CylinderShape3D", round_shape],
		["ConvexPolygonShape3D", {"points": points}],
		["ConcavePolygonShape3D", {"data": points, "backface_collision": true}],
		["HeightMapShape3D", {"map_width": 4, "map_depth": 3, "map_data": heights}],
	][kind])


func specials() -> Array:
	var library := MeshLibrary.new()
	for item in 3:
		library.create_item(item)
		var shift := Transform3D(Basis(), Vector3(0.3, 0, 0))
		library.set_item_shapes(item, [make("BoxShape3D"), Transform3D.IDENTITY] if item
				else [shape(4), shift, shape(0), shift.inverse()])
	var grid: GridMap = make("GridMap", {"mesh_library": library, "cell_size": Vector3.ONE,
			"cell_center_x": randf() < 0.5, "cell_scale": [1.0, 1.0, 0.8].pick_random()})
	for i in 24:
		var cell := Vector3i(randi_range(-2, 2), randi_range(0, 1), randi_range(-1, 1))
		grid.set_cell_item(cell, randi_range(1, 2) if i > 1 else 0, randi() % 24)
	if stretches:
		return [grid]
	var carved: Node = make("CSGBox3D", {"size": Vector3(4, 3, 3), "use_collision": true})
	pose(add(carved, make("CSGCylinder3D", {"operation": 2, "height": 6, "radius": 1})), 0.1)
	pose(add(carved, make("CSGSphere3D", {"visible": false, "radius": 2})), 0.2)
	var rail: Path3D = make("Path3D", {"curve": Curve3D.new()})
	for point: Vector3 in [Vector3.ZERO, Vector3(3, 0, 0), Vector3(3, 0, 3)]:
		rail.curve.add_point(point)
	var pipe: Node = make("CSGPolygon3D", {"mode": 2, "use_collision": true, "path_local": true})
	pipe.path_node = NodePath(add(pipe, rail).name)
	return [grid, carved, pipe, make("CSGBox3D", {"size": Vector3(3, 3, 3)})]


func boundary() -> Node:
	var made := StaticBody3D.new()
	var plane := Plane(Vector3(randf() / 4, 1, randf() / 4).normalized(), -EXTENT + 1)
	add(made, make("CollisionShape3D", {"shape": make("WorldBoundaryShape3D", {"plane": plane})}))
	return made


func pose(node: Node3D, spread: float) -> void:
	var scale := Vector3(factor(), factor(), factor()) if stretches else Vector3.ONE * factor()
	if stretches:
		scale[randi() % 3] *= [1, -1].pick_random()
	var turns := [Vector3.ZERO, Vector3.UP * randf() * TAU, Vector3.RIGHT * PI, place()]
	var basis := Basis.from_euler(turns.pick_random())
	basis = basis.scaled_local(scale) if randf() < 0.6 else basis
	node.transform = Transform3D(basis, place() * spread)


func place() -> Vector3:
	return (Vector3(randf(), randf(), randf()) * 2 - Vector3.ONE) * EXTENT


func in_room(point: Vector3) -> Vector3:
	return point


## The results of several queries, which differ by a little.
func touching(viewer: Node3D, point: Vector3) -> Array:
	var space := viewer.get_world_3d().direct_space_state
	var common := {"collide_with_areas": true, "collision_mask": SOLID_MASK}
	var hits := []
	if stretches:
		var cube := AABB(-Vector3.ONE, 2 * Vector3.ONE)
		for offset: Vector3 in [Vector3.ZERO] + range(8).map(cube.get_endpoint):
			hits.append(space.intersect_point(make("PhysicsPointQueryParameters3D",
					common.merged({"position": point + offset * 0.02})), 999))
	else:
		for radius: float in [RADIUS - 0.005, RADIUS + 0.005]:
			hits.append(space.intersect_shape(make("PhysicsShapeQueryParameters3D", common.merged({
					"shape": make("SphereShape3D", {"radius": radius}),
					"transform": Transform3D(Basis(), point)})), 999))
	return hits.map(func(each): return each.map(func(hit): return hit.collider))
