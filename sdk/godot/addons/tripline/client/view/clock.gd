extends RefCounted
## Estimates the tick that the game should draw, from the ticks of events.
##
## An offset is the server's time less ours, in seconds. Ours ignores [member Engine.time_scale].

const _PERIOD_SECONDS := 1.0
const _MAX_PERIOD_AGE_SECONDS := 3.0
# An error up to this is corrected by running a little faster or slower.
const _MAX_SLEWED_SECONDS := 0.25
const _SLEW_RATE := 0.1

var tick_rate := 0.0
var delay := 0.0
## It changes only in [method advance], so that a frame shows one moment.
var tick := 0.0

var _undelayed_tick := 0.0
var _offset := 0.0
var _advanced_at := 0.0
# Delays only ever lower an offset, so the highest recent one is the best. Older ones must be
# forgotten, because a late server does not make up lost ticks.
var _best_offset := 0.0
var _previous_best_offset := 0.0
var _period_began_at := 0.0
var _sampled_tick := 0.0


func start(rate: float, first_tick: float) -> void:
	if not rate > 0.0:
		return
	tick_rate = rate
	_undelayed_tick = first_tick
	_sampled_tick = first_tick
	_advanced_at = _now()
	_period_began_at = _advanced_at
	_offset = first_tick / rate - _advanced_at
	_best_offset = _offset
	_previous_best_offset = _offset
	advance()


## After a reload has changed the rate, only the motions tell of it.
func adopt_rate(rate: float) -> void:
	if rate != tick_rate:
		start(rate, maxf(_undelayed_tick, _sampled_tick))


## Notes that an event of this tick has just arrived.
func sample(event_tick: float) -> void:
	if event_tick <= _sampled_tick or tick_rate == 0.0:
		return
	var now := _now()
	var offset := event_tick / tick_rate - now
	var age := now - _period_began_at
	if age >= _PERIOD_SECONDS:
		_previous_best_offset = _best_offset if age < _MAX_PERIOD_AGE_SECONDS else offset
		_best_offset = offset
		_period_began_at = now
	_best_offset = maxf(_best_offset, offset)
	_sampled_tick = event_tick


func advance() -> void:
	var now := _now()
	var elapsed := now - _advanced_at
	var behind := maxf(_best_offset, _previous_best_offset) - _offset
	# Far ahead, the clock stands still.
	var limit := elapsed if behind < -_MAX_SLEWED_SECONDS else elapsed * _SLEW_RATE
	_offset += behind if behind > _MAX_SLEWED_SECONDS else clampf(behind, -limit, limit)
	_advanced_at = now
	_undelayed_tick = maxf(_undelayed_tick, (_offset + now) * tick_rate)
	tick = maxf(0.0, _undelayed_tick - delay * tick_rate)


func _now() -> float:
	return Time.get_ticks_usec() / 1e6
