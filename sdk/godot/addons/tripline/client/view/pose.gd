extends RefCounted
## A place, a rotation and a scale, and the tick that they are from.

const Fields := preload("../wire/fields.gd")
const Pose := preload("pose.gd")

## The fields of an event that [method read] takes.
const IN_WORLD: Array[String] = ["pos", "yaw", "rot"]
const LOCAL: Array[String] = ["local_pos", "local_yaw", "local_rot"]

var pos := Vector3.ZERO
var rot := Quaternion.IDENTITY
var scale := Vector3.ONE
## Degrees.
var yaw := 0.0
var tick := 0.0


## The yaw that faces this way, or [param otherwise] if it goes less than [param least] sideways.
static func heading_of(way: Vector3, up: Vector3, least: float, otherwise: float) -> float:
	var flat := Vector2(way.z, way.x) if up == Vector3.UP else Vector2(way.x, way.y)
	return otherwise if flat.length() < least else rad_to_deg(atan2(flat.y, flat.x))


func read(event: Dictionary, keys: Array[String], event_tick: float, up: Vector3) -> void:
	tick = event_tick
	pos = Fields.as_vector(event.get(keys[0]))
	turn_to(Fields.number(event, keys[1]), up)
	if event.has(keys[2]):
		rot = Fields.rotation(event, keys[2])


func forward(up: Vector3) -> Vector3:
	return rot * (Vector3.BACK if up == Vector3.UP else Vector3.RIGHT)


func turn_to(degrees: float, up: Vector3) -> void:
	yaw = degrees
	rot = Quaternion(up, deg_to_rad(fmod(degrees, 360.0)))


func rotate_to(rotation: Quaternion, up: Vector3) -> void:
	rot = rotation
	yaw = heading_of(forward(up), up, 1e-6, 0.0)


func copy() -> Pose:
	var other := Pose.new()
	other.pos = pos
	other.rot = rot
	other.scale = scale
	other.yaw = yaw
	other.tick = tick
	return other


## Turns a pose that is relative to [param base] into one in the world.
func place_on(base: Pose, up: Vector3) -> void:
	if base.scale != Vector3.ONE:
		# The server refuses a shear, so each axis of a rotated child is stretched by one factor.
		var axes := Basis(rot)
		for axis in 3:
			scale[axis] *= base.scale[axes[axis].abs().max_axis_index()]
	pos = base.pos + base.rot * (pos * base.scale)
	rotate_to((base.rot * rot).normalized(), up)


func to_transform() -> Transform3D:
	return Transform3D(Basis(rot).scaled_local(scale), pos)
