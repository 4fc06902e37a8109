extends Node3D
## The looks of the key, which turns in the air.

var _seconds := 0.0

@onready var _height := position.y


func _process(delta: float) -> void:
	_seconds += delta
	rotation.y = _seconds * 2.0
	position.y = _height + 0.06 * sin(_seconds * 3.0)
