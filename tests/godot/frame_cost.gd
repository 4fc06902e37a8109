extends SceneTree
## Joins, and prints the milliseconds of a frame at 60 a second, which reads every object's pose.

const _WARM_UP := 60
const _FRAMES := 300

var _client := TriplineClient.new()
var _costs := PackedFloat64Array()
var _join_cost := 0.0
var _reports := 0


func _initialize() -> void:
	Engine.max_fps = 60
	_client.address = OS.get_cmdline_user_args()[0]
	_client.object_moved.connect(func(_object: TriplineObject) -> void: _reports += 1)
	_client.join(Vector3.ZERO)
	_client.send(TriplineCommands.Subscribe.new().with_positions(20))


func _process(_delta: float) -> bool:
	var began := Time.get_ticks_usec()
	var had_view := not _client.visible.is_empty()
	_client.poll()
	for object: TriplineObject in _client.visible.values():
		var _pose := object.transform
	var cost := (Time.get_ticks_usec() - began) / 1000.0
	if had_view:
		_costs.append(cost)
	else:
		_join_cost = maxf(_join_cost, cost)
	if _costs.size() == _WARM_UP:
		_reports = 0
	return _costs.size() == _WARM_UP + _FRAMES or _client.failure


func _finalize() -> void:
	var costs := _costs.slice(_WARM_UP)
	var total := 0.0
	for cost in costs:
		total += cost
	costs.sort()
	print("mean %.2f ms, 95%% within %.2f ms, joining %.0f ms; %d objects, %d reports" % [
		total / _FRAMES, costs[int(0.95 * _FRAMES)], _join_cost, _client.visible.size(), _reports])
	_client.free()
