extends RefCounted
## Makes the synthetic events for what a client has missed, or will no longer be told.

const Fields := preload("../wire/fields.gd")
const Relations := preload("relations.gd")
const View := preload("view.gd")


## The events that lead from the view to the snapshot. Each visit and focus has an end of its own,
## so that code that pairs them needs no other rule.
static func bridge(view: View, snapshot: Dictionary, reason: String) -> Array[Dictionary]:
	var next := View.new()
	next.relations.player = view.relations.player
	next.apply(snapshot)
	var tick := Fields.integer(snapshot, "tick")
	var events: Array[Dictionary] = []
	for begin in view.relations.missing_from(next.relations):
		events.append(Relations.end_of(begin, tick, reason))
	var names := view.objects.keys()
	names.reverse() # Children go before their parents.
	for name: String in names:
		if not next.objects.has(name):
			events.append({"ev": "disappeared", "tick": tick, "entity": name})
	var outages: Dictionary[String, Array] = {}
	for row in Fields.rows(snapshot, "disabled"):
		var own: Array = outages.get_or_add(Fields.text(row, "entity"), [])
		own.append(row)
	for name in next.objects:
		if not view.objects.has(name):
			events.append(_appearance(next.objects[name], outages.get(name, []), tick))
	events.append_array(next.relations.missing_from(view.relations))
	return events


## The ends of the player's own visits, focuses and hold.
static func last_events(view: View, tick: int) -> Array[Dictionary]:
	var events: Array[Dictionary] = []
	for begin in view.relations.missing_from(Relations.new()):
		if Fields.text(begin, "object") == view.relations.player:
			events.append(Relations.end_of(begin, tick, "disconnected"))
	return events


static func _appearance(object: TriplineObject, outages: Array, tick: int) -> Dictionary:
	var event := {"ev": "appeared", "tick": tick, "inside": [], "focused": []}
	event.merge(object.description)
	if object.vars:
		event["vars"] = object.vars
	if outages:
		event["disabled"] = outages
	if object.used:
		event["used"] = [object.entity]
	return event
