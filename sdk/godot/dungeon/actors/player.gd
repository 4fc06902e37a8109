extends CharacterBody3D
## An ordinary character controller. Its TriplinePlayer child does all the networking.

const SPEED := 5.0
const ACCELERATION := 40.0
const TURN_SPEED := 14.0


func _physics_process(delta: float) -> void:
	var stick := Input.get_vector(&"left", &"right", &"up", &"down")
	var walk := Vector2(velocity.x, velocity.z).move_toward(stick * SPEED, ACCELERATION * delta)
	velocity = Vector3(walk.x, velocity.y, walk.y) + get_gravity() * delta
	if stick:
		rotation.y = rotate_toward(rotation.y, atan2(-stick.x, -stick.y), TURN_SPEED * delta)
	move_and_slide()
