extends RefCounted
## What the generators of 3D and 2D levels share: a random tree of nodes, with instanced scenes.

const SOLID_MASK := 0b011

## Whether transforms may stretch and shear. Shapes are then not hollow.
var stretches: bool

var _count := 0


func _init(may_stretch: bool) -> void:
	stretches = may_stretch


func level(player_layer: int) -> Node:
	var top: Node = call("group")
	var player: Node = add(top, call("player"))
	player.name = "Player"
	player.collision_layer = player_layer
	player.collision_mask = SOLID_MASK
	add(player, TriplinePlayer.new())
	add(top, TriplineLevel.new())
	add(top, TriplineClient.new()).auto_join = false
	var part: Node = call("group")
	for i in 2:
		call("pose", add(part, body(player_layer)), 0.1)
	var part_scene := save(part, "res://part_%d.tscn" % randi())

	var parents := [top, top, top, top]
	var nodes := [call("group"), call("group"), part_scene.instantiate(), part_scene.instantiate()]
	for i in 26:
		nodes.append(body(player_layer))
	for node: Node in nodes + call("specials"):
		var parent: Node = top if randf() < 0.6 else parents.pick_random()
		call("pose", add(parent, node), 1.0 if parent == top else 0.25)
		if parent == top and node.get_class().left(4) in ["Node", "Area"]:
			parents.append(node)
		elif randf() < 0.1:
			node.top_level = true
	add(top, call("boundary"))
	return top


func body(player_layer: int) -> Node:
	var is_area := randf() < 0.4
	var made: Node = call("collision_object", is_area)
	made.collision_layer = 1 if is_area else [1, 1, 2, 4, 6].pick_random()
	made.collision_mask = [player_layer, player_layer | 8, player_layer, 8].pick_random()
	for i in randi_range(1, 3):
		var shape: Node = add(made, call("collision_shape", _count))
		shape.disabled = randf() < 0.15
		if randf() < 0.7:
			call("pose", shape, 0.1)
	return made


func add(parent: Node, node: Node) -> Node:
	_count += 1
	node.name = "%s%d" % [node.get_class().left(4), _count]
	parent.add_child(node)
	return node


## Frees the tree.
func save(top: Node, path: String) -> PackedScene:
	for node in top.find_children("*", "", true, false):
		if not node.owner:
			node.owner = top
	var scene := PackedScene.new()
	scene.pack(top)
	top.free()
	ResourceSaver.save(scene, path)
	return load(path)


func make(kind: String, properties := {}) -> Variant:
	var made: Object = ClassDB.instantiate(kind)
	for key: String in properties:
		made.set(key, properties[key])
	return made


## A concave polygon.
func star(size: float) -> PackedVector2Array:
	var corners := PackedVector2Array()
	for i in 9:
		corners.append(Vector2.from_angle(TAU * i / 9) * randf_range(0.3, 1) * size)
	return corners


func factor() -> float:
	return randf_range(0.7, 1.4)
