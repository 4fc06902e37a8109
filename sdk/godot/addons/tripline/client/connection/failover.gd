extends RefCounted
## Chooses which node to connect to next, and how long to wait.
##
## A round tries each known node once, in random order to spread clients out. A pause separates
## the rounds.

const Endpoint := preload("endpoint.gd")
const NodeList := preload("node_list.gd")

const MAX_REDIRECTS := 8 # in a row
const UNREACHABLE: Array[String] = ["timeout", "network"]
## An attempt that fails with one of these could succeed on another node.
const NODE_FAILURES: Array[String] = [
	"timeout", "network", "full", "shutdown", "storage", "redirect", "malformed",
]

const _MIN_CONNECT_TIMEOUT_MS := 1000
const _MAX_DOUBLINGS := 12
const _MIN_PAUSE_MS := 250
const _MAX_PAUSE_MS := 8000
const _MAX_TAKEOVER_PAUSE_MS := 1000
const _MIN_SESSION_MS := 1000 # A shorter session does not reset the round, to stop busy loops.

var node: Endpoint
## Whether the last round failed for a reason that may be temporary.
var is_worth_retrying := false

var _nodes: NodeList
var _round := Round.new()
var _silent: Array[Endpoint] = [] # These are tried last.
var _awaits_takeover := false
var _failed_rounds := 0 # Each one doubles the time for connecting.
var _connect_ms := 0 # how long the last successful connect took
var _random := RandomNumberGenerator.new() # The game's own sequence stays as it seeded it.


class Round:
	var tried: Array[Endpoint] = []
	var redirects_in_a_row := 0
	var was_refused := false
	var has_timed_out := false
	var has_dead_redirect := false


func _init(nodes: NodeList) -> void:
	_nodes = nodes
	_choose_untried()


func is_following_redirect() -> bool:
	return _round.redirects_in_a_row > 0


## How long to wait for one of several nodes to accept the connection.
func connect_timeout_ms() -> int:
	return (_MIN_CONNECT_TIMEOUT_MS << _failed_rounds) + 2 * _connect_ms


## Sets [member node]. Returns false if the round is over, so that the caller must pause first.
func next_node(code: String) -> bool:
	var is_unreachable := code in UNREACHABLE
	_round.tried.append(node)
	if code == "redirect" or (is_unreachable and is_following_redirect()):
		_round.has_dead_redirect = true
	if code == "timeout":
		_round.has_timed_out = true
	if not is_unreachable and code != "redirect":
		_round.was_refused = true
	if is_unreachable and node not in _silent:
		_silent.append(node)
	_round.redirects_in_a_row = 0
	if _choose_untried():
		return true
	# Timeouts are worth a retry: a dead room owner is soon replaced, and a slow network needs a
	# longer timeout. A refusal is final, unless some node also sent a redirect.
	_awaits_takeover = _round.has_dead_redirect
	is_worth_retrying = _awaits_takeover or (_round.has_timed_out and not _round.was_refused)
	_failed_rounds = mini(_failed_rounds + int(_round.has_timed_out), _MAX_DOUBLINGS)
	_round = Round.new()
	_choose_untried()
	return false


## Like [method next_node], but it moves to the node that a redirect has named.
func redirect(to: Endpoint) -> bool:
	_round.tried.append(node)
	_round.redirects_in_a_row += 1
	node = to
	if _round.redirects_in_a_row < MAX_REDIRECTS:
		return true
	is_worth_retrying = true
	_awaits_takeover = false
	_round = Round.new()
	return false


func note_connect(connect_ms: int) -> void:
	_silent.erase(node)
	_connect_ms = connect_ms


func note_session_end(session_ms: int) -> void:
	_failed_rounds = 0
	if session_ms >= _MIN_SESSION_MS:
		_round = Round.new()


## Returns its length in milliseconds. Jitter spreads out clients that were dropped together. A dead
## node's port refuses at once, so pauses that kept doubling would outlast a takeover.
func begin_pause(pauses_before: int) -> int:
	_round.redirects_in_a_row = 0
	var longest := _MAX_TAKEOVER_PAUSE_MS if _awaits_takeover else _MAX_PAUSE_MS
	var pause := mini(_MIN_PAUSE_MS << mini(pauses_before, _MAX_DOUBLINGS), longest)
	return roundi(pause * _random.randf_range(0.5, 1.0))


func _choose_untried() -> bool:
	_silent = _silent.filter(func(each: Endpoint) -> bool: return each in _nodes.all)
	var untried := _nodes.all.filter(func(each: Endpoint) -> bool: return each not in _round.tried)
	var preferred := untried.filter(func(each: Endpoint) -> bool: return each not in _silent)
	var candidates := preferred if preferred else untried
	if candidates:
		node = candidates[_random.randi_range(0, candidates.size() - 1)]
	return not candidates.is_empty()
