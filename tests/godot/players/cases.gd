extends SceneTree
## Runs each test_ function in a room of its own. The arguments are a scene and a server's address.

const STEPS := 1800 # Only a failing test waits for half a minute.
const START := Vector3(1, 0, 2)

var client: TriplineClient
var backend: TriplineClient
var yard: Node
var body: Node
var player: TriplinePlayer
var spawner: TriplineSpawner
var placed: Array

var _test: String
var _stage: Node


func _initialize() -> void:
	await process_frame
	for method in get_method_list():
		if method.name.begins_with("test_"):
			_test = method.name
			await _set_up()
			await call(_test)
			_stage.free()
			print(_test)
	quit()


func test_the_body_starts_at_the_marker_and_faces_as_it_does() -> void:
	check(TriplineAxes.pose_of(body).is_equal_approx(TriplineAxes.pose_of(node("Start"))), "pose")


func test_a_wall_puts_the_body_back_without_turning_it() -> void:
	body.velocity = body.position
	TriplineAxes.place(body, TriplineAxes.upright(Vector3(3.8, 0, 2), 77), true)
	await until(func(): return placed.size() == 2)
	check(placed[1] == ["blocked", "Wall"], placed)
	check(near(at(body), START) and body.velocity.length() == 0.0, at(body))
	check(absf(TriplineAxes.yaw_of(TriplineAxes.pose_of(body, true)) - 77) < 0.01, "yaw")
	put(START + Vector3.LEFT)
	await until(func(): return near(client.visible.ann.pos, START + Vector3.LEFT))


func test_a_friend_looks_like_the_player_and_goes_when_it_leaves() -> void:
	body.scale *= 1.5
	spawner.container = yard
	var friend := await join_friend()
	var copy := spawner.node_of("bob")
	check(copy.get_parent() == yard, copy.get_path())
	var parts := copy.find_children("*", "", true, false).map(func(part): return str(part.name))
	check("Looks" in parts and "Camera" not in parts, parts)
	check(spawner.node_of("ann") == null and near(at(copy), START), at(copy))
	check(TriplineAxes.pose_of(copy).is_equal_approx(TriplineAxes.pose_of(body)), "facing")
	friend.leave()
	var gone: WeakRef = weakref(copy)
	await until(func(): return gone.get_ref() == null)


func test_a_mirrored_body_and_the_copies_of_it_stay_upright() -> void:
	var upright := TriplineAxes.pose_of(body, true)
	body.scale.x = -1
	var mirrored := TriplineAxes.pose_of(body)
	put(START + Vector3.LEFT)
	await until(func(): return near(client.visible.ann.pos, START + Vector3.LEFT))
	check(client.visible.ann.transform.basis.is_equal_approx(upright.basis), client.visible.ann.yaw)
	await command("teleport", {entity = "ann", pos = START, yaw = TriplineAxes.yaw_of(upright)})
	await until(func(): return placed.size() == 2)
	check(TriplineAxes.pose_of(body).is_equal_approx(mirrored), body.transform)
	await join_friend()
	check(TriplineAxes.pose_of(spawner.node_of("bob"), true).is_equal_approx(upright), "the copy")


func test_a_friend_at_rest_appears_with_a_player_that_is_added_later() -> void:
	await join_friend()
	yard.free()
	yard = load(OS.get_cmdline_user_args()[0]).instantiate()
	body = node("Player")
	body.owner = null
	yard.remove_child(body)
	_stage.add_child(yard)
	var from := client.tick
	await until(func(): return client.tick > from + 15.0) # The first reports have come by then.
	body.add_child(ColorRect.new())
	yard.add_child(body)
	await until(func(): return node("TriplineSpawner").node_of("bob"))
	var controls: Array = node("TriplineSpawner").find_children("*", "Control", true, false)
	check(controls.size() == int(body is Node2D), "in 3D, a control is the player's own")


