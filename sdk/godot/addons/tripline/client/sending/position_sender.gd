extends RefCounted
## Gets the player's newest position to the server.
##
## Positions can be lost, and are not ordered with commands. So each carries a trail of the last
## corners, and the newest is sent again reliably (a "repeat") whenever the server may lack it.

const Link := preload("../connection/link.gd")
const Path := preload("path.gd")
const Writer := preload("../wire/writer.gd")

const _MAX_TRAIL := 8
const _KEEP_CORNER_MS := 1500
const _REPEAT_AFTER_MS := 100
const _OUTAGE_MS := 1000 # ENet's own ping would have been acknowledged by now.
# Without vsync a game can move more often than a server takes messages.
const _MIN_INTERVAL_MS := 4
# TCP drops nothing, so on a congested connection positions are held back.
const _CONGESTED_BYTES := 4096

## It is null unless the client has joined.
var link: Link
## It is null while the player has no position.
var path: Path
var yaw := NAN
var epoch := 0
var is_seated := false
var needs_repeat := false

var _writer := Writer.new()
var _trail := PackedVector3Array()
var _turned_at_ms := PackedInt64Array()
var _trail_clock_ms := 0
# Counting from 1 tells the server, before the first corner, that trails will come.
var _corner_count := 1
var _unsent_corners := 0
var _is_unsent := false
var _moved_at_ms := 0
var _sent_at_ms := -_MIN_INTERVAL_MS
var _repeat_in_flight_until_ms := 0
var _presses_in_flight := 0
var _has_moved_since_press := false


## Forgets the path so far. With [constant Vector3.INF], the player has no position.
func restart(pos: Vector3) -> void:
	path = Path.new(pos) if pos.is_finite() else null
	_trail.clear()
	_turned_at_ms.clear()
	_unsent_corners = 0
	_is_unsent = false
	needs_repeat = false
	_has_moved_since_press = false


func move(pos: Vector3) -> void:
	if not path:
		restart(pos)
	_expire_corners()
	_extend(pos)
	_has_moved_since_press = _presses_in_flight > 0
	if _unsent_corners >= _MAX_TRAIL:
		flush()
	poll()


func poll() -> void:
	var now := Time.get_ticks_msec()
	if not link or link.buffered_bytes() >= _CONGESTED_BYTES:
		return
	if now - _sent_at_ms >= _MIN_INTERVAL_MS:
		flush()
	if now - _moved_at_ms >= _REPEAT_AFTER_MS:
		repeat()


func flush() -> void:
	if _is_unsent:
		_send(false)


func repeat() -> void:
	if needs_repeat and link:
		_send(true)
		# Godot does not tell when a packet is acknowledged. This leaves time for one resend.
		_repeat_in_flight_until_ms = _sent_at_ms + 3 * link.round_trip_ms + _REPEAT_AFTER_MS


## Leads the entity from where the server has it to where the game has, round the same corners.
func resend_path(from: Vector3) -> void:
	var points := path.corners_after(from)
	points.append(path.end)
	restart(from)
	for point in points:
		_extend(point)
		if _unsent_corners == _MAX_TRAIL:
			repeat()


## It must not if an older repeat could still arrive after it, and pull the player back.
func may_press_move() -> bool:
	if not link or not path:
		return false
	var has_moved_since_repeat := link.can_lose_packets and needs_repeat
	return not has_moved_since_repeat or Time.get_ticks_msec() > _repeat_in_flight_until_ms


## The fields with which a press makes the game's last move.
func move_fields() -> Dictionary:
	var fields := {"epoch": epoch}
	if not is_seated:
		fields["pos"] = path.end
	if not is_nan(yaw):
		fields["yaw"] = yaw
	return fields


## A press has no trail, so one goes just ahead of it.
func begin_press() -> void:
	_presses_in_flight += 1
	if needs_repeat and _trail:
		_is_unsent = true


## If the press arrived late, its position has overwritten a newer one.
func end_press() -> void:
	_presses_in_flight = maxi(_presses_in_flight - 1, 0)
	if _presses_in_flight == 0 and _has_moved_since_press:
		needs_repeat = true
		_has_moved_since_press = false


func lose_link() -> void:
	link = null
	_presses_in_flight = 0


# The clock stops during an outage, so that corners do not expire before the server has them.
func _expire_corners() -> void:
	var now := Time.get_ticks_msec()
	if link and now - link.heard_at_ms < _OUTAGE_MS:
		_trail_clock_ms += now - _moved_at_ms
	_moved_at_ms = now
	while _trail.size() > _unsent_corners and _trail_clock_ms - _turned_at_ms[0] > _KEEP_CORNER_MS:
		_drop_oldest_corner()


func _extend(to: Vector3) -> void:
	var from := path.end
	if path.extend(to):
		if _trail.size() == _MAX_TRAIL:
			_drop_oldest_corner()
		_trail.append(from)
		_turned_at_ms.append(_trail_clock_ms)
		_corner_count += 1
		_unsent_corners += 1
	_is_unsent = true
	needs_repeat = true


func _drop_oldest_corner() -> void:
	_trail.remove_at(0)
	_turned_at_ms.remove_at(0)


func _send(reliably: bool) -> void:
	if not link:
		return
	if not (is_seated and is_nan(yaw)):
		link.send_position(_writer.write(_message()), reliably)
	_sent_at_ms = Time.get_ticks_msec()
	_is_unsent = false
	_unsent_corners = 0
	needs_repeat = link.can_lose_packets and not reliably
	if not link.can_lose_packets:
		_trail.clear()
		_turned_at_ms.clear()


func _message() -> Variant:
	if is_seated:
		return move_fields().merged({"op": "move"})
	var numbers := [path.end.x, path.end.y, path.end.z, null, epoch, _corner_count & 0xFFFFFFFF]
	if not is_nan(yaw):
		numbers[3] = yaw
	for corner in _trail:
		numbers.append_array([corner.x, corner.y, corner.z])
	return numbers
