extends RefCounted
## Chooses the [code]seen_tick[/code] of a press or an action.
##
## The view shows a motion at the clock's tick, but anything else as last reported. So the tick is
## that of the object which the player aims at.

const Placement := preload("placement.gd")
const View := preload("view.gd")

const _AT_REST_SECONDS := 1.0 # without a report


## The server rewinds the player's carrier too, so a target at rest leaves the choice to that.
static func of(view: View, target: String, carrier: String) -> float:
	for name: String in [target, carrier]:
		if view.objects.has(name) and _is_moving(view, view.objects[name]):
			return view.objects[name].pose_tick
	return view.space.clock.tick


## The moving object at the smallest angle to [param dir], or the nearest if that is zero.
static func aimed_at(view: View, from: Vector3, dir: Vector3) -> String:
	var best := ""
	var lowest := INF
	for object: TriplineObject in view.objects.values():
		if not _is_moving(view, object):
			continue
		var way := object.pos - from
		var error := -way.normalized().dot(dir) if dir else way.length()
		if error < lowest and not _is_part_of_player(view, object):
			best = object.entity
			lowest = error
	return best


static func _is_moving(view: View, object: TriplineObject) -> bool:
	var clock := view.space.clock
	return object.has_pos and object.pose_tick >= clock.tick - _AT_REST_SECONDS * clock.tick_rate


static func _is_part_of_player(view: View, object: TriplineObject) -> bool:
	for depth in Placement.MAX_HIERARCHY:
		if not object or object.entity == view.relations.player:
			return object != null
		object = view.objects.get(object.parent)
	return false
