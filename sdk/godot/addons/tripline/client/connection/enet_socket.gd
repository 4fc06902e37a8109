extends RefCounted
## An ENet connection to one IP address, with or without DTLS.

const Trust := preload("trust.gd")

const _CHANNELS := 2

var host := ENetConnection.new()
var peer: ENetPacketPeer
var ip: String


## Returns [constant ERR_UNAVAILABLE] if this build of Godot has no DTLS under its ENet.
func open(address: String, port: int, terms: Trust.Terms) -> Error:
	ip = address
	var error := host.create_host(1, _CHANNELS)
	if error == OK and terms.tls:
		error = host.dtls_client_setup(terms.host_name, terms.tls)
	if error == OK:
		peer = host.connect_to_host(ip, port, _CHANNELS)
	return ERR_CANT_CONNECT if error == OK and not peer else error


## Returns an event, as [method ENetConnection.service] does.
func service() -> Array:
	var event := host.service()
	# After the end of a DTLS session every call fails, but packets from before it may still wait.
	return host.service() if event[0] == ENetConnection.EVENT_ERROR else event


func flush() -> void:
	host.flush()
