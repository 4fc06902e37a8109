extends StaticBody3D
## Opens once it is used up, whoever did that and whenever this player joined.

var _is_open := false

@onready var _lid: Node3D = $Lid
@onready var _coins: CPUParticles3D = $Coins


func _process(delta: float) -> void:
	_lid.rotation.x = move_toward(_lid.rotation.x, -1.9 if _is_open else 0.0, 6.0 * delta)


func _tripline_changed(state: TriplineState) -> void:
	_is_open = state.used
	_coins.emitting = _is_open
