extends RefCounted
## Measures how many ticks the room is past the shown one when it judges the player's move.

const REF := "move-lag"
const INTERVAL_MS := 250
## Their median ignores pings that were lost and sent again.
const SAMPLES := 9
## A longer round trip is not made up for.
const MAX_SECONDS := 0.5

var ticks := 0.0

var _client: TriplineClient
var _samples: Array[float] = []
var _sent_at_tick := NAN
var _due_ms := 0


func _init(client: TriplineClient) -> void:
	_client = client
	client.pong_event.connect(_on_pong)
	client.state_changed.connect(_forget_ping.unbind(1))


## Call it in each step that needs [member ticks].
func measure(shown_tick: float) -> void:
	var is_due := is_nan(_sent_at_tick) and Time.get_ticks_msec() >= _due_ms
	if is_due and _client.state == TriplineClient.State.JOINED:
		_sent_at_tick = shown_tick
		_client.send({op = "ping", ref = REF})


func _on_pong(event: TriplineEvents.Pong) -> void:
	if str(event.ref) != REF or is_nan(_sent_at_tick):
		return
	_samples.append(event.tick - _sent_at_tick)
	_samples = _samples.slice(-SAMPLES)
	var sorted := _samples.duplicate()
	sorted.sort()
	var most := (_client.delay + MAX_SECONDS) * _client.tick_rate
	ticks = clampf(sorted[sorted.size() >> 1], 0.0, most)
	_forget_ping()


func _forget_ping() -> void:
	_sent_at_tick = NAN
	_due_ms = Time.get_ticks_msec() + INTERVAL_MS
