@tool
extends RefCounted
## Finds poses in the room, also for nodes that are not in the tree, and writes them as keys.


## Like [method TriplineAxes.pose_of], with scale.
static func of(node: Node) -> Transform3D:
	var above := moves_with(node)
	return of(above) * local(node) if above else local(node)


static func local(node: Node) -> Transform3D:
	var flat := node as Node2D
	return TriplineAxes.from_2d(flat.transform) if flat else (node as Node3D).transform


## The parent, if the node inherits its transform.
static func moves_with(node: Node) -> Node:
	var parent := node.get_parent()
	var is_alike := parent is Node2D if node is Node2D else parent is Node3D
	return parent if is_alike and not node.get("top_level") else null


## Removes scale, shear and mirroring, and keeps the up axis.
static func rigid(pose: Transform3D) -> Transform3D:
	var y := pose.basis.y.normalized()
	var x := y.cross(pose.basis.z).normalized()
	return Transform3D(x, y, x.cross(y), pose.origin)


static func is_usable(pose: Transform3D) -> bool:
	return pose.is_finite() and absf(pose.basis.determinant()) > 1e-18


## Adds [param position_key] and [code]yaw[/code] or [code]rot[/code], where they are not zero.
static func put_pose(keys: Dictionary, pose: Transform3D, position_key: String) -> void:
	var position := vector(pose.origin)
	if position != [0.0, 0.0, 0.0]:
		keys[position_key] = position
	if pose.basis.y.is_equal_approx(Vector3.UP):
		var yaw := length(TriplineAxes.yaw_of(pose))
		if yaw:
			keys["yaw"] = 180.0 if yaw == -180.0 else yaw
		return
	var turn := pose.basis.get_rotation_quaternion()
	keys["rot"] = [_rounded(turn.x, 1e7), _rounded(turn.y, 1e7), _rounded(turn.z, 1e7),
			_rounded(turn.w, 1e7)]


## Rounds to 0.1 mm, which hides the noise of Godot's 32-bit numbers.
static func length(metres: float) -> float:
	return _rounded(metres, 1e4)


static func vector(point: Vector3) -> Array:
	return [length(point.x), length(point.y), length(point.z)]


static func _rounded(value: float, steps: float) -> float:
	return roundf(value * steps) / steps + 0.0 # The sum turns -0 into 0.
