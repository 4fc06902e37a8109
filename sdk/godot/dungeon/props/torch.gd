extends OmniLight3D
## Flickers.

var _phase := randf() * TAU

@onready var _energy := light_energy


func _process(delta: float) -> void:
	_phase += delta
	light_energy = _energy * (1.0 + 0.08 * sin(_phase * 9.0) + 0.05 * sin(_phase * 23.0))
