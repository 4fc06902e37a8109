extends RefCounted
## Notices that a link has gone silent.

const Link := preload("link.gd")

const _QUIET_SHARE := 0.3 # of the allowed silence, before the first ping
const _PING_INTERVAL_MS := 150
const _MIN_CHECKS := 3

var _link: Link
var _round_trip_ms: int
var _heard_at_ms := 0
var _checks := 0 # since it was last heard
var _first_check_at_ms := 0
var _last_check_at_ms := 0


func _init(link: Link, round_trip_ms: int) -> void:
	_link = link
	_round_trip_ms = round_trip_ms


## Pings so often that packet loss alone cannot explain the silence. The time counts from the first
## ping, so a game that was itself stalled does not blame the node.
func is_silent(allowed_ms: int) -> bool:
	var now := Time.get_ticks_msec()
	if _heard_at_ms != _link.heard_at_ms:
		_heard_at_ms = _link.heard_at_ms
		ask_again()
	var quiet_ms := allowed_ms * _QUIET_SHARE
	if now - _heard_at_ms < quiet_ms:
		return false
	var patience_ms := allowed_ms - quiet_ms + 4 * _round_trip_ms
	if _checks >= _MIN_CHECKS and _last_check_at_ms - _first_check_at_ms > patience_ms:
		return true
	if _checks == 0 or now - _last_check_at_ms >= _PING_INTERVAL_MS:
		if _checks == 0:
			_first_check_at_ms = now
		if _checks == 0 or _link.can_lose_packets:
			_link.ping()
		_checks += 1
		_last_check_at_ms = now
	return false


## Gives a silent node another series of pings to answer.
func ask_again() -> void:
	_checks = 0
