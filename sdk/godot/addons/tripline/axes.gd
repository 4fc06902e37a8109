@tool
class_name TriplineAxes
extends RefCounted
## Converts between the poses of nodes and those of the room, in 3D and in 2D.
##
## A 3D scene has the room's axes. A 2D scene lies flat, so its pixel (x, y) is at
## [code][x, 0, y][/code] divided by the project setting [code]tripline/pixels_per_metre[/code].
## [br][br]
## An entity faces +Z, but a character faces -Z in 3D and +X in 2D. So a node that faces somewhere,
## such as a player, a spawn point or a guard, is converted with [code]facing[/code] set. If
## such a node is mirrored in 2D, it keeps its up side, and faces as it would without the mirroring.

const PIXELS_SETTING := "tripline/pixels_per_metre"
const DEFAULT_PIXELS := 32.0

const _FACING_3D := Basis(Vector3.LEFT, Vector3.UP, Vector3.FORWARD)
const _FACING_2D := Basis(Vector3.FORWARD, Vector3.UP, Vector3.RIGHT)
const _FACING_2D_MIRRORED := Basis(Vector3.FORWARD, Vector3.UP, Vector3.LEFT)


static func pixels_per_metre() -> float:
	return ProjectSettings.get_setting(PIXELS_SETTING, DEFAULT_PIXELS)


static func point_from_2d(pixel: Vector2) -> Vector3:
	return Vector3(pixel.x, 0.0, pixel.y) / pixels_per_metre()


static func point_to_2d(point: Vector3) -> Vector2:
	return Vector2(point.x, point.z) * pixels_per_metre()


static func from_2d(flat: Transform2D) -> Transform3D:
	var x := Vector3(flat.x.x, 0.0, flat.x.y)
	var z := Vector3(flat.y.x, 0.0, flat.y.y)
	return Transform3D(x, Vector3.UP, z, point_from_2d(flat.origin))


## The turn from the axes of a node that faces somewhere, and is at [param pose], to its entity's.
static func facing_turn(node: Node, pose: Transform3D) -> Transform3D:
	if node is not Node2D:
		return Transform3D(_FACING_3D)
	# The room cannot mirror, and half a turn would put the head of a character in the floor.
	return Transform3D(_FACING_2D_MIRRORED if pose.basis.determinant() < 0.0 else _FACING_2D)


## The pose in the room of a [Node3D] or a [Node2D] that is in the tree.
static func pose_of(node: Node, facing := false) -> Transform3D:
	var flat := node as Node2D
	var pose := from_2d(flat.global_transform) if flat else (node as Node3D).global_transform
	return pose * facing_turn(node, pose) if facing else pose


## The reverse of [method pose_of].
static func place(node: Node, pose: Transform3D, facing := false) -> void:
	if facing:
		pose *= facing_turn(node, pose_of(node)).inverse()
	var flat := node as Node2D
	if flat:
		var x := Vector2(pose.basis.x.x, pose.basis.x.z)
		var y := Vector2(pose.basis.z.x, pose.basis.z.z)
		flat.global_transform = Transform2D(x, y, point_to_2d(pose.origin))
	else:
		(node as Node3D).global_transform = pose


## In degrees, as the room counts them.
static func yaw_of(pose: Transform3D) -> float:
	return rad_to_deg(atan2(pose.basis.z.x, pose.basis.z.z))


static func upright(pos: Vector3, yaw: float) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, deg_to_rad(yaw)), pos)
