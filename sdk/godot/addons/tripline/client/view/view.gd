extends RefCounted
## The objects that a player or an observer sees. It follows "Views" in the protocol's description.

## Says which of the client's signals, such as [code]object_added[/code], is due for an object.
signal noticed(what: StringName, object: TriplineObject)

const Fields := preload("../wire/fields.gd")
const OtherStates := preload("other_states.gd")
const Placement := preload("placement.gd")
const Relations := preload("relations.gd")

## Beyond this many, further objects are left out, apart from the player's own.
const MAX_OBJECTS := 1 << 16

const _NOT_IN_DESCRIPTION: Array[String] = [
	"ev", "tick", "seq", "unix_time", "vars", "disabled", "used", "child_vars", "children",
	"inside", "inside_ids", "focused",
]

var objects: Dictionary[String, TriplineObject] = {}
var others := OtherStates.new()
var space := Placement.Space.new()
var relations := Relations.new()

var _with_motion: Dictionary[String, bool] = {}
# It has names that are out of view too, because a `configured` may bring one into view.
var _used: Dictionary[String, bool] = {}


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		space.all.clear()


func has_motion() -> bool:
	return not _with_motion.is_empty()


func advance_clock() -> void:
	space.clock.advance()
	space.revision += 1


## A backend has no objects, and only its visits and focuses are kept.
func apply(event: Dictionary) -> void:
	space.revision += 1
	relations.apply(event)
	if relations.player:
		others.apply(event, objects)
		_apply_to_objects(event)
	for name in relations.changed:
		if objects.has(name):
			noticed.emit(&"object_changed", objects[name])
	relations.changed.clear()


## Applies the pose in an event. That is all that a `moved` needs.
func report(event: Dictionary, tick: float) -> void:
	var object: TriplineObject = objects.get(Fields.text(event, "entity"))
	if object and object._placement.report(event, tick):
		noticed.emit(&"object_moved", object)


func state_of(name: String) -> TriplineState:
	if objects.has(name):
		return objects[name]
	var state := others.of(name)
	state.used = _used.has(name)
	return state


func clear() -> void:
	for name: String in objects.keys():
		_remove(name)
	relations.clear()
	_used.clear()


func _apply_to_objects(event: Dictionary) -> void:
	var name := Fields.text(event, "entity")
	var target := Fields.text(event, "target")
	match event["ev"]:
		"snapshot":
			_load(event)
		"appeared", "spawned":
			var rows: Array[Dictionary] = [event]
			rows.append_array(Fields.rows(event, "children"))
			for row in rows:
				_used.erase(Fields.text(row, "entity"))
			_describe_all(rows, event, Fields.map(event, "child_vars"))
		"configured":
			_describe_all([event], event, {})
		"disappeared", "despawned":
			_remove(name)
			for child in Fields.texts(event, "children"):
				_remove(child)
		"teleported":
			report(event, Fields.number(event, "tick"))
		"used":
			_set_used(target, true)
		"interact" when Fields.flag(event, "used"):
			_set_used(target, true)
		"unfocus", "denied" when Fields.text(event, "reason") == "used":
			# This holds only for its own object, because the target may be `once_per_object`.
			if Fields.text(event, "object") == relations.player:
				_set_used(target, true)
		"restarted":
			_set_used(name, false)
		_ when objects.has(name):
			if _change(objects[name], event):
				noticed.emit(&"object_changed", objects[name])


# Objects that are still there stay the same instances, so the game may keep them.
func _load(snapshot: Dictionary) -> void:
	var rows := Fields.rows(snapshot, "entities")
	var gone := objects.duplicate()
	for row in rows:
		gone.erase(Fields.text(row, "entity"))
	for name: String in gone:
		_remove(name)
	for name: String in _used.keys():
		_set_used(name, false)
	space.forget_ticks()
	_describe_all(rows, snapshot, Fields.map(snapshot, "vars"))


func _describe_all(rows: Array[Dictionary], event: Dictionary, vars: Dictionary) -> void:
	var disabled: Dictionary[String, bool] = {}
	for outage in Fields.rows(event, "disabled"):
		if not outage.has("component"):
			disabled[Fields.text(outage, "entity")] = true
	for name in Fields.texts(event, "used"):
		_set_used(name, true)
	for row in rows:
		var name := Fields.text(row, "entity")
		var object := _describe(name, row, Fields.number(event, "tick"))
		if object:
			var its_vars := Fields.map(vars, name) if vars.has(name) else Fields.map(row, "vars")
			object.vars = its_vars.duplicate()
			object.enabled = not disabled.has(name)
			object.used = _used.has(name)


func _describe(name: String, row: Dictionary, tick: float) -> TriplineObject:
	var is_new := not objects.has(name)
	if is_new and objects.size() >= MAX_OBJECTS and name != relations.player:
		return null
	if is_new:
		others.forget(name)
		space.all[name] = Placement.new(space)
		objects[name] = TriplineObject.new(name, space.all[name], relations)
	var object := objects[name]
	object.prefab = Fields.text(row, "prefab")
	object.tags = Fields.texts(row, "tags")
	object.description = row.duplicate()
	for key in _NOT_IN_DESCRIPTION:
		object.description.erase(key)
	space.all[name].describe(row, tick)
	_note_motion(name)
	relations.changed.erase(name)
	noticed.emit(&"object_added" if is_new else &"object_changed", object)
	if not is_new:
		noticed.emit(&"object_moved", object)
	return object


func _remove(name: String) -> void:
	_used.erase(name)
	if objects.has(name):
		noticed.emit(&"object_removed", objects[name])
		objects.erase(name)
		space.all.erase(name)
		_with_motion.erase(name)


func _note_motion(name: String) -> void:
	if space.all[name].has_motion():
		_with_motion[name] = true
	else:
		_with_motion.erase(name)


func _set_used(name: String, used: bool) -> void:
	if used:
		_used[name] = true
	else:
		_used.erase(name)
	if not objects.has(name):
		others.changed.emit(name)
	elif objects[name].used != used:
		objects[name].used = used
		noticed.emit(&"object_changed", objects[name])


# Returns false if the event is of a kind that changes nothing.
func _change(object: TriplineObject, event: Dictionary) -> bool:
	match event["ev"]:
		"changed" when event.get("value") == null:
			object.vars.erase(Fields.text(event, "var"))
		"changed":
			object.vars[Fields.text(event, "var")] = event["value"]
		"tagged", "untagged":
			object.tags.erase(Fields.text(event, "tag"))
			if event["ev"] == "tagged":
				object.tags.append(Fields.text(event, "tag"))
		"enabled", "disabled" when not event.has("component"):
			object.enabled = event["ev"] == "enabled"
		"attached", "detached":
			space.all[object.entity].set_ride(event)
			_note_motion(object.entity)
			report(event, Fields.number(event, "tick"))
		_:
			return false
	return true
