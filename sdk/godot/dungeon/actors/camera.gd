extends Camera3D
## Follows the player from above.

const OFFSET := Vector3(0.0, 13.0, 8.5)

@export var target: Node3D


func _ready() -> void:
	look_at_from_position(target.global_position + OFFSET, target.global_position)


func _physics_process(delta: float) -> void:
	global_position = global_position.lerp(target.global_position + OFFSET, 6.0 * delta)
