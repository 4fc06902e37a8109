extends CharacterBody2D
## Jumps about between two walls, and mirrors itself at each. It ends the game at the third turn.

var way := 1.0
var turns := 0


func _ready() -> void:
	$Player.placed.connect(func(reason, by):
		print("placed: ", reason, " ", by)
		get_tree().quit())
	Network.enter_event.connect(func(event): print(event.object, " entered ", event.trigger))


func _physics_process(delta: float) -> void:
	velocity = Vector2(300 * way, -150.0 if is_on_floor() else velocity.y) + get_gravity() * delta
	move_and_slide()
	if not is_on_wall():
		return
	way = -way
	scale.x = -1
	turns += 1
	if turns == 3:
		set_physics_process(false)
		await Network.request({op = "ping"})
		get_tree().quit()
