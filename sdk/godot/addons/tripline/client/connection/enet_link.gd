extends "link.gd"
## A link over ENet. If a name has an IPv4 and an IPv6 address, the first that answers is kept.

const Endpoint := preload("endpoint.gd")
const EnetSocket := preload("enet_socket.gd")
const HandshakeCheck := preload("handshake_check.gd")
const NameLookup := preload("name_lookup.gd")
const Trust := preload("trust.gd")

const _COMMAND_CHANNEL := 0
const _POSITION_CHANNEL := 1
const _GOODBYE := 1
# Godot drops ENet's datagrams during the DTLS handshake. ENet tries again after 0.5 s and 1.5 s.
const _DTLS_DELAY_MS := 1500

var _port: int
var _terms: Trust.Terms
var _timeout_ms: int
var _lookup: NameLookup
var _candidates: Array[EnetSocket] = []
var _check: HandshakeCheck
var _socket: EnetSocket


func _init(node: Endpoint, terms: Trust.Terms, timeout_ms: int) -> void:
	can_lose_packets = true
	handshake_ms = _DTLS_DELAY_MS if terms.tls else 0
	_port = node.port
	_terms = terms
	_timeout_ms = timeout_ms
	_lookup = NameLookup.new(node.host)


func receive() -> PackedByteArray:
	if phase == Phase.CONNECTING:
		_connect()
	if phase != Phase.OPEN:
		return PackedByteArray()
	var event := _socket.service()
	if _socket.host.pop_statistic(ENetConnection.HOST_TOTAL_RECEIVED_PACKETS) > 0:
		heard_at_ms = Time.get_ticks_msec()
	match event[0]:
		ENetConnection.EVENT_RECEIVE:
			return _socket.peer.get_packet()
		ENetConnection.EVENT_DISCONNECT when event[2] != 0:
			_fail_with_status(event[2])
		ENetConnection.EVENT_DISCONNECT:
			_fail("network", "the connection was lost")
		ENetConnection.EVENT_ERROR when _terms.tls:
			_fail("network", "the encrypted session has ended")
	return PackedByteArray()


func send_command(bytes: PackedByteArray) -> void:
	_send(_COMMAND_CHANNEL, bytes, ENetPacketPeer.FLAG_RELIABLE)


func send_position(bytes: PackedByteArray, reliably: bool) -> void:
	_send(_POSITION_CHANNEL, bytes, ENetPacketPeer.FLAG_RELIABLE if reliably else 0)


func ping() -> void:
	if _is_connected():
		_socket.peer.ping()


func buffered_bytes() -> int:
	return 0


func leave() -> void:
	if _is_connected():
		_socket.peer.peer_disconnect_later(_GOODBYE)
		_socket.flush()


func close(quits: bool) -> void:
	if quits and _socket and _socket.peer.is_active():
		_socket.peer.peer_disconnect_now(_GOODBYE)
		_socket.flush()
	phase = Phase.CLOSED
	_socket = null
	_candidates.clear()


func _new_socket() -> EnetSocket:
	return EnetSocket.new()


func _is_connected() -> bool:
	return _socket and _socket.peer.get_state() == ENetPacketPeer.STATE_CONNECTED


func _send(channel: int, bytes: PackedByteArray, flags: int) -> void:
	if _is_connected():
		_socket.peer.send(channel, bytes, flags)
		_socket.flush()


func _connect() -> void:
	if _lookup:
		if not _lookup.is_done():
			return
		_open_candidates(_lookup.addresses)
		_lookup = null
	for candidate: EnetSocket in _candidates.duplicate():
		match candidate.service()[0]:
			ENetConnection.EVENT_CONNECT:
				_socket = candidate
				_candidates.clear()
				_check = null
				phase = Phase.OPEN
				round_trip_ms = int(_socket.peer.get_statistic(ENetPacketPeer.PEER_ROUND_TRIP_TIME))
				heard_at_ms = Time.get_ticks_msec()
				return
			ENetConnection.EVENT_DISCONNECT:
				_fail("timeout", "no server answered in time")
				return
			ENetConnection.EVENT_ERROR when _terms.tls:
				_candidates.erase(candidate)
				if _candidates.is_empty():
					_check = HandshakeCheck.new(candidate.ip, _port, _terms)
	if _check:
		_explain_failed_handshake()


func _open_candidates(addresses: Array[String]) -> void:
	var by_family: Dictionary[bool, String] = {}
	for ip in addresses:
		if Endpoint.is_loopback_address(ip) or not _terms.is_loopback_only:
			by_family.get_or_add(":" in ip, ip)
	for ip: String in by_family.values():
		var socket := _new_socket()
		var error := socket.open(ip, _port, _terms)
		if error == ERR_UNAVAILABLE:
			_fail("unsupported", (
					"this build of Godot cannot encrypt ENet, because it uses the system's "
					+ "library: use a build from godotengine.org, or a wss:// address"))
			return
		if error == OK:
			socket.peer.set_timeout(0, _timeout_ms, _timeout_ms)
			_candidates.append(socket)
	if _candidates.is_empty():
		_fail("network", "cannot open a socket" if by_family else "the host has no address")


func _explain_failed_handshake() -> void:
	match _check.poll():
		HandshakeCheck.Verdict.UNREACHABLE:
			_fail("network", "no server is at that port")
		HandshakeCheck.Verdict.TRUSTED:
			_fail("timeout", "the DTLS handshake was broken off")
		HandshakeCheck.Verdict.DISTRUSTED:
			is_distrusted = true
			_fail("unauthorized", 'the server has no trusted certificate for "%s": %s'
					% [_terms.host_name, Trust.HOW_TO_TRUST])
