extends RefCounted
## Where an object in view is. That is its last report, unless its pose is derived: computed from
## its motion, or from the pose of its base, which is its carrier or else its parent.

const Clock := preload("clock.gd")
const Fields := preload("../wire/fields.gd")
const Motion := preload("motion.gd")
const Placement := preload("placement.gd")
const Pose := preload("pose.gd")

const MAX_HIERARCHY := 64

var parent := ""
var carrier := ""
var mode := ""
var has_pos := false
## Relative to its base, or null.
var local: Pose

var _space: Space
var _motion: Motion
var _reported := Pose.new()
var _derived: Pose
var _derived_revision := -1
var _is_moved_by_motion := false # as of the last pose that was derived


## What the placements of one view share. They refer to each other until [member all] is cleared.
class Space:
	var clock := Clock.new()
	var up := Vector3.UP
	var all: Dictionary[String, Placement] = {}
	## It changes whenever a derived pose may have.
	var revision := 0

	## A room that has started again counts its ticks afresh, so no report is too old for it.
	func forget_ticks() -> void:
		for placement: Placement in all.values():
			placement._reported.tick = 0.0


func _init(space: Space) -> void:
	_space = space


## A motion pauses while its entity rides.
func has_motion() -> bool:
	return _motion and not mode


func report_tick() -> float:
	return _reported.tick


## In the world, at the clock's tick. A derived pose is computed only when it is asked for.
func shown() -> Pose:
	if not (has_pos and (_motion or local)):
		return _reported
	if _derived_revision == _space.revision:
		return _derived
	_derived_revision = _space.revision
	if _derived and _is_moved_by_motion and not local: # The last pose differs only by the motion.
		_derived.tick = _space.clock.tick
		_motion.apply(_derived, _derived.tick)
	else:
		_derived = pose_at(_space.clock.tick)
	return _derived


## The depth is limited, because reports that overtake each other can make a cycle.
func pose_at(tick: float, depth := 0) -> Pose:
	var base: Placement = _space.all.get(carrier if mode else parent) if local else null
	var follows_base := base and base.has_pos and depth < MAX_HIERARCHY
	var pose := (local if follows_base else _reported).copy()
	pose.scale = _reported.scale
	# A local pose may be the only sign of a parent that the player does not see.
	_is_moved_by_motion = has_motion() and (follows_base or not (local or parent))
	if _is_moved_by_motion:
		_motion.apply(pose, tick)
	if follows_base:
		var below := base.pose_at(tick, depth + 1)
		pose.place_on(below, _space.up)
		pose.tick = maxf(pose.tick, below.tick)
		_is_moved_by_motion = _is_moved_by_motion or base._is_moved_by_motion
	if mode:
		pose.scale = _reported.scale # A carrier scales only positions.
	if _is_moved_by_motion:
		pose.tick = tick
	return pose


func describe(description: Dictionary, tick: float) -> void:
	var keys := Fields.map(description, "motion")
	var even_scale := Vector3.ONE * Fields.number(description, "scale", 1.0)
	parent = Fields.text(description, "parent")
	_reported.scale = Fields.vector(description, "scale", even_scale)
	_motion = Motion.new(keys, _space.up) if keys else null
	if _motion:
		_space.clock.adopt_rate(_motion.tick_rate)
	set_ride(description)
	report(description, tick)


func set_ride(event: Dictionary) -> void:
	_derived = null
	mode = TriplineRide.mode_of(event)
	carrier = Fields.text(event, "carrier") if mode else ""


## Returns false for an old report. Positions are unreliable, so they may trail other events.
func report(event: Dictionary, tick: float) -> bool:
	if tick < _reported.tick:
		return false
	_space.revision += 1
	_derived = null
	has_pos = event.has("pos")
	_reported.read(event, Pose.IN_WORLD, tick, _space.up)
	local = Pose.new() if event.has("local_pos") else null
	if local:
		local.read(event, Pose.LOCAL, tick, _space.up)
	return true
