extends RefCounted
## Keeps a client in its room across connections.
##
## When an attempt or a connection ends, it tries another node, pauses and tries again, or closes.

## A connection that had a welcome has ended, and another attempt follows.
signal lost(cause: TriplineFailure)
## While reconnecting, a node has failed to prove who it is.
signal distrusted(cause: TriplineFailure)
signal closed

const Attempt := preload("attempt.gd")
const Failover := preload("failover.gd")
const Fields := preload("../wire/fields.gd")
const Link := preload("link.gd")
const Options := preload("options.gd")
const Writer := preload("../wire/writer.gd")

enum State { IDLE, JOINING, JOINED, RECONNECTING, LEAVING, CLOSED }

# The server sends these only to end a session for good.
const _ENDS_SESSION: Array[String] = ["replaced", "deleted", "kicked", "banned"]
const _FATAL: Array[String] = [
	"version", "forbidden", "bad_value", "limit", "unsupported", "unknown",
]
const _STABLE_CONNECTION_MS := 10000 # A shorter connection does not reset the back-off.
const _FIRST_JOIN_ATTEMPTS := 3

var state := State.IDLE
## Why it has closed. Until then, why the last attempt or connection failed.
var failure: TriplineFailure
var link: Link:
	get: return _attempt.link if _attempt else null

var _options: Options
var _hello_fields: Callable
var _failover: Failover
var _attempt: Attempt
var _handover_token := ""
var _resume_key := ""
var _was_redirected := false
var _pause_count := 0
var _paused_until_ms := 0
var _began_at_ms := 0 # joining, reconnecting or leaving


## [param hello_fields] is called as each attempt begins.
func join(options: Options, hello_fields: Callable) -> void:
	_options = options
	_hello_fields = hello_fields
	_failover = Failover.new(options.nodes)
	state = State.JOINING
	_began_at_ms = Time.get_ticks_msec()
	_begin_attempt()


func leave() -> void:
	if state == State.JOINED:
		state = State.LEAVING
		_began_at_ms = Time.get_ticks_msec()
		link.leave()
	elif state != State.LEAVING:
		close(null)


func close(cause: TriplineFailure) -> void:
	if state == State.CLOSED:
		return
	if _attempt:
		link.close(true)
	_attempt = null
	failure = cause
	state = State.CLOSED
	closed.emit()


## Returns an empty dictionary if there is none.
func next_event(may_read: bool) -> Dictionary:
	while _attempt:
		var event := _attempt.next_event(may_read)
		if event.is_empty():
			break
		if _is_for_game(event):
			return event
	if may_read and state != State.IDLE and state != State.CLOSED:
		_supervise()
	return {}


func _is_for_game(event: Dictionary) -> bool:
	match event["ev"]:
		"redirect":
			_follow_redirect(event)
			return false
		_ when state == State.LEAVING and Fields.text(event, "ref") == Link.LEAVE_REF:
			close(null)
			return false
		"error":
			var code := Fields.text(event, "code")
			code = code if code in TriplineEvents.CODES else "unknown"
			_attempt.last_error = TriplineFailure.new(code, Fields.text(event, "message"))
			var tries_another := state == State.JOINING and _options.nodes.all.size() > 1
			return not (tries_another and code in Failover.NODE_FAILURES or _is_stale(code))
		"welcome" when state != State.LEAVING:
			state = State.JOINED
			failure = null
			_handover_token = ""
			_resume_key = Fields.text(event, "resume")
			_failover.note_connect(_attempt.connect_ms)
	return true


func _supervise() -> void:
	var now := Time.get_ticks_msec()
	if state == State.LEAVING:
		if _attempt.failure or now - _began_at_ms > _options.timeout_ms:
			close(null)
		return
	if _attempt and not _attempt.failure:
		if state == State.JOINED:
			_attempt.check_liveness()
		elif _options.nodes.all.size() > 1:
			_attempt.check_joining(_failover.connect_timeout_ms())
		else:
			_attempt.check_joining(_options.timeout_ms)
	if _attempt and _attempt.failure:
		_recover()
	elif _is_overdue():
		close(failure)
	elif not _attempt and now >= _paused_until_ms:
		_begin_attempt()


# The hello is made together with its link, so the link's terms are for the token that it carries.
func _begin_attempt() -> void:
	var token := _handover_token if _handover_token else _options.token
	var terms := _options.trust.terms_for(_failover.node, token)
	if terms.refusal:
		close(_at_node(terms.refusal))
		return
	var hello := {"op": "hello", "version": 1}.merged(_options.identity)
	hello.merge(_hello_fields.call())
	if token:
		hello["token"] = token
	if _resume_key:
		hello["resume"] = _resume_key
	_attempt = Attempt.new(_options, _failover.node, terms, Writer.new().write(hello))


