extends Node3D
## The looks of a player, local or not.

const STRIDES_PER_METRE := 0.9

var _stride := 0.0

@onready var _figure: Node3D = $Figure
@onready var _cloak: StandardMaterial3D = ($Figure/Cloak as MeshInstance3D).material_override
@onready var _label: Label3D = $Name
@onready var _key: Node3D = $Key
@onready var _last_position := global_position


static func color_of(player_name: String) -> Color:
	return Color.from_ok_hsl(player_name.md5_buffer()[1] / 255.0, 0.85, 0.65)


func _physics_process(delta: float) -> void:
	var walked := ((global_position - _last_position) * Vector3(1, 0, 1)).length()
	_last_position = global_position
	_stride += walked * STRIDES_PER_METRE * PI
	var sway := sin(_stride) if walked > 0.001 else 0.0
	_figure.rotation.z = lerpf(_figure.rotation.z, 0.1 * sway, 20.0 * delta)
	_figure.position.y = absf(_figure.rotation.z) * 0.8


func _tripline_changed(object: TriplineObject) -> void:
	_label.text = object.entity
	_cloak.albedo_color = color_of(object.entity)
	_key.visible = "key" in object.tags
