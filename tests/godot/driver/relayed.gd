extends TriplineClient
## A client that encrypts ENet on a Godot without `dtls_client_setup`.
##
## ENet's datagrams go through a loopback socket to a PacketPeerDTLS. It acts like the socket of the
## official builds: it drops datagrams during the handshake, and any DTLS error fails each service.

const EnetLink := preload("res://addons/tripline/client/connection/enet_link.gd")
const EnetSocket := preload("res://addons/tripline/client/connection/enet_socket.gd")


class RelayedSocket:
	extends EnetSocket

	var _near := PacketPeerUDP.new()
	var _far := PacketPeerUDP.new()
	var _dtls := PacketPeerDTLS.new()

	func open(address: String, port: int, terms: Trust.Terms) -> Error:
		_near.bind(0, "127.0.0.1", 1 << 20)
		var error := super("127.0.0.1", _near.get_local_port(), Trust.Terms.new())
		ip = address
		_far.connect_to_host(address, port)
		_dtls.connect_to_peer(_far, terms.host_name, terms.tls)
		return error

	func service() -> Array:
		_relay()
		var event := super()
		_relay()
		if event[0] == ENetConnection.EVENT_NONE and not _is_alive():
			event[0] = ENetConnection.EVENT_ERROR
		return event

	func flush() -> void:
		super()
		_relay()

	func _is_alive() -> bool:
		return _is_established() or _dtls.get_status() == PacketPeerDTLS.STATUS_HANDSHAKING

	func _is_established() -> bool:
		return _dtls.get_status() == PacketPeerDTLS.STATUS_CONNECTED

	func _relay() -> void:
		while _near.get_available_packet_count() > 0:
			var datagram := _near.get_packet()
			_near.set_dest_address("127.0.0.1", _near.get_packet_port())
			if _is_established():
				_dtls.put_packet(datagram)
		_dtls.poll()
		while _is_established() and _dtls.get_available_packet_count() > 0:
			_near.put_packet(_dtls.get_packet())
			_dtls.poll()


class RelayedLink:
	extends EnetLink

	func _new_socket() -> EnetSocket:
		return RelayedSocket.new() if _terms.tls else EnetSocket.new()


class RelayedOptions:
	extends Options

	func open_link(node: Endpoint, terms: Trust.Terms) -> Link:
		return super(node, terms) if node.scheme else RelayedLink.new(node, terms, timeout_ms)


func _new_options() -> Options:
	return RelayedOptions.new()
