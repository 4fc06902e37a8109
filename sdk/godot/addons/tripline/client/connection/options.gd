extends RefCounted
## What a client's properties were when it began to join. Only the token changes after that.

const Endpoint := preload("endpoint.gd")
const EnetLink := preload("enet_link.gd")
const Link := preload("link.gd")
const NodeList := preload("node_list.gd")
const Trust := preload("trust.gd")
const WebSocketLink := preload("websocket_link.gd")

const _MAX_SECONDS := 2e6 # ENet counts milliseconds in 31 bits.

var nodes := NodeList.new()
var trust: Trust
var token := ""
## The fields of the hello that say who joins, and where.
var identity := {}
var timeout_ms := 10000
## Whether a shorter silence ends a connection to one of several nodes.
var fails_over_fast := true
var reconnect_ms := 0


## Takes seconds. A timeout of 0 leaves the default.
func set_times(timeout: float, reconnect_time: float) -> void:
	reconnect_ms = ceili(minf(reconnect_time, _MAX_SECONDS) * 1000.0)
	fails_over_fast = timeout == 0.0
	if timeout > 0.0:
		timeout_ms = ceili(minf(timeout, _MAX_SECONDS) * 1000.0)


func open_link(node: Endpoint, terms: Trust.Terms) -> Link:
	if node.scheme:
		return WebSocketLink.new(node, terms)
	return EnetLink.new(node, terms, timeout_ms)
