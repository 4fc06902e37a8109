extends RefCounted
## One client of the driver. It has a method for each request.

const Relayed := preload("relayed.gd")

var client: TriplineClient

var _events := []
var _answers := []
var _is_z_up := false
var _mirror: Dictionary[String, Dictionary] = {} # the view, as far as the signals tell of it


func _init(who: String, certificate: X509Certificate, has_relay: bool) -> void:
	client = Relayed.new() if has_relay else TriplineClient.new()
	client.player_name = _given(who)
	client.certificate = certificate
	for kind in TriplineEvents.KINDS:
		client.connect(kind + "_event", _on_event)
	client.object_added.connect(_copy)
	client.object_changed.connect(_copy)
	client.object_removed.connect(_forget)


func join(address: String, role: String, timeout: String, reconnect: String, jwt: String) -> String:
	client.address = address.replace("+", ",")
	client.role = role
	client.timeout = _given(timeout).to_float()
	client.reconnect_time = reconnect.to_float()
	client.token = _given(jwt)
	if role != "player":
		client.player_name = ""
	return client.join(Vector3(-10, 0, 0) if role == "player" else Vector3.INF)


func move(x: String, y: String, z: String) -> String:
	return client.move(_vector(x, y, z))


func turn(x: String, y: String, z: String, yaw: String) -> String:
	return client.move(_vector(x, y, z), _number(yaw))


func press() -> String:
	return client.press()


## NAN means no tick to the add-on, so the scenario's bad tick is infinity here.
func press_on(target: String, tick: String) -> String:
	return client.press(target, INF if tick == "nan" else _number(tick))


func swing(target: String) -> Dictionary:
	client.press(target)
	var seen := client.visible[target]
	return {"pos": _plain(seen.pos), "pose_tick": seen.pose_tick}


func act(action: String, x: String, y: String, z: String, tick: String) -> String:
	return client.act(action, _vector(x, y, z) if _given(x) else Vector3.ZERO, _number(tick))


func release() -> String:
	return client.release()


func leave() -> void:
	client.leave()


func token(jwt: String) -> void:
	client.token = jwt


func delay(seconds: String) -> String:
	client.delay = seconds.to_float()
	return "" if client.delay == seconds.to_float() else client.refusal.code


func seen_tick(target: String) -> Dictionary:
	return {"tick": _plain(client.seen_tick_of(_given(target)))}


func pose_at(name: String, tick: String) -> Dictionary:
	var found: Variant = client.pose_at(name, tick.to_float())
	if found == null:
		return {}
	var pose: Transform3D = found
	var yaw := TriplineAxes.yaw_of(pose)
	if _is_z_up:
		yaw = rad_to_deg(atan2(pose.basis.x.y, pose.basis.x.x))
	return _plain({"pos": pose.origin, "yaw": yaw, "rot": pose.basis.get_rotation_quaternion(),
			"scale": pose.basis.get_scale().snappedf(1.0 / (1 << 18))})


func add_gold(entity: String, amount: String, key: String) -> void:
	var command := TriplineCommands.Add.new("gold", amount.to_float()).with_entity(entity)
	_request(command.with_key(key) if _given(key) else command)


func spawn(name: String) -> void:
	_request(TriplineCommands.Spawn.new(name).with_pos(Vector3(1.5, 2, -3)).with_tags(["a", "b"])
			.with_vars({owner = "Zoë"}).with_shape("sphere").with_radius(0.5)
			.with("trigger", {id = 7}))


func subscribe(kind: String, entity: String) -> void:
	_request(TriplineCommands.Subscribe.new().with_events([kind]).with_entities([entity]))


func positions(hertz: String) -> void:
	_request({op = "subscribe", positions = hertz.to_float()})


func poll() -> Dictionary:
	client.poll()
	var visible := {}
	var settled := {}
	for object: TriplineObject in client.visible.values():
		settled[object.entity] = _all_but_pose(object)
		visible[object.entity] = settled[object.entity].merged(_read(object, [
			"yaw", "rot", "scale", "pose_tick", "local_pos", "local_yaw"]))
		visible[object.entity]["pos"] = _plain(object.pos) if object.has_pos else null
	assert(settled == _mirror, "the signals tell of %s, but the view has %s" % [_mirror, settled])
	var answer := _read(client, ["entity", "epoch", "tick", "tick_rate", "inside"]).merged({
		"events": _events, "answers": _answers, "visible": visible,
		"state": str(TriplineClient.State.find_key(client.state)).to_lower(),
		"ride": _read(client.ride, ["mode", "carrier", "pos", "yaw"]),
		"focused": client.focused.map(_read.bind(["target", "prompt", "hold"])),
	})
	answer["failure"] = _read(client.failure, ["code"]).get("code")
	answer["message"] = str(client.failure)
	_events = []
	_answers = []
	return answer


func _request(command: Variant) -> void:
	var reply := await client.request(command)
	var error := reply as TriplineEvents.ErrorEvent
	_answers.append(error.code if error else reply.ev)


# A field that the event's class has is read from there.
func _on_event(event: TriplineEvents.Event) -> void:
	var read := {}
	for key: String in event.fields:
		var property := "var_" if key == "var" else key
		var is_typed := property in event and event.fields[key] != null
		read[key] = _plain(event.get(property)) if is_typed else event.fields[key]
	_events.append(read)
	if event is TriplineEvents.Welcome:
		_is_z_up = read.get("up") == "z"


func _copy(object: TriplineObject) -> void:
	_mirror[object.entity] = _all_but_pose(object)


func _forget(object: TriplineObject) -> void:
	_mirror.erase(object.entity)


static func _all_but_pose(object: TriplineObject) -> Dictionary:
	var read := _read(object, [
		"prefab", "tags", "vars", "enabled", "used", "inside", "mode", "carrier"])
	read["focused"] = object.focused.map(func(focus: TriplineFocus) -> String: return focus.target)
	return read


static func _read(object: Object, properties: Array) -> Dictionary:
	var read := {}
	for property: String in properties if object else []:
		var value: Variant = object.get(property)
		read[property] = null if value is String and not value else _plain(value)
	return read


# JSON would write a vector as text, and has no NAN.
static func _plain(value: Variant) -> Variant:
	match typeof(value):
		TYPE_VECTOR3:
			return [value[0], value[1], value[2]]
		TYPE_QUATERNION:
			return [value[0], value[1], value[2], value[3]]
		TYPE_FLOAT when is_nan(value):
			return null
		TYPE_ARRAY:
			return Array(value).map(_plain)
		TYPE_DICTIONARY:
			var copy := {}
			for key: String in value:
				copy[key] = _plain(value[key])
			return copy
	return value


static func _given(word: String) -> String:
	return "" if word == "-" else word


static func _number(word: String) -> float:
	return NAN if word in ["-", "nan"] else word.to_float()


static func _vector(x: String, y: String, z: String) -> Vector3:
	return Vector3(_number(x), _number(y), _number(z))
