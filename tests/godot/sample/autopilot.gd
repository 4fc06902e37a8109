extends SceneTree
## Plays the sample with its own input actions, and records what the room and Godot's areas report.

const STEPS := 3600 # Only a failing test waits for a minute.

var dungeon: Node3D
var client: TriplineClient
var body: CharacterBody3D
var prompt: TriplinePrompt
## Each item is the kind, the trigger and the body's position.
var by_room := []
var by_godot := []
var placed := []
## Whatever else the test is to check.
var seen := {}


func _initialize() -> void:
	var scene: Node3D = load("res://dungeon/dungeon.tscn").instantiate()
	root.add_child(scene)
	dungeon = scene
	client = scene.get_node("TriplineClient")
	body = scene.get_node("Player")
	prompt = scene.get_node("TriplinePrompt")
	client.enter_event.connect(_note_event)
	client.exit_event.connect(_note_event)
	body.get_node("TriplinePlayer").placed.connect(func(reason, by): placed.append([reason, by]))
	for area: Area3D in scene.find_children("*", "Area3D"):
		var trigger := str(scene.get_path_to(area))
		area.body_entered.connect(_note_overlap.bind("enter", trigger))
		area.body_exited.connect(_note_overlap.bind("exit", trigger))
	await until("the start", func(): return not placed.is_empty())
	await play()
	await client.request({op = "ping"})
	print(JSON.stringify(
			{by_room = by_room, by_godot = by_godot, placed = placed, seen = seen}))
	# Godot reports a leak if it quits during a sound.
	var chimes: AudioStreamPlayer = scene.get_node("Hud/Chimes")
	var sound: WeakRef = weakref(chimes.get_stream_playback() if chimes.playing else null)
	await until("silence", func(): return sound.get_ref() == null)
	quit()


func play() -> void:
	pass


func until(what: String, condition: Callable) -> void:
	for step in STEPS:
		if condition.call():
			return
		await physics_frame
	push_error("%s: still waiting at %s after %s" % [what, body.position, placed])
	quit(1)
	await root.tree_exited


## A teleport ends the walk.
func walk(points: Array) -> void:
	var teleports := placed.size()
	for point: Vector2 in points:
		await until("walking to %s" % point, func():
			var way := point - Vector2(body.position.x, body.position.z)
			steer(way.normalized())
			return way.length() < 0.25 or placed.size() > teleports)
	steer(Vector2.ZERO)


func steer(stick: Vector2) -> void:
	var strengths := {left = -stick.x, right = stick.x, up = -stick.y, down = stick.y}
	for action: String in strengths:
		if strengths[action] > 0.0:
			Input.action_press(action, strengths[action])
		else:
			Input.action_release(action)


func key(pressed: bool) -> void:
	var event := InputEventKey.new()
	event.keycode = KEY_E
	event.pressed = pressed
	Input.parse_input_event(event)


func use(target: String, done: Callable) -> void:
	await until("focusing " + target, func(): return client.focused.any(
			func(focus): return focus.target == target))
	key(true)
	await until("using " + target, done)
	key(false)


func at(path: String) -> Vector3:
	return dungeon.get_node(path).global_position


func blade_degrees() -> float:
	var arm: Vector3 = dungeon.get_node("Blade").basis.x
	return fposmod(rad_to_deg(atan2(-arm.z, arm.x)), 180.0)


func _note_event(event: TriplineEvents.Event) -> void:
	if event.fields.object == client.entity:
		by_room.append([event.fields.ev, event.fields.trigger, event.fields.pos])


func _note_overlap(other: Node3D, kind: String, trigger: String) -> void:
	if other == body:
		by_godot.append([kind, trigger, [body.position.x, body.position.y, body.position.z]])
