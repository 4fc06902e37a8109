extends RefCounted
## The recent position reports of one object, and its pose between them.

## Reports that are further apart than this many metres are a teleport, which is not smoothed.
const JUMP := 3.0
## The longest delay at the highest rate of reports.
const MAX_REPORTS := 2400


class Report:
	var tick: float
	## The carrier or parent that [member pose] is relative to, if any.
	var base: String
	var pose: Transform3D


var _reports: Array[Report] = []


## [param shown_tick] is the tick that is being drawn.
func add(tick: float, base: String, pose: Transform3D, shown_tick: float) -> void:
	if not _reports.is_empty():
		# An object at rest is not reported, so it sets off now and not at its last report.
		_reports[-1].tick = maxf(_reports[-1].tick, shown_tick)
	while not _reports.is_empty() and _reports[-1].tick >= tick:
		_reports.pop_back()
	var report := Report.new()
	report.tick = tick
	report.base = base
	report.pose = pose
	_reports.append(report)
	if _reports.size() > MAX_REPORTS:
		_reports.pop_front()


## Whether the pose will stay as it is until the next report.
func is_settled() -> bool:
	return _reports.size() == 1 and _reports[0].base.is_empty()


## The pose in the world, given a function that returns a base's. Earlier reports are dropped.
func advance_to(tick: float, pose_of: Callable) -> Transform3D:
	while _reports.size() > 1 and _reports[1].tick <= tick:
		_reports.pop_front()
	var from := _in_world(_reports[0], pose_of)
	if _reports.size() == 1 or tick <= _reports[0].tick:
		return from
	var to := _in_world(_reports[1], pose_of)
	if from.origin.distance_to(to.origin) > JUMP:
		return from
	return from.interpolate_with(to, inverse_lerp(_reports[0].tick, _reports[1].tick, tick))


static func _in_world(report: Report, pose_of: Callable) -> Transform3D:
	if report.base.is_empty():
		return report.pose
	var base: Transform3D = pose_of.call(report.base)
	return base * report.pose
