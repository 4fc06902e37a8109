extends "link.gd"
## A link over ENet. It tries a name's IPv4 and IPv6 address, and keeps the first that answers.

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
const _IPV6_DELAY_MS := 250

var _port: int
var _terms: Trust.Terms
var _timeout_ms: int
var _lookup: NameLookup
var _untried: Array[String] = []
var _tried_at_ms := 0
var _candidates: Array[EnetSocket] = []
var _checks: Array[HandshakeCheck] = []
var _socket: EnetSocket


func _init(node: Endpoint, terms: Trust.Terms, timeout_ms: int) -> void:
	can_lose_packets = true
	handshake_ms = _DTLS_DELAY_MS if terms.tls else 0
	_port = node.port
	_terms = terms
	_timeout_ms = timeout_ms
	if terms.tls:
		unanswered = "no server with a secret or a certificate answered in time"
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
		_choose_addresses(_lookup.addresses)
		_lookup = null
	if _untried and (not _candidates or Time.get_ticks_msec() - _tried_at_ms > _IPV6_DELAY_MS):
		_try(_untried.pop_front())
	for candidate: EnetSocket in _candidates.duplicate():
		match candidate.service()[0]:
			ENetConnection.EVENT_CONNECT:
				_socket = candidate
				_candidates.clear()
				_checks.clear()
				phase = Phase.OPEN
				round_trip_ms = int(_socket.peer.get_statistic(ENetPacketPeer.PEER_ROUND_TRIP_TIME))
				heard_at_ms = Time.get_ticks_msec()
				return
			ENetConnection.EVENT_DISCONNECT:
				_fail("timeout", unanswered)
				return
			ENetConnection.EVENT_ERROR when _terms.tls:
				_candidates.erase(candidate)
				_checks.append(HandshakeCheck.new(candidate.ip, _port, _terms))
	if phase == Phase.CONNECTING and not _candidates and not _untried:
		_explain_failure()


# IPv4 goes first, because a Godot that uses the system's ENet logs an error for IPv6.
func _choose_addresses(addresses: Array[String]) -> void:
	for is_ipv6: bool in [false, true]:
		for ip in addresses:
			var is_allowed := Endpoint.is_loopback_address(ip) or not _terms.is_loopback_only
			if is_allowed and (":" in ip) == is_ipv6:
				_untried.append(ip)
				break
	if _untried.is_empty():
		_fail("network", "the host has no address")


func _try(ip: String) -> void:
	var socket := _new_socket()
	_tried_at_ms = Time.get_ticks_msec()
	match socket.open(ip, _port, _terms):
		OK:
			socket.peer.set_timeout(0, _timeout_ms, _timeout_ms)
			_candidates.append(socket)
		ERR_UNAVAILABLE:
			_fail("unsupported", (
					"this build of Godot cannot encrypt ENet, because it uses the system's "
					+ "library: use a build from godotengine.org, or a wss:// address"))


func _explain_failure() -> void:
	var verdicts := _checks.map(func(check: HandshakeCheck) -> int: return check.poll())
	if HandshakeCheck.Verdict.PENDING in verdicts:
		return
	if HandshakeCheck.Verdict.DISTRUSTED in verdicts:
		is_distrusted = true
		_fail("unauthorized", 'the server has no trusted certificate for "%s": %s'
				% [_terms.host_name, Trust.HOW_TO_TRUST])
	elif HandshakeCheck.Verdict.TRUSTED in verdicts:
		_fail("timeout", "the DTLS handshake was broken off")
	else:
		_fail("network", "no server is at that port" if verdicts else "cannot open a socket")
