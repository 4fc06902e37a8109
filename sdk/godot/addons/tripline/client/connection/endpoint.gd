extends RefCounted
## The address of one server.

const Endpoint := preload("endpoint.gd")

const _FORM := r"^(?:(?<scheme>\w+)://)?(?:(?<name>[\w.-]{1,253})|\[(?<ipv6>[\da-fA-F:.]+)\])" \
		+ r"(?::(?<port>\d{1,5}))?(?<path>[/?][!-~]*)?$"
const _DEFAULT_PORTS := {"ws": 80, "wss": 443}

## It is empty for ENet.
var scheme := ""
var host := ""
var port := 0
var path := ""


## Returns null for text that is neither HOST:PORT nor a URL.
static func parse(text: String) -> Endpoint:
	var found := RegEx.create_from_string(_FORM).search(text)
	if not found:
		return null
	var parsed := Endpoint.new()
	parsed.scheme = found.get_string("scheme").to_lower()
	parsed.host = (found.get_string("name") + found.get_string("ipv6")).to_lower()
	parsed.port = _DEFAULT_PORTS.get(parsed.scheme, 0)
	if found.get_string("port"):
		parsed.port = found.get_string("port").to_int()
	parsed.path = found.get_string("path")
	if found.get_string("ipv6") and not parsed.host.is_valid_ip_address():
		return null
	parsed.host = _spelled_out(parsed.host)
	if parsed.port < 1 or parsed.port > 65535 or (parsed.path and not parsed.scheme):
		return null
	if parsed.scheme and parsed.path in ["", "/"]:
		parsed.path = "/v1/ws"
	return parsed


static func is_loopback_address(ip: String) -> bool:
	return ip.is_valid_ip_address() and (ip.begins_with("127.") or ip == "0:0:0:0:0:0:0:1")


func is_loopback() -> bool:
	return host == "localhost" or is_loopback_address(host)


func is_wildcard() -> bool:
	return host.lstrip("0.:").is_empty()


func host_and_port() -> String:
	return ("[%s]:%d" if ":" in host else "%s:%d") % [host, port]


func _to_string() -> String:
	return (scheme + "://" if scheme else "") + host_and_port() + path


# Godot 4.6 misreads a "::" within an address: it takes 2001:db8::1 for 2001:db8:1::1.
static func _spelled_out(text: String) -> String:
	if "::" not in text or "." in text:
		return text
	var groups := text.get_slice("::", 0).split(":", false)
	var last_groups := text.get_slice("::", 1).split(":", false)
	while groups.size() + last_groups.size() < 8:
		groups.append("0")
	return ":".join(groups + last_groups)