func _is_in_cluster() -> bool:
	return _was_redirected or _options.nodes.all.size() > 1


# Whether a node refused a resume key or a handover token, and may admit the client without it.
func _is_stale(code: String) -> bool:
	var has_credentials := _handover_token or _resume_key
	return code == "unauthorized" and state != State.JOINED and _is_in_cluster() and has_credentials


# An attempt that a server has accepted may finish, and so may the redirects that follow from it.
func _is_overdue() -> bool:
	if (_attempt and _attempt.was_accepted) or _failover.is_following_redirect():
		return false
	var elapsed_ms := Time.get_ticks_msec() - _began_at_ms
	if state == State.RECONNECTING:
		return elapsed_ms > _options.reconnect_ms
	return elapsed_ms > _options.timeout_ms and _pause_count > 0 and _is_in_cluster()


func _at_node(cause: TriplineFailure) -> TriplineFailure:
	return TriplineFailure.new(cause.code, _failover.node.host_and_port() + ": " + cause.message)


# A server that disconnects a client gives the cause twice: in an `error` event, and as the code of
# the disconnect. Either may be lost.
func _cause_of_end() -> TriplineFailure:
	var error := _attempt.last_error
	var explains := error and (
			state != State.JOINED or error.code in _ENDS_SESSION
			or (link.was_ended_by_server and error.code == _attempt.failure.code)
	)
	return error if explains else _at_node(_attempt.failure)


func _recover() -> void:
	var cause := _cause_of_end()
	if cause.code in _ENDS_SESSION or cause.code in _FATAL:
		close(cause)
		return
	# For a first join, one node's refusal says more than another's silence.
	if state != State.JOINING or cause.code not in Failover.UNREACHABLE or not failure:
		failure = cause
	var is_distrusted := link.is_distrusted
	var is_prompt := _attempt.has_lost_path or (_is_stale(cause.code) and not is_distrusted)
	var was_cut_short := _attempt.was_accepted and cause.code == "timeout"
	if not _end_attempt(cause):
		return
	_was_redirected = _was_redirected or cause.code == "redirect"
	# An impostor has seen no credentials, so they are kept.
	if is_distrusted and state == State.RECONNECTING:
		distrusted.emit(cause)
	elif cause.code == "unauthorized" and not is_distrusted:
		_handover_token = ""
		_resume_key = ""
	var is_node_failure := cause.code in Failover.NODE_FAILURES
	if is_prompt or ((is_node_failure or is_distrusted) and _failover.next_node(cause.code)):
		return
	if _is_in_cluster():
		_pause(is_node_failure and _failover.is_worth_retrying)
	else:
		_pause(was_cut_short and _pause_count + 1 < _FIRST_JOIN_ATTEMPTS)


func _follow_redirect(redirect: Dictionary) -> void:
	if state == State.LEAVING:
		close(null)
		return
	var target := _options.nodes.learn(redirect, _failover.node)
	_was_redirected = true
	if Fields.text(redirect, "token"):
		_handover_token = redirect["token"]
	if state == State.JOINED:
		_resume_key = "" # Only the old node knows it.
	if not target:
		_attempt.end("malformed", "it redirects to the node \"%s\", which has no valid %s" % [
			Fields.text(redirect, "node"), "--http" if _failover.node.scheme else "address"])
		return
	var cause := _at_node(TriplineFailure.new("redirect", "the room moves to %s" % target))
	if state == State.JOINED:
		failure = cause
	if _end_attempt(cause) and not _failover.redirect(target):
		var message := "%d redirects in a row have led to no node that has the room"
		failure = _at_node(TriplineFailure.new("redirect", message % Failover.MAX_REDIRECTS))
		_pause(true)


# Returns false if it has closed, because reconnecting is turned off.
func _end_attempt(cause: TriplineFailure) -> bool:
	var now := Time.get_ticks_msec()
	var session_ms := now - _attempt.since_ms
	if state == State.JOINED and _options.reconnect_ms == 0:
		close(cause)
		return false
	link.close(false)
	_attempt = null
	_paused_until_ms = now
	if state == State.JOINED:
		state = State.RECONNECTING
		_began_at_ms = now
		if session_ms >= _STABLE_CONNECTION_MS:
			_pause_count = 0
		_failover.note_session_end(session_ms)
		lost.emit(cause)
	return true


func _pause(is_first_join_worth_it: bool) -> void:
	if state == State.JOINING and not is_first_join_worth_it:
		close(failure)
	else:
		_paused_until_ms += _failover.begin_pause(_pause_count)
		_pause_count += 1
