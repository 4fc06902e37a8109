extends RefCounted
## Finds out whether a silent link has lost only its path, as when the client's address has changed.
##
## That is so if the node accepts a new link, and the old one then still gets no answer. The old
## link is kept meanwhile, so it outlasts a mere outage.

const Link := preload("link.gd")
const Liveness := preload("liveness.gd")

const SILENCE_MS := 2000

const _RETRY_MS := 2000 # Each try has a new socket, because the network may change again.

var _link: Link # It sends no hello.
var _opened_at_ms := 0
var _old_heard_at_ms := 0
var _has_reached_node := false


func is_path_lost(old: Link, liveness: Liveness, open_link: Callable) -> bool:
	if old.heard_at_ms != _old_heard_at_ms:
		_old_heard_at_ms = old.heard_at_ms
		_has_reached_node = false
		_link = null
	if not liveness.is_silent(SILENCE_MS):
		return false
	if _has_reached_node:
		return true
	if not _link or Time.get_ticks_msec() - _opened_at_ms > _RETRY_MS + _link.handshake_ms:
		_link = open_link.call()
		_opened_at_ms = Time.get_ticks_msec()
	_link.receive()
	# A node with another key counts too: reconnecting then tells the game about it.
	_has_reached_node = _link.phase == Link.Phase.OPEN or _link.is_distrusted
	if _has_reached_node:
		_link.close(true)
		liveness.ask_again()
	return false
