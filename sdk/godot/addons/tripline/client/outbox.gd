extends RefCounted
## The signals that a client has yet to emit, in order.

const CommandQueue := preload("sending/command_queue.gd")

var _client: Object
var _event_signals: Dictionary[String, StringName] = {}
# Each signal has three items: its object, its name and its argument.
var _queue := []


func _init(client: Object) -> void:
	_client = client
	for kind in TriplineEvents.KINDS:
		_event_signals[kind] = kind + "_event"


func add_state(state: int) -> void:
	_queue.append_array([_client, &"state_changed", state])


func add_object(what: StringName, object: TriplineObject) -> void:
	if _client.has_connections(what):
		_queue.append_array([_client, what, object])
	if what == &"object_added" or what == &"object_changed":
		add_entity(object.entity)


func add_entity(name: String) -> void:
	if _client.has_connections(&"entity_changed"):
		_queue.append_array([_client, &"entity_changed", name])


func add_event(fields: Dictionary) -> void:
	var own_signal: StringName = _event_signals.get(fields["ev"], &"")
	if own_signal == &"moved_event": # These are many, and most games read the view instead.
		if not (_client.has_connections(own_signal) or _client.has_connections(&"event_received")):
			return
	var event := TriplineEvents.from_fields(fields)
	_queue.append_array([_client, &"event_received", event])
	if own_signal:
		_queue.append_array([_client, own_signal, event])


func add_reply(request: CommandQueue.Entry, fields: Dictionary) -> void:
	_queue.append_array([request, &"answered", TriplineEvents.from_fields(fields)])


func has_signals() -> bool:
	return not _queue.is_empty()


## A handler may queue more, and may free the client.
func emit_all() -> void:
	var at := 0
	while at < _queue.size() and is_instance_valid(_client):
		var source: Object = _queue[at]
		source.emit_signal(_queue[at + 1], _queue[at + 2])
		at += 3
	_queue.clear()
