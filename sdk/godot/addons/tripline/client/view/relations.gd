extends RefCounted
## The visits, focuses and holds that the client has seen begin, and has not yet seen end.
##
## Each is kept as the event that began it. They answer the game's questions, and give the
## synthetic events after a reconnect or a close.

const Fields := preload("../wire/fields.gd")
const Relations := preload("relations.gd")

## Beyond this many, only the player's own are kept.
const MAX_COUNT := 1 << 18

const _KINDS: Array[String] = ["hold", "focus", "enter"] # in the order in which they end
const _NO_POSITION := {"at": 0, "pos": [0, 0, 0], "velocity": [0, 0, 0]}

var player := ""
## The objects whose visits or focuses have changed, until the reader clears this.
var changed: Dictionary[String, bool] = {}

# A key is the kind, the trigger or target, and the object or interactor.
var _entries: Dictionary[Array, Dictionary] = {}
# Sets of keys, oldest first.
var _by_object: Dictionary[String, Dictionary] = {}
var _by_trigger: Dictionary[String, Dictionary] = {}


func inside(object: String) -> Array[String]:
	var triggers: Array[String] = []
	for key: Array in _by_object.get(object, {}):
		if key[0] == "enter":
			triggers.append(key[1])
	return triggers


func focused(object: String) -> Array[TriplineFocus]:
	var focuses: Array[TriplineFocus] = []
	for key: Array in _by_object.get(object, {}):
		if key[0] == "focus":
			focuses.append(TriplineFocus.new(_entries[key]))
	focuses.reverse()
	return focuses


func apply(event: Dictionary) -> void:
	match event["ev"]:
		"enter", "focus", "hold":
			_add(event.duplicate())
		"exit":
			_remove(_key("enter", event))
		"unfocus":
			_remove(_key("focus", event))
		"hold_end", "interact":
			_remove(_key("hold", event))
		"empty":
			_remove_all(_by_trigger, Fields.text(event, "trigger"))
		"disabled" when Fields.text(event, "component") == "trigger":
			_remove_all(_by_trigger, Fields.text(event, "entity"))
		"disappeared":
			_remove_all(_by_object, Fields.text(event, "entity"))
		"appeared":
			_add_rows(event)
		"snapshot":
			clear()
			_add_rows(event)


func clear() -> void:
	_entries.clear()
	_by_object.clear()
	_by_trigger.clear()


## The events that began what [param others] lacks.
func missing_from(others: Relations) -> Array[Dictionary]:
	var missing: Array[Dictionary] = []
	for kind in _KINDS:
		for key in _entries:
			if key[0] == kind and not others._entries.has(key):
				missing.append(_entries[key])
	return missing


static func end_of(begin: Dictionary, tick: int, reason: String) -> Dictionary:
	var end := begin.merged({"tick": tick, "reason": reason}, true)
	for key: String in ["seq", "unix_time", "prompt", "hold", "seconds"]:
		end.erase(key)
	match begin["ev"]:
		"enter":
			end["ev"] = "exit"
			end.merge(_NO_POSITION, true)
		"focus":
			end["ev"] = "unfocus"
		"hold":
			end["ev"] = "hold_end"
			end.erase("reason")
	return end


static func _key(kind: String, event: Dictionary) -> Array:
	if kind == "enter":
		return [kind, Fields.text(event, "trigger"), Fields.text(event, "object")]
	return [kind, Fields.text(event, "target"), Fields.text(event, "interactor")]


func _add_rows(event: Dictionary) -> void:
	var tick := Fields.integer(event, "tick")
	var visits := Fields.rows(event, "inside")
	var ids := Fields.list(event, "inside_ids")
	for at in visits.size():
		var enter := {"ev": "enter", "tick": tick, "id": ids[at] if at < ids.size() else -1}
		_add(enter.merged(visits[at]).merged(_NO_POSITION))
	for row in Fields.rows(event, "focused"):
		_add({"ev": "focus", "tick": tick}.merged(row))


func _add(event: Dictionary) -> void:
	var key := _key(event["ev"], event)
	var object := Fields.text(event, "object")
	# No snapshot says whether another object's hold goes on. The player's ends with its connection.
	var is_optional: bool = key[0] == "hold" or _entries.size() >= MAX_COUNT
	if not key[1] or (is_optional and object != player):
		return
	_remove(key)
	_entries[key] = event
	_by_object.get_or_add(object, {})[key] = true
	if key[0] == "enter":
		_by_trigger.get_or_add(key[1], {})[key] = true
	if key[0] != "hold":
		changed[object] = true


func _remove(key: Array) -> void:
	if not _entries.has(key):
		return
	var object := Fields.text(_entries[key], "object")
	_entries.erase(key)
	_unlist(_by_object, object, key)
	if key[0] == "enter":
		_unlist(_by_trigger, key[1], key)
	if key[0] != "hold":
		changed[object] = true


func _remove_all(index: Dictionary[String, Dictionary], name: String) -> void:
	if index.has(name):
		for key: Array in index[name].keys():
			_remove(key)


static func _unlist(index: Dictionary[String, Dictionary], name: String, key: Array) -> void:
	index[name].erase(key)
	if index[name].is_empty():
		index.erase(name)
