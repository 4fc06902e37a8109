extends StaticBody3D
## Sinks into the floor while the room has it disabled. TriplineSync switches its collisions.

var _is_open := false

@onready var _bars: Node3D = $Bars


func _process(delta: float) -> void:
	_bars.position.y = move_toward(_bars.position.y, -2.5 if _is_open else 0.0, 7.0 * delta)


func _tripline_changed(state: TriplineState) -> void:
	_is_open = not state.enabled
