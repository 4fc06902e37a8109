extends SceneTree
## Saves and exports random levels, and prints what Godot's own physics finds in each as JSON.
## The arguments are the generator's script, and the seeds.

const Exporter := preload("res://addons/tripline/level/export/exporter.gd")

const PROBES := 1200
const WALK_STEPS := 1500
const PLAYER_LAYER := 1 << 5


func _initialize() -> void:
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	for word in arguments.slice(1):
		seed(word.to_int())
		# Godot's shape queries cannot handle stretched shapes, and its point queries hollow ones.
		var maker = load(arguments[0]).new(word.to_int() % 2 == 1)
		var path := "res://%s_%s.tscn" % [arguments[0].get_basename().get_file(), word]
		var level: Node = maker.save(maker.level(PLAYER_LAYER), path).instantiate()
		var report := Exporter.new().run_on_scene(level)
		if report.failed:
			report.show_in_terminal()
		root.add_child(level)
		for frame in 3:
			await physics_frame
		make_two_sided(level)
		var found := {"scene": path, "radius": 0.0 if maker.stretches else maker.RADIUS}
		found.probes = probe(maker, level)
		found.poses = poses(level)
		found.walk = [] if maker.stretches else walk(maker, level.get_node("Player"))
		print(JSON.stringify(found))
		level.free()
	quit()


## Otherwise a probe that is mostly inside a CSG shape would not touch it.
func make_two_sided(level: Node) -> void:
	for csg in level.find_children("*", "CSGShape3D"):
		if csg.use_collision:
			var shape := PhysicsServer3D.body_get_shape(csg._get_root_collision_instance(), 0)
			var data: Dictionary = PhysicsServer3D.shape_get_data(shape)
			PhysicsServer3D.shape_set_data(shape, data.merged({"backface_collision": true}, true))


## For each place, the nodes that surely touch it, and those that may.
func probe(maker, level: Node) -> Array:
	var probes := []
	var player := level.get_node("Player")
	for i in PROBES:
		var place = maker.place()
		var counts := {}
		var samples: Array = maker.touching(player, place)
		for nodes: Array in samples:
			var names := {}
			for node: Node in nodes:
				var is_area := node is Area3D or node is Area2D
				if node != player and (not is_area or node.collision_mask & PLAYER_LAYER):
					var role := "trigger" if is_area else "solid"
					names["%s %s" % [role, level.get_path_to(node)]] = true
			for name: String in names:
				counts[name] = counts.get(name, 0) + 1
		var surely := counts.keys().filter(func(name): return counts[name] == samples.size())
		probes.append([listed(maker.in_room(place)), surely, counts.keys()])
	return probes


## What is left of each node's pose without its scale. That must be its entity's pose.
func poses(level: Node) -> Dictionary:
	var found := {}
	var described := Exporter.level_of(level)
	var entities := described.entities()
	for name in entities:
		var node := entities[name]
		var pose := TriplineAxes.pose_of(node, described.is_facing(node))
		pose *= described.scale_of(node).affine_inverse()
		found[name] = [listed(pose.origin), listed(pose.basis.y), listed(pose.basis.z)]
	return found


func walk(maker, player: Node) -> Array:
	var trail := []
	var goal = maker.place()
	for step in WALK_STEPS:
		if step % 50 == 0:
			goal = maker.place()
		player.velocity = player.position.direction_to(goal) * maker.SPEED
		player.move_and_slide()
		trail.append(listed(maker.in_room(player.global_position)))
	return trail


func listed(point: Vector3) -> Array:
	return [point.x, point.y, point.z]
