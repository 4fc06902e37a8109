extends RefCounted
## The state of what is not an object in view: the level's static entities, and [code]$world[/code].

signal changed(name: String)

const Fields := preload("../wire/fields.gd")

## Players and bullets leave the view without end, so only this many are remembered as gone.
const MAX_DEPARTED := 4096

var _states: Dictionary[String, TriplineState] = {}
var _departed: Dictionary[String, bool] = {}


func of(name: String) -> TriplineState:
	var state: TriplineState = _states[name] if _states.has(name) else TriplineState.new(name)
	state.enabled = state.enabled and not _departed.has(name)
	return state


## Call this before the event changes [param objects].
func apply(event: Dictionary, objects: Dictionary[String, TriplineObject]) -> void:
	var name := Fields.text(event, "entity")
	match event["ev"]:
		"snapshot":
			_load(event)
		"disappeared", "despawned":
			for gone: String in [name] + Fields.texts(event, "children"):
				if objects.has(gone):
					_depart(gone)
				else:
					_edit(gone).enabled = false
		_ when objects.has(name):
			pass
		"enabled", "disabled" when not event.has("component"):
			_edit(name).enabled = event["ev"] == "enabled"
		"changed" when event.get("value") == null:
			_edit(name).vars.erase(Fields.text(event, "var"))
		"changed":
			_edit(name).vars[Fields.text(event, "var")] = event["value"]


## Call this when an entity comes into view.
func forget(name: String) -> void:
	_states.erase(name)
	_departed.erase(name)


func _load(snapshot: Dictionary) -> void:
	for name: String in _states.keys() + _departed.keys():
		changed.emit(name)
	_states.clear()
	_departed.clear()
	for name: String in Fields.texts(snapshot, "despawned") + Fields.texts(snapshot, "disappeared"):
		_edit(name).enabled = false
	for outage in Fields.rows(snapshot, "disabled"):
		if not outage.has("component"):
			_edit(Fields.text(outage, "entity")).enabled = false
	var vars := Fields.map(snapshot, "vars")
	for name: String in vars:
		_edit(name).vars = Fields.map(vars, name).duplicate()


func _depart(name: String) -> void:
	_departed[name] = true
	if _departed.size() > MAX_DEPARTED:
		for oldest in _departed:
			_departed.erase(oldest)
			break
	changed.emit(name)


# The client emits its signals only after the whole event is applied.
func _edit(name: String) -> TriplineState:
	if not _states.has(name):
		_states[name] = TriplineState.new(name)
	changed.emit(name)
	return _states[name]
