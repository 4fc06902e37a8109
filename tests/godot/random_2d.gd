extends "random_tree.gd"

const RADIUS := 0.25
const SPEED := 200.0
const EXTENT := 400.0


func group() -> Node:
	return Node2D.new()


func player() -> Node:
	var made: Node = make("CharacterBody2D", {"position": Vector2(0, -800), "motion_mode": 1})
	var capsule = make("CapsuleShape2D", {"radius": 8, "height": 28})
	add(made, make("CollisionShape2D", {"shape": capsule, "position": Vector2(0, -14)}))
	return made


func collision_object(is_area: bool) -> Node:
	return make("Area2D" if is_area else "StaticBody2D")


func collision_shape(number: int) -> Node:
	if number % 5 == 0:
		var is_hollow := not stretches and randf() < 0.4
		return make("CollisionPolygon2D", {"polygon": star(60), "build_mode": int(is_hollow)})
	return make("CollisionShape2D", {"shape": callv("make", [
		["RectangleShape2D", {"size": Vector2(40 * factor(), 70 * factor())}],
		["CircleShape2D", {"radius": 30 * factor()}],
		["CapsuleShape2D", {"radius": 20 * factor(), "height": 90 * factor()}],
		["ConvexPolygonShape2D", {"points": Geometry2D.convex_hull(star(50)).slice(1)}],
		["SegmentShape2D", {"a": place() / 4, "b": place() / 4}],
		["ConcavePolygonShape2D", {"segments": star(80).slice(1)}],
	][randi() % (4 if stretches else 6)])})


func specials() -> Array:
	var tiles: TileSet = make("TileSet", {"tile_size": Vector2i(32, 32)})
	for layer in 2:
		tiles.add_physics_layer()
		tiles.set_physics_layer_collision_layer(layer, [2, 4][layer])
	var atlas: TileSetAtlasSource = make("TileSetAtlasSource", {
		"texture": make("PlaceholderTexture2D", {"size": Vector2(128, 32)}),
		"texture_region_size": Vector2i(32, 32)})
	tiles.add_source(atlas, 0)
	var square := [Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)]
	var corner := [Vector2(-16, -16), Vector2(16, -16), Vector2(16, -6), Vector2(0, -6),
			Vector2(-16, 12)]
	for i in 4:
		atlas.create_tile(Vector2i(i, 0))
		var tile := atlas.get_tile_data(Vector2i(i, 0), 0)
		tile.add_collision_polygon(int(i == 3))
		tile.set_collision_polygon_points(int(i == 3), 0, corner if i == 0 else square)
	var layer: TileMapLayer = make("TileMapLayer", {"tile_set": tiles})
	for i in 70:
		layer.set_cell(Vector2i(randi_range(-4, 4), randi_range(-4, 4)), 0,
				Vector2i([0, 0, 1, 2, 3].pick_random(), 0), randi() % 8 * atlas.TRANSFORM_FLIP_H)
	return [layer]


func boundary() -> Node:
	var made := StaticBody2D.new()
	var line := {"normal": Vector2(randf() / 4, -1).normalized(), "distance": -EXTENT + 50}
	add(made, make("CollisionShape2D", {"shape": make("WorldBoundaryShape2D", line)}))
	return made


func pose(node: Node2D, spread: float) -> void:
	node.position = place() * spread
	node.rotation = [0.0, PI / 2, randf() * TAU].pick_random()
	if randf() < 0.6:
		node.scale = Vector2.ONE * factor()
		if stretches:
			node.scale = Vector2(factor(), factor() * [1, -1].pick_random())
			node.skew = [0.0, 0.3].pick_random()


func place() -> Vector2:
	return (Vector2(randf(), randf()) * 2 - Vector2.ONE) * EXTENT


func in_room(point: Vector2) -> Vector3:
	return Vector3(point.x, 0, point.y) / 32


## The results of several queries, which differ by a little.
func touching(viewer: Node2D, point: Vector2) -> Array:
	var space := viewer.get_world_2d().direct_space_state
	var common := {"collide_with_areas": true, "collision_mask": SOLID_MASK}
	var hits := []
	if stretches:
		for offset: Vector2 in [Vector2(), Vector2.UP, Vector2.DOWN, Vector2.LEFT, Vector2.RIGHT]:
			hits.append(space.intersect_point(make("PhysicsPointQueryParameters2D",
					common.merged({"position": point + offset * 0.7})), 999))
	else:
		for radius: float in [RADIUS * 32 - 0.1, RADIUS * 32 + 0.1]:
			hits.append(space.intersect_shape(make("PhysicsShapeQueryParameters2D", common.merged({
					"shape": make("CircleShape2D", {"radius": radius}),
					"transform": Transform2D(0, point)})), 999))
	return hits.map(func(each): return each.map(func(hit): return hit.collider))
