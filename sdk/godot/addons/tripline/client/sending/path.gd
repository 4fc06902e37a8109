extends RefCounted
## Finds and keeps the last corners of the player's path. A straight walk has none.

const _MAX_CORNERS := 64
# A path that stays this close to a line counts as straight. The server may then stray twice as
# far from the path, which is no more than the gap between a 10 cm body and its core.
const _STRAIGHT_METRES := 0.025

var end: Vector3

var _corners := PackedVector3Array() # The last one starts the current straight run.
var _run_length := 0.0 # to the run's farthest position
# The cone in which the run may go on: the unit vectors within `_spread` of `_axis`.
var _axis := Vector3.ZERO
var _spread := INF


func _init(start: Vector3) -> void:
	end = start
	_corners.append(start)


## Returns true if the path has turned at its previous end.
func extend(to: Vector3) -> bool:
	var has_turned := not _extend_run(to)
	if has_turned:
		if _corners.size() == _MAX_CORNERS:
			_corners.remove_at(0)
		_corners.append(end)
		_run_length = 0.0
		_spread = INF
		_extend_run(to)
	end = to
	return has_turned


## The corners since the path last passed [param point], or none if it never did.
func corners_after(point: Vector3) -> PackedVector3Array:
	var to := end
	for at in range(_corners.size() - 1, -1, -1):
		var nearest := Geometry3D.get_closest_point_to_segment(point, _corners[at], to)
		if nearest.distance_to(point) <= 2.0 * _STRAIGHT_METRES:
			return _corners.slice(at + 1)
		to = _corners[at]
	return PackedVector3Array()


# Returns false if a line from the run's start to `to` would miss one of the run's positions. Each
# position allows a cone of directions, so only the cones' intersection needs to be kept.
func _extend_run(to: Vector3) -> bool:
	var length := _corners[-1].distance_to(to)
	if length < _run_length - _STRAIGHT_METRES:
		return false
	if maxf(length, _run_length) <= _STRAIGHT_METRES:
		return true
	var direction := _corners[-1].direction_to(to)
	var apart := direction.distance_to(_axis)
	if apart > _spread:
		return false
	var spread := _STRAIGHT_METRES / length
	if apart + spread <= _spread:
		_axis = direction
		_spread = spread
	elif apart + _spread > spread:
		_spread = (_spread + spread - apart) / 2.0
		_axis = direction.lerp(_axis, (spread - _spread) / apart)
	_run_length = maxf(_run_length, length)
	return true
