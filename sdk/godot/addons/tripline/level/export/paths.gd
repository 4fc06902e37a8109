@tool
extends RefCounted
## Makes the world file's [code]motion[/code] from a [TriplineMotion].

const Outline := preload("outline.gd")
const Space := preload("space.gd")

const _REPEATS: PackedStringArray = ["once", "loop", "bounce"]
## How far a curve may turn between two of the points that stand for it.
const _CURVE_DEGREES := 4.0

var _points := PackedVector3Array()
var _waits := []


static func motion_of(item: Outline.Item) -> Dictionary:
	var motion := item.motion
	var route := new()
	if motion.path.is_empty():
		route._add_offsets(item)
	else:
		route._add_curve(motion.get_node(motion.path), motion)
	if not route._points:
		return motion.to_keys()
	var to_parent := item.parent.pose.inverse() if item.parent else Transform3D.IDENTITY
	var keys := {"path": Array(to_parent * route._points).map(Space.vector), "speed": motion.speed}
	if motion.wait:
		keys["wait"] = route._waits as Variant if 0.0 in route._waits else motion.wait
	if route._points.size() > 1:
		keys["repeat"] = _REPEATS[motion.repeat]
	if motion.face:
		keys["face"] = true
	return keys.merged(motion.to_keys())


func _add_offsets(item: Outline.Item) -> void:
	var offsets := item.motion.points + _in_room(item.motion.points_2d)
	var above := Space.moves_with(item.node)
	var axes := Space.of(above).basis if above else Basis.IDENTITY
	if offsets:
		_add(item.pose.origin, item.motion.wait)
	for offset in offsets:
		_add(item.pose.origin + axes * offset, item.motion.wait)
	_open_loop(item.motion)


func _add_curve(line: Node, motion: TriplineMotion) -> void:
	var curve: Resource = line.get("curve")
	var drawn: Variant = range(curve.get("point_count")).map(curve.get("get_point_position"))
	var all: Variant = curve.call("tessellate", 5, _CURVE_DEGREES)
	if line is Path2D:
		drawn = _in_room(drawn)
		all = _in_room(all)
	var placed := Space.of(line)
	var next := 0
	for point: Vector3 in all:
		var is_drawn: bool = next < len(drawn) and point == drawn[next]
		next += int(is_drawn)
		_add(placed * point, motion.wait if is_drawn else 0.0)
	_open_loop(motion)


func _add(point: Vector3, wait: float) -> void:
	if not _points or not point.is_equal_approx(_points[-1]):
		_points.append(point)
		_waits.append(wait)


## A loop returns to its first point by itself, and would wait there twice.
func _open_loop(motion: TriplineMotion) -> void:
	if motion.repeat == TriplineMotion.Repeat.LOOP and _points.size() > 2 \
			and _points[0].is_equal_approx(_points[-1]):
		_points.remove_at(_points.size() - 1)
		_waits.pop_back()


static func _in_room(pixels: PackedVector2Array) -> PackedVector3Array:
	return Array(pixels).map(TriplineAxes.point_from_2d)
