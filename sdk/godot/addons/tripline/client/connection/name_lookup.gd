extends RefCounted
## Finds a host's addresses, on the engine's resolver thread.

var addresses: Array[String] = []

var _query := IP.RESOLVER_INVALID_ID


func _init(host: String) -> void:
	if host.is_valid_ip_address():
		addresses.append(host)
	else:
		IP.clear_cache(host) # The engine's cache never expires, and a server may have moved.
		_query = IP.resolve_hostname_queue_item(host)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _query != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_query)


func is_done() -> bool:
	if _query == IP.RESOLVER_INVALID_ID:
		return true
	var status := IP.get_resolve_item_status(_query)
	if status == IP.RESOLVER_STATUS_DONE:
		addresses.assign(IP.get_resolve_item_addresses(_query))
	return status != IP.RESOLVER_STATUS_WAITING
