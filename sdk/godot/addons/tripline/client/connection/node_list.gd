extends RefCounted
## The nodes that a client knows: those in its address, and those that redirects have named.

const Endpoint := preload("endpoint.gd")
const Fields := preload("../wire/fields.gd")

const _MAX_LISTED := 32
const _MAX_KNOWN := 64

## The listed ones come first.
var all: Array[Endpoint] = []

var _listed := 0


## Returns null if the address is valid.
func parse(address: String, has_udp: bool) -> TriplineFailure:
	var items := address.split(",")
	if items.size() > _MAX_LISTED:
		return TriplineFailure.new("limit", "the address lists more than %d nodes" % _MAX_LISTED)
	for item in items:
		var node := Endpoint.parse(item.strip_edges())
		if not node or node.scheme not in ["", "ws", "wss"]:
			var message := 'the address is "%s", must be HOST:PORT, or a ws:// or wss:// URL'
			return TriplineFailure.new("bad_value", message % item.strip_edges())
		if not node.scheme and not has_udp:
			return TriplineFailure.new("unsupported", (
					'the address "%s" is for UDP, which a browser lacks: start the server with '
					+ "--http, and use wss://HOST:PORT with that port") % node)
		_add(node)
	_listed = all.size()
	return null


## Returns the node that [param from] redirects to, or null. A URL keeps its path and its TLS.
func learn(redirect: Dictionary, from: Endpoint) -> Endpoint:
	var text := Fields.text(redirect, "http" if from.scheme else "address")
	var node := Endpoint.parse(text.trim_prefix("http://").trim_prefix("https://"))
	if not node or node.scheme or node.is_wildcard():
		return null
	if from.scheme:
		node.scheme = "wss" if text.begins_with("https://") else from.scheme
		node.path = from.path
	return _add(node)


func _add(node: Endpoint) -> Endpoint:
	for known in all:
		if str(known) == str(node):
			return known
	if all.size() == _MAX_KNOWN:
		all.remove_at(_listed)
	all.append(node)
	return node
