extends RefCounted
## Remembers what the game has subscribed to, because a server forgets that with the connection.
##
## A view needs more events than the game may want. The server is then asked for those kinds too,
## and for all entities, and the client does the filtering.

const Fields := preload("../wire/fields.gd")

const _KEYS: Array[String] = ["op", "ref", "key", "events", "entities", "positions"]
const _ENTITY_FIELDS: Array[String] = [
	"entity", "object", "collider", "trigger", "controller", "interactor", "target",
]
# These arrive whatever the game has subscribed to, except a backend's copy of a `denied`.
const _REPLIES: Array[String] = ["ok", "result", "pong", "denied", "error", "welcome", "snapshot"]
const _VIEW_KINDS: Array[String] = [
	"appeared", "disappeared", "spawned", "despawned", "configured", "teleported", "enter", "exit",
	"empty", "focus", "unfocus", "hold", "hold_end", "interact", "used", "restarted", "changed",
	"tagged", "untagged", "enabled", "disabled", "attached", "detached",
]
const _MAX_HERTZ := 240.0

var has_view := true
var positions := 0.0

var _has_kinds := false
var _kinds := []
var _entities: Dictionary[String, bool] = {}


## Returns the command to send in place of the game's.
func widen(command: Dictionary) -> Dictionary:
	if not has_view or not _is_valid_subscribe(command):
		return command
	var widened := command.duplicate()
	if command.get("events") != null:
		widened["events"] = _for_server(_listed(command, "events"))
	if command.get("entities") != null:
		widened["entities"] = [] # This too makes the server report all positions.
	return widened


func record(command: Dictionary) -> void:
	if not _is_valid_subscribe(command):
		return
	positions = Fields.number(command, "positions", positions)
	if command.get("events") != null:
		_has_kinds = true
		_kinds = _listed(command, "events")
	if command.get("entities") != null:
		_entities.clear()
		for name: String in _listed(command, "entities"):
			_entities[name] = true


## Whether the game wants an event that the client has generated.
func wants(event: Dictionary) -> bool:
	return (not _has_kinds or event["ev"] in _kinds) and _wants_entities(event)


## Whether the game wants an event from the server.
func wants_received(event: Dictionary, has_rejoined: bool) -> bool:
	var is_denial_copy: bool = event["ev"] == "denied" and event.has("seq")
	if not (_has_kinds or _entities) or (event["ev"] in _REPLIES and not is_denial_copy):
		return true
	if has_view and event["ev"] in _VIEW_KINDS:
		return wants(event)
	# After a rejoin the server does not filter by entity until the subscription is renewed.
	return not (has_view or has_rejoined) or _wants_entities(event)


func hello_fields() -> Dictionary:
	return {"events": _for_server(_kinds)} if _has_kinds else {}


## A `subscribe` for what a hello cannot carry, or an empty dictionary.
func renewal() -> Dictionary:
	if positions == 0.0 and (has_view or not _entities):
		return {}
	return {"op": "subscribe", "entities": _entities_for_server(), "positions": positions}


## A token may overrule the game's role. Returns a `subscribe` if the server must be told.
func fit_to_role(role_has_view: bool) -> Dictionary:
	var is_change := has_view != role_has_view
	has_view = role_has_view
	if not is_change or not (_has_kinds or _entities):
		return {}
	return hello_fields().merged({"op": "subscribe", "entities": _entities_for_server()})


# An invalid one is sent as it is, so that the server reports what is wrong.
static func _is_valid_subscribe(command: Dictionary) -> bool:
	if str(command.get("op")) != "subscribe":
		return false
	var hertz := Fields.number(command, "positions", NAN)
	var is_name := func(name: Variant) -> bool: return name is String and name != ""
	return (
			command.keys().all(func(key: Variant) -> bool: return str(key) in _KEYS)
			and _listed(command, "events").all(
					func(kind: Variant) -> bool: return str(kind) in TriplineEvents.KINDS)
			and _listed(command, "entities").all(is_name)
			and (command.get("positions") == null or (hertz >= 0.0 and hertz <= _MAX_HERTZ))
	)


static func _listed(command: Dictionary, key: String) -> Array:
	var given: Variant = command.get(key)
	if given == null:
		return []
	var items := []
	for item: Variant in given if typeof(given) >= TYPE_ARRAY else [given]:
		items.append(str(item) if item is StringName else item)
	return items


func _for_server(kinds: Array) -> Array:
	if not has_view:
		return kinds
	return kinds + _VIEW_KINDS.filter(func(kind: String) -> bool: return kind not in kinds)


func _entities_for_server() -> Array:
	return [] if has_view else _entities.keys()


func _wants_entities(event: Dictionary) -> bool:
	for field in _ENTITY_FIELDS:
		if _entities.has(Fields.text(event, field)):
			return true
	return _entities.is_empty()
