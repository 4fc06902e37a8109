extends RefCounted
## Computes an entity's pose at any tick, from the [code]motion[/code] in its description.

const Fields := preload("../wire/fields.gd")
const Pose := preload("pose.gd")

const _TURN_SECONDS := 0.25
const _LEAST_SIDEWAYS_METRES := 0.001
const _WIDEST_TURN := 180.01

var tick_rate: float

var _up: Vector3
var _rot: Quaternion
var _faces_its_way: bool
var _departs: float
var _spin: float
var _spin_tick: float
var _scale_from: Vector3
var _scale_to: Vector3
var _scale_start: float
var _scale_ticks: float
# The way to the first point and, if the path repeats, two laps. A leg's turn depends on the legs
# before it, so only the second lap is like all later ones. Times are in ticks after `_departs`.
var _legs: Array[Leg] = []
var _starts := PackedFloat64Array()
var _end := 0.0
var _lap_ticks := 0.0


class Leg:
	var from: Vector3
	var to: Vector3
	var ticks: float
	var yaw: float
	var turn: float


func _init(keys: Dictionary, up: Vector3) -> void:
	tick_rate = Fields.number(keys, "tick_rate", 1.0)
	_up = up
	_rot = Fields.rotation(keys, "rot")
	_faces_its_way = keys.has("yaw")
	_departs = Fields.number(keys, "departs")
	_spin = Fields.number(keys, "spin")
	_spin_tick = Fields.number(keys, "spin_tick")
	_scale_from = Fields.vector(keys, "scale_from")
	_scale_to = Fields.vector(keys, "scale_to")
	_scale_start = Fields.number(keys, "scale_start")
	_scale_ticks = Fields.number(keys, "scale_end") - _scale_start
	if Fields.number(keys, "speed") > 0.0:
		_schedule(keys)


## Sets those parts of a pose, relative to any parent, that the motion decides.
func apply(pose: Pose, tick: float) -> void:
	if _legs:
		_follow_path(pose, tick - _departs)
	if _spin:
		pose.turn_to(_spin * (tick - _spin_tick) / tick_rate, _up)
		pose.rotate_to(_rot * pose.rot, _up)
	if _scale_to:
		var time := tick - _scale_start
		pose.scale = _scale_to
		if time < _scale_ticks:
			pose.scale = _scale_from.lerp(_scale_to, maxf(time / _scale_ticks, 0.0))


func _schedule(keys: Dictionary) -> void:
	var path := Fields.list(keys, "path")
	var waits := Fields.list(keys, "wait")
	var repeat := Fields.text(keys, "repeat") if path.size() > 1 else "once"
	var legs_in_lap := 2 * (path.size() - 1) if repeat == "bounce" else path.size()
	var at := Fields.integer(keys, "next")
	var step := -1 if Fields.flag(keys, "backward") else 1
	var from: Variant = keys.get("pos")
	var yaw := Fields.number(keys, "yaw")
	var speed := Fields.number(keys, "speed")
	while at >= 0 and at < path.size():
		if _legs.size() > 2 * legs_in_lap:
			_lap_ticks = _end - _starts[legs_in_lap + 1]
			return
		var leg := _leg_between(from, path[at], yaw, speed)
		var wait: float = waits[at] if at < waits.size() and Fields.is_number(waits[at]) else 0.0
		_legs.append(leg)
		_starts.append(_end)
		_end += leg.ticks + wait * tick_rate
		from = path[at]
		yaw += leg.turn
		if repeat == "bounce" and (at + step < 0 or at + step == path.size()):
			step = -step
		at = posmod(at + step, path.size()) if repeat == "loop" else at + step


# A leg's time has 64 bits. With the 32 of a Vector3, the entity would drift with every lap.
func _leg_between(from: Variant, to: Variant, yaw: float, speed: float) -> Leg:
	var leg := Leg.new()
	leg.from = Fields.as_vector(from, Vector3.INF)
	leg.to = Fields.as_vector(to, Vector3.INF)
	if not (leg.from + leg.to).is_finite():
		return Leg.new()
	var way := PackedFloat64Array([to[0] - from[0], to[1] - from[1], to[2] - from[2]])
	var direction := Vector3(way[0], way[1], way[2])
	var heading := Pose.heading_of(direction, _up, _LEAST_SIDEWAYS_METRES, yaw)
	leg.ticks = sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]) / speed * tick_rate
	leg.yaw = yaw
	leg.turn = heading - yaw - 360.0 * ceilf((heading - yaw - _WIDEST_TURN) / 360.0)
	return leg


func _follow_path(pose: Pose, ticks: float) -> void:
	var time := ticks
	if ticks > _end and _lap_ticks > 0.0:
		time = _end - _lap_ticks + fmod(ticks - _end, _lap_ticks)
	var index := maxi(_starts.bsearch(time, false) - 1, 0)
	var leg := _legs[index]
	time -= _starts[index]
	pose.pos = leg.to if time >= leg.ticks else leg.from.lerp(leg.to, maxf(time / leg.ticks, 0.0))
	if _faces_its_way and ticks <= 0.0:
		pose.rotate_to(_rot, _up)
	elif _faces_its_way:
		var turn_ticks := minf(_TURN_SECONDS * tick_rate, leg.ticks)
		var turned := leg.turn if time >= turn_ticks else leg.turn * time / turn_ticks
		pose.turn_to(wrapf(leg.yaw + turned, -180.0, 180.0), _up)
