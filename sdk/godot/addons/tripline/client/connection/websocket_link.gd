extends "link.gd"
## A link over WebSocket.

const Endpoint := preload("endpoint.gd")
const Trust := preload("trust.gd")
const Writer := preload("../wire/writer.gd")

const _MAX_PACKET_BYTES := (16 << 20) - 1 # The buffer takes the next power of two.
const _MAX_BACKLOG_BYTES := 15 << 20
const _MAX_QUEUED_PACKETS := 1 << 16
const _GOODBYE := 1000
const _TOO_BIG := 1009
const _FIRST_STATUS := 4000
const _WILL_RETURN := 3000

var _socket := WebSocketPeer.new()
var _backlog_bytes := 0 # read since the last time that no packet was waiting


func _init(node: Endpoint, terms: Trust.Terms) -> void:
	_socket.inbound_buffer_size = _MAX_PACKET_BYTES
	_socket.outbound_buffer_size = 0 # The command queue has the limit.
	# Outside a browser, Godot discards the packets that it reads together with the connection's
	# end, such as a redirect. With room for one packet, it stops reading after each.
	_socket.max_queued_packets = _MAX_QUEUED_PACKETS if _is_in_browser() else 1
	if _socket.connect_to_url(str(node), terms.tls) != OK:
		_fail("network", "cannot open a socket")


func receive() -> PackedByteArray:
	if phase == Phase.CLOSED:
		return PackedByteArray()
	if _socket.get_available_packet_count() == 0:
		_socket.poll()
	var state := _socket.get_ready_state()
	if phase == Phase.CONNECTING and state == WebSocketPeer.STATE_OPEN:
		phase = Phase.OPEN
		round_trip_ms = (Time.get_ticks_msec() - heard_at_ms) >> 2 # TCP, TLS and HTTP take 3 or 4.
		heard_at_ms = Time.get_ticks_msec()
		_socket.max_queued_packets = 1 << 30 # From now on this limits only what is sent.
	elif _socket.get_available_packet_count() > 0:
		heard_at_ms = Time.get_ticks_msec()
		return _take_packet()
	elif state == WebSocketPeer.STATE_CLOSED:
		_explain_close(_socket.get_close_code())
	return PackedByteArray()


func send_command(bytes: PackedByteArray) -> void:
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_socket.send(bytes)


func send_position(bytes: PackedByteArray, _reliably: bool) -> void:
	send_command(bytes)


func ping() -> void:
	send_command(Writer.new().write({"op": "ping", "ref": PING_REF}))


func buffered_bytes() -> int:
	return _socket.get_current_outbound_buffered_amount()


## Godot stops reading once a socket is closing, so the session closes after this reply.
func leave() -> void:
	send_command(Writer.new().write({"op": "ping", "ref": LEAVE_REF}))


func close(quits: bool) -> void:
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_socket.close(_GOODBYE if quits else _WILL_RETURN)
	_socket = WebSocketPeer.new() # Freeing the old one closes its connection.
	phase = Phase.CLOSED


func _is_in_browser() -> bool:
	return OS.has_feature("web")


# A hidden tab runs no frames, while the browser goes on receiving. Godot drops what its buffer has
# no room for, so a client that may have missed something reconnects.
func _take_packet() -> PackedByteArray:
	var waiting := _socket.get_available_packet_count()
	var packet := _socket.get_packet()
	_backlog_bytes = _backlog_bytes + packet.size() if waiting > 1 else 0
	if waiting < _MAX_QUEUED_PACKETS and _backlog_bytes < _MAX_BACKLOG_BYTES:
		return packet
	_fail("network", "the game has fallen too far behind the server")
	return PackedByteArray()


func _explain_close(code: int) -> void:
	if code > _FIRST_STATUS:
		_fail_with_status(code - _FIRST_STATUS)
	elif code == _TOO_BIG:
		_fail("limit", "a packet from the server has 16 MiB or more")
	elif phase == Phase.OPEN:
		_fail("network", "the connection was lost")
	else:
		_fail("network", (
				"cannot connect: no server is there with --http, its certificate is not trusted, "
				+ "or it refuses this origin or unencrypted clients"))
