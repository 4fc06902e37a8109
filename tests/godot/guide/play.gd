extends SceneTree
## Plays the guide's scene as `-- ADDRESS opener [TOKEN]`, or only watches under another name.

const STEPS := 3600 # Only a failing test waits for a minute.

var cellar: Node3D
var body: CharacterBody3D
var client: TriplineClient
var speed := 0.0


func _initialize() -> void:
	cellar = load("res://cellar.tscn").instantiate()
	body = cellar.get_node("Player")
	client = cellar.get_node("Client")
	client.address = OS.get_cmdline_user_args()[0]
	client.player_name = OS.get_cmdline_user_args()[1]
	client.auto_join = OS.get_cmdline_user_args().size() == 2
	root.add_child(cellar)
	await process_frame
	if not client.auto_join:
		client.certificate = load("res://root.crt")
		cellar.log_in(OS.get_cmdline_user_args()[2])
	await until(func(): return cellar.get_node("Others").get_child_count() == 1)
	var other: Node3D = cellar.get_node("Others").get_child(0)
	if client.entity == "opener":
		await open_door()
		await until(func(): return not client.visible.has("bob"))
	else:
		await until(func(): return other.position.z < -5.5 and cellar.get_node("Door").position.y < -1)
		await client.request({op = "ping"})
	quit()


func open_door() -> void:
	var refusals := []
	body.get_node("Network").placed.connect(func(reason, _by): refusals.append(reason))
	body.position.z = -4.0
	await until(func(): return "blocked" in refusals)
	speed = 5.0
	await until(body.is_on_wall)
	await until(func(): return cellar.get_node("Prompt").label.text == "[Hold E]  Open")
	var key := InputEventKey.new()
	key.keycode = KEY_E
	key.pressed = true
	Input.parse_input_event(key)
	await until(func(): return body.position.z < -6.0)
	speed = 0.0


func _physics_process(delta: float) -> bool:
	body.velocity = Vector3(0, body.velocity.y, -speed) + body.get_gravity() * delta
	body.move_and_slide()
	return false


func until(condition: Callable) -> void:
	var waiting_at: Dictionary = get_stack()[1]
	for step in STEPS:
		if condition.call():
			return
		await physics_frame
	push_error("still waiting in line %d, at %s" % [waiting_at.line, body.position])
