extends RefCounted
## Runs one link: sends the hello, decodes the events, and notices when the link is dead or overdue.

const Endpoint := preload("endpoint.gd")
const Link := preload("link.gd")
const Liveness := preload("liveness.gd")
const Options := preload("options.gd")
const PathProbe := preload("path_probe.gd")
const Reader := preload("../wire/reader.gd")
const Trust := preload("trust.gd")

var link: Link
## Why the attempt has ended, or null.
var failure: TriplineFailure
## The last `error` event.
var last_error: TriplineFailure
var has_lost_path := false
var was_accepted := false
## When it began, and then when the server accepted it.
var since_ms := Time.get_ticks_msec()
## How long the server took to accept it.
var connect_ms := 0

var _options: Options
var _open_link: Callable
var _hello: PackedByteArray
var _liveness: Liveness
var _path_probe := PathProbe.new()
var _reader := Reader.new()
var _events := []
var _next := 0


func _init(options: Options, node: Endpoint, terms: Trust.Terms, hello: PackedByteArray) -> void:
	_options = options
	_open_link = options.open_link.bind(node, terms)
	_hello = hello
	link = _open_link.call()


## Returns an empty dictionary if there is none. Without [param may_read], it only finishes the
## current packet.
func next_event(may_read: bool) -> Dictionary:
	while _next == _events.size():
		if failure or not may_read or not _read_packet():
			return {}
	var event: Variant = _events[_next]
	_next += 1
	if event is Dictionary and "ev" in event and event["ev"] is String:
		return event
	end("malformed", "a packet must be a list of events")
	return {}


## Call this when there are no more events, until the welcome.
func check_joining(connect_timeout_ms: int) -> void:
	var allowed_ms := _options.timeout_ms
	if not was_accepted:
		allowed_ms = mini(allowed_ms, connect_timeout_ms) + link.handshake_ms
	if Time.get_ticks_msec() - since_ms > allowed_ms:
		end("timeout", "the server did not answer the hello" if was_accepted else link.unanswered)


## Call this when there are no more events, after the welcome.
func check_liveness() -> void:
	if _options.fails_over_fast and _options.nodes.all.size() > 1:
		if _liveness.is_silent(PathProbe.SILENCE_MS):
			end("network", "the server fell silent")
	elif not link.can_lose_packets:
		if _liveness.is_silent(_options.timeout_ms):
			end("network", "the server fell silent")
	elif _options.reconnect_ms > 0 and _path_probe.is_path_lost(link, _liveness, _open_link):
		has_lost_path = true
		end("network", "the server answers only a new connection")


func _read_packet() -> bool:
	var packet := link.receive()
	if link.phase == Link.Phase.OPEN and not was_accepted:
		_greet()
	failure = link.failure
	if packet.is_empty():
		return false
	var events: Variant = _reader.read(packet)
	if events is not Array:
		end("malformed", "a packet is refused, because %s" % (
				_reader.problem if _reader.problem else "it is no list"))
		return false
	_events = events
	_next = 0
	return true


func _greet() -> void:
	was_accepted = true
	connect_ms = Time.get_ticks_msec() - since_ms
	since_ms += connect_ms
	_liveness = Liveness.new(link, link.round_trip_ms)
	link.send_command(_hello)


func end(code: String, message: String) -> void:
	failure = TriplineFailure.new(code, message)
	_events = []
	_next = 0