func test_a_scene_that_is_loaded_before_the_snapshot_starts_at_the_marker() -> void:
	yard.free()
	client.free()
	client = add_client("eve")
	_stage.move_child(client, 0)
	await client.teleported_event
	check(client.visible.is_empty(), "the snapshot has come")
	load_yard()
	check(near(at(body), START), at(body))
	await process_frame # The client cannot be freed in its own signal.


func test_a_friend_moves_between_reports_but_not_through_a_teleport() -> void:
	var friend := await join_friend()
	spawner.report_rate = 5
	spawner.delay = 0.6
	await until(func(): return client.tick > 0.0)
	var reported := {}
	var shown := []
	client.moved_event.connect(func(event): reported[snappedf(event.pos.z, 0.001)] = true)
	for step in 90:
		friend.move(START + Vector3.FORWARD * 0.05 * (step + 1))
		await physics_frame
		shown.append(at(spawner.node_of("bob")).z)
	await until(func(): return near(at(spawner.node_of("bob")), Vector3(1, 0, -2.5)))
	var between := shown.filter(func(z): return not reported.has(snappedf(z, 0.001)))
	check(between.size() > reported.size(), [shown, reported])
	for i in range(1, shown.size()):
		check(shown[i] <= shown[i - 1] + 0.0001, shown)
	backend.send({op = "teleport", entity = "bob", pos = [1, 0, -20]})
	await until(func(): return at(spawner.node_of("bob")).z < -2.6)
	check(near(at(spawner.node_of("bob")), Vector3(1, 0, -20)), at(spawner.node_of("bob")))


func test_a_prefab_gets_its_scene_and_hears_of_its_vars() -> void:
	var crate: Node = Node2D.new() as Node if body is Node2D else Node3D.new()
	crate.set_script(load("res://players/crate.gd"))
	spawner.scenes.crate = PackedScene.new()
	spawner.scenes.crate.pack(crate)
	crate.free()
	await command("spawn", {name = "box/1", prefab = "crate", pos = [0, 0, -4], yaw = 40,
			vars = {color = "red"}})
	await command("set", {"entity": "box/1", "var": "color", "value": "blue"})
	await until(func(): return spawner.node_of("box/1") and spawner.node_of("box/1").colors.size() > 1)
	check(spawner.node_of("box/1").colors == ["red", "blue"], "colors")
	var expected := TriplineAxes.upright(Vector3(0, 0, -4), 40)
	check(TriplineAxes.pose_of(spawner.node_of("box/1")).is_equal_approx(expected), "pose")


func test_a_disabled_solid_and_its_children_stop_colliding() -> void:
	await command("disable", {entity = "Gate/Latch"})
	await command("disable", {entity = "Gate"})
	await until(func(): return not node("Gate").visible)
	check(node("Gate").collision_layer == 0, "the gate's layer")
	await command("enable", {entity = "Gate"})
	await until(func(): return node("Gate").visible)
	check(node("Gate").collision_layer == 5 and node("Gate/Latch").collision_layer == 0, "layers")
	await command("enable", {entity = "Gate/Latch"})
	await until(func(): return node("Gate/Latch").collision_layer == 1)
	check(not node("Secret").visible, "what only backends see")


func test_a_scene_that_is_loaded_later_catches_up() -> void:
	await join_friend()
	var old_yard := yard
	_stage.remove_child(old_yard)
	await command("despawn", {entity = "Wall"})
	await command("despawn", {entity = "Raft"})
	await command("disable", {entity = "Gate"})
	await command("teleport", {entity = "Cart", pos = [5, 0, -5]})
	await command("teleport", {entity = "ann", pos = [0, 0, -3]})
	await command("set", {"entity": "$world", "var": "round", "value": 2})
	await until(func(): return client.state_of("$world").vars.get("round") == 2)
	load_yard()
	await until(func(): return spawner.node_of("bob") and near(at(node("Cart")), Vector3(5, 0, -5)))
	check(not ["Wall", "Raft", "Gate"].any(func(path): return node(path).visible), "still there")
	check(near(at(body), Vector3(0, 0, -3)), at(body))
	check(node("Cart").scale.is_equal_approx(body.scale * 2), node("Cart").scale)
	old_yard.free()


