extends RefCounted
## Finds out why DTLS has failed under ENet, which reports a closed port and an untrusted server
## alike. It makes a handshake of its own, and sends nothing else.

const Trust := preload("trust.gd")

enum Verdict { PENDING, TRUSTED, DISTRUSTED, UNREACHABLE }

var _udp := PacketPeerUDP.new()
var _dtls := PacketPeerDTLS.new()


func _init(ip: String, port: int, terms: Trust.Terms) -> void:
	if _udp.connect_to_host(ip, port) == OK:
		_dtls.connect_to_peer(_udp, terms.host_name, terms.tls)


func poll() -> Verdict:
	_dtls.poll()
	match _dtls.get_status():
		PacketPeerDTLS.STATUS_HANDSHAKING:
			return Verdict.PENDING
		PacketPeerDTLS.STATUS_CONNECTED:
			return Verdict.TRUSTED
	var was_answered := _udp.get_packet_port() != 0
	return Verdict.DISTRUSTED if was_answered else Verdict.UNREACHABLE
