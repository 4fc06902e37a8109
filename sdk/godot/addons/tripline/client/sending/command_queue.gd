extends RefCounted
## Sends commands, or keeps them until there is a connection, and matches replies to them.
##
## A command whose reply the client needs is sent with a [code]ref[/code] of the client's own. One
## with an idempotency key is kept until that reply, so that it can be sent again after a reconnect.

const Fields := preload("../wire/fields.gd")
const Link := preload("../connection/link.gd")
const Writer := preload("../wire/writer.gd")

const _MAX_KEPT_BYTES := 64 << 20
const _MAX_AWAITED := 65536 # With more, the room could forget the first keys before a resend.

## It is null unless the client has joined.
var link: Link

var _writer := Writer.new()
var _unsent: Array[Entry] = []
var _awaited: Dictionary[String, Entry] = {}
var _kept_bytes := 0
var _serial := 0


class Entry:
	@warning_ignore("unused_signal")
	signal answered(reply: TriplineEvents.Event)

	## Whether the game awaits [signal answered], which then has the reply in place of an event.
	var is_request := false
	var is_press := false
	var has_key := false
	var was_sent := false
	var games_ref: Variant
	var bytes := PackedByteArray()


## Returns null if the command is accepted.
func submit(command: Dictionary, entry: Entry) -> TriplineFailure:
	entry.has_key = command.get("key") != null
	entry.games_ref = command.get("ref")
	var ref := ""
	if entry.has_key or entry.is_request or entry.is_press:
		_serial += 1
		ref = "$key:%d" % _serial
	entry.bytes = _writer.write(command.merged({"ref": ref}, true) if ref else command)
	if _writer.failure:
		return _writer.failure
	if _kept_bytes + entry.bytes.size() + (link.buffered_bytes() if link else 0) > _MAX_KEPT_BYTES:
		return TriplineFailure.new("limit", "the server has yet to take 64 MiB of commands")
	if ref and _awaited.size() >= _MAX_AWAITED:
		return TriplineFailure.new("limit", "%d commands await their replies" % _MAX_AWAITED)
	if ref:
		_awaited[ref] = entry
	_kept_bytes += entry.bytes.size()
	if link:
		_send(entry)
	else:
		_unsent.append(entry)
	return null


## Sends one of the client's own commands, unless it is empty.
func send_own(command: Dictionary) -> void:
	if command and link:
		link.send_command(_writer.write(command))


## Sends what has waited for this link, in order.
func flush() -> void:
	for entry: Entry in _awaited.values():
		if entry.was_sent:
			link.send_command(entry.bytes)
	for entry in _unsent:
		_send(entry)
	_unsent.clear()


## Returns the entry that the event answers, or null. The event gets the game's own `ref` back.
func take_answered(event: Dictionary) -> Entry:
	var ref := Fields.text(event, "ref")
	var entry: Entry = _awaited.get(ref)
	if entry:
		_awaited.erase(ref)
		_kept_bytes -= entry.bytes.size()
		event.erase("ref")
		if entry.games_ref != null:
			event["ref"] = entry.games_ref
	return entry


## Returns the entries that will now get no reply.
func lose_link(is_for_good: bool) -> Array[Entry]:
	link = null
	var dropped: Array[Entry] = []
	for ref: String in _awaited.keys():
		if is_for_good or not _awaited[ref].has_key:
			dropped.append(take_answered({"ref": ref}))
	_unsent.clear()
	return dropped


func _send(entry: Entry) -> void:
	link.send_command(entry.bytes)
	entry.was_sent = true
	if not entry.has_key:
		_kept_bytes -= entry.bytes.size()
		entry.bytes = PackedByteArray()