func test_a_body_that_was_out_of_the_tree_does_not_undo_a_teleport() -> void:
	yard.remove_child(body)
	await command("teleport", {entity = "ann", pos = [0, 0, -3]})
	await until(func(): return near(client.visible.ann.pos, Vector3(0, 0, -3)))
	yard.add_child(body)
	await until(func(): return near(at(body), Vector3(0, 0, -3)))


func test_a_late_scene_keeps_its_own_start_if_the_room_has_none() -> void:
	yard.free()
	await command("disable", {entity = "Start"})
	client.leave()
	await until(func(): return client.state == client.State.CLOSED)
	client.join()
	await until(func(): return client.visible.has("ann"))
	load_yard()
	await until(func(): return client.visible.ann.has_pos)
	check(near(client.visible.ann.pos, Vector3(9, 0, 9)), client.visible.ann.pos)


func test_what_changed_during_an_absence_is_shown_on_return() -> void:
	await command("disable", {entity = "Gate"})
	await until(func(): return not node("Gate").visible)
	client.leave()
	await until(func(): return client.state == client.State.CLOSED)
	await command("enable", {entity = "Gate"})
	await command("despawn", {entity = "Wall"})
	client.join()
	await until(func(): return node("Gate").visible and not node("Wall").visible)


func test_riders_keep_their_place_on_a_carrier() -> void:
	await join_friend()
	var deck := Vector3(1, 0, 0.5)
	await command("attach", {entity = "bob", to = "Raft", pos = [-1, 0, 0]})
	await command("attach", {entity = "ann", to = "Raft", pos = [1, 0, 0], mode = "walk"})
	await until(func(): return client.ride.mode == "walk")
	check(near(on("Raft", body), Vector3(1, 0, 0)), on("Raft", body))
	var keep_up := func(): put(TriplineAxes.pose_of(node("Raft")) * deck)
	physics_frame.connect(keep_up)
	await until(func(): return near(client.visible.ann.local_pos, deck))
	await until(func(): return near(on("Raft", spawner.node_of("bob")), Vector3.LEFT))
	var from := at(node("Raft"))
	await until(func():
		check(near(on("Raft", spawner.node_of("bob")), Vector3.LEFT), "the friend trails")
		return at(node("Raft")).distance_to(from) > 1.5)
	physics_frame.disconnect(keep_up)
	check(placed.size() == 1, placed)


func test_a_platform_never_goes_back_while_the_clock_stands_still() -> void:
	client.delay = 10.0 # The room is not yet that old.
	await physics_frame
	await physics_frame
	for step in 40:
		var before := at(node("Raft")).z
		await physics_frame
		check(at(node("Raft")).z >= before, [before, at(node("Raft"))])


func test_a_moving_solid_is_shown_where_the_room_has_it_when_a_move_arrives() -> void:
	spawner.delay = 0.2 # At 3 m/s, that is 0.6 m.
	var is_level := false
	for attempt in STEPS:
		await physics_frame
		var shown := at(node("Ferry")).z
		var judged: float = (await client.request({op = "ping"})).tick * 3.0 / client.tick_rate
		is_level = judged > 2.0 and absf(judged - shown) < 0.15
		if is_level or judged > 90.0:
			break
	check(is_level, at(node("Ferry")))
	await process_frame


func test_a_press_on_what_is_shown_ahead_is_judged_where_it_is_shown() -> void:
	spawner.delay = 0.2
	await until(func(): return client.visible.Raft.lead > 5.0)
	var judged: Transform3D = client.pose_at("Raft", client.seen_tick_of("Raft"))
	var drawn: Transform3D = client.pose_at("Raft", client.tick)
	check(absf(judged.origin.z - drawn.origin.z - client.visible.Raft.lead / 10) < 0.01, judged)
	check(at(node("Raft")).z > drawn.origin.z, [at(node("Raft")), drawn])


