extends SceneTree
## The shared scenario's driver. Its arguments are a certificate's path, and `relay`.

const Driven := preload("driven.gd")

var _clients: Dictionary[String, Driven] = {}
var _certificate: X509Certificate
var _has_relay := false


func _initialize() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument == "relay":
			_has_relay = true
		else:
			_trust(argument)
	var words := _read_request()
	while words:
		print(JSON.stringify(_answer(words[0], words[1], Array(words.slice(2))), "", false, true))
		words = _read_request()
	quit()


func _read_request() -> PackedStringArray:
	return OS.read_string_from_stdin(1 << 16).strip_edges().split(" ", false)


func _trust(path: String) -> void:
	_certificate = load(path) if path != "-" else null


func _answer(request: String, who: String, words: Array) -> Dictionary:
	if request == "trust":
		_trust(who)
		return {}
	if request == "free":
		_clients.clear()
		for client in root.get_children():
			client.free()
		return {}
	if request == "join":
		_clients[who] = Driven.new(who, _certificate, _has_relay)
		root.add_child(_clients[who].client)
	var answer: Variant = _clients[who].callv(request, words)
	if answer is Dictionary:
		return answer
	return {"refused": answer} if answer else {}