func test_a_seat_holds_the_body_and_lets_it_turn() -> void:
	await command("attach", {entity = "ann", to = "Cart", pos = [1, 0, 0]})
	await command("move", {entity = "Cart", pos = [-10, 0, -11], yaw = 90})
	await until(func(): return near(at(body), Vector3(-10, 0, -12)))
	TriplineAxes.place(body, TriplineAxes.upright(Vector3.ZERO, 120), true)
	await until(func(): return absf(client.visible.ann.local_yaw - 30) < 0.01)
	check(near(at(body), Vector3(-10, 0, -12)), at(body))


func test_a_driver_sends_the_pose_of_its_vehicle() -> void:
	await command("attach", {entity = "ann", to = "Cart", pos = [1, 0, 0], mode = "drive"})
	await until(func(): return player.vehicle == node("Cart"))
	TriplineAxes.place(node("Cart"), TriplineAxes.pose_of(node("Cart")).translated(Vector3.LEFT))
	await until(func(): return near(client.visible.Cart.pos, Vector3(-11, 0, -10)))
	check(near(at(body), Vector3(-10, 0, -10)), at(body))
	spawner.delay = 1.0 # Then the older reports are still to be shown when the ride ends.
	await command("teleport", {entity = "Cart", pos = [-20, 0, 0]})
	await until(func(): return near(at(body), Vector3(-19, 0, 0)))
	await until(func(): return near(client.visible.Cart.pos, Vector3(-20, 0, 0)))
	await physics_frame
	await command("detach", {entity = "ann"})
	await until(func(): return player.vehicle == null)
	for step in 10:
		await physics_frame
		check(near(at(node("Cart")), Vector3(-20, 0, 0)), at(node("Cart")))


func _set_up() -> void:
	_stage = Node.new()
	root.add_child(_stage)
	client = add_client("ann")
	load_yard()
	backend = add_client("", "backend")
	await until(func(): return placed and "ann" in client.visible)
	await until(func(): return backend.state == backend.State.JOINED)


func add_client(name: String, role := "player") -> TriplineClient:
	var added := TriplineClient.new()
	added.address = OS.get_cmdline_user_args()[1]
	added.room = _test.md5_text()
	added.player_name = name
	added.role = role
	_stage.add_child(added)
	added.join()
	return added


func load_yard() -> void:
	yard = load(OS.get_cmdline_user_args()[0]).instantiate()
	body = node("Player")
	player = node("Player/TriplinePlayer")
	spawner = node("TriplineSpawner")
	placed = []
	player.placed.connect(func(reason, by): placed.append([reason, by]))
	_stage.add_child(yard)


func join_friend() -> TriplineClient:
	var friend := add_client("bob")
	await until(func(): return spawner.node_of("bob") and friend.visible.has("bob"))
	return friend


func command(op: String, fields: Dictionary) -> void:
	var reply := await backend.request(fields.merged({op = op}))
	check(reply.fields.ev == "ok", reply.fields)


func node(path: String) -> Node:
	return yard.get_node(path)


func at(shown: Node) -> Vector3:
	return TriplineAxes.pose_of(shown).origin


func on(carrier: String, shown: Node) -> Vector3:
	return TriplineAxes.pose_of(node(carrier)).affine_inverse() * at(shown)


func put(pos: Vector3) -> void:
	TriplineAxes.place(body, Transform3D(TriplineAxes.pose_of(body).basis, pos))


func near(a: Vector3, b: Vector3) -> bool:
	return a.distance_to(b) < 0.002


func check(holds: bool, detail: Variant) -> void:
	if not holds:
		push_error("%s: %s" % [_test, detail])


func until(condition: Callable) -> void:
	var waiting_at: Dictionary = get_stack()[1]
	for step in STEPS:
		if condition.call():
			return
		await physics_frame
	check(false, "still waiting in line %d" % waiting_at.line)
