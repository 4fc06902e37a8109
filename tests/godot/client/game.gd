extends SceneTree
## Runs the method that its first argument names, as a game would. The second is an address.

const NodeList := preload("res://addons/tripline/client/connection/node_list.gd")
const WebSocketLink := preload("res://addons/tripline/client/connection/websocket_link.gd")

var _address := OS.get_cmdline_user_args()[1]


## Queues packets as a browser does.
class BrowserLink:
	extends WebSocketLink

	func _is_in_browser() -> bool:
		return true


class Asker:
	extends Node

	func ask(client: TriplineClient) -> void:
		print(await client.request({op = "ping"}))


func _initialize() -> void:
	Engine.max_fps = 120
	await process_frame
	await call(OS.get_cmdline_user_args()[0])
	quit()


func quitting() -> void:
	var client := await _joined("ann")
	client.send({op = "subscribe", positions = 60})
	client.move(Vector3(-9, 0, 0))
	OS.delay_msec(200) # Unread packets make a TCP socket close with a reset.


func leaving_with_unread_events() -> void:
	var client := await _joined("ann", 600.0)
	client.send({op = "ping"})
	OS.delay_msec(200)
	client.move(Vector3.ZERO)
	client.leave()
	while client.state != TriplineClient.State.CLOSED:
		await process_frame


func freeing_in_a_handler() -> void:
	var client := await _joined("ann")
	client.enter_event.connect(client.queue_free.unbind(1))
	client.move(Vector3.ZERO)
	await client.tree_exited
	var other := _client("boss")
	other.role = "backend"
	other.join()
	while (await other.request({op = "query", entity = "ann"})).ev != "error":
		await process_frame


func freeing_with_a_request() -> void:
	var client := _client("ann")
	client.join()
	var asker := Asker.new()
	root.add_child(asker)
	asker.ask(client)
	client.free()


func calling_back() -> void:
	var client := _client("ann")
	var log: Array[String] = []
	client.state_changed.connect(func(state: TriplineClient.State) -> void:
		log.append(TriplineClient.State.find_key(state))
		if state == TriplineClient.State.CLOSED and not client.room:
			client.room = "second"
			client.join(Vector3.ZERO))
	client.event_received.connect(client.poll.unbind(1))
	client.enter_event.connect(func(_event: TriplineEvents.Enter) -> void:
		log.append("enter %s, join %s" % [client.inside, client.join()])
		client.leave())
	client.exit_event.connect(func(event: TriplineEvents.Exit) -> void: log.append(event.reason))
	client.join(Vector3.ZERO)
	while log.count("CLOSED") < 2:
		await process_frame
	print("\n".join(log))


func pausing() -> void:
	var client := await _joined("ann")
	paused = true
	Engine.time_scale = 0.0
	var began := client.tick
	while client.tick < began + 3:
		await process_frame
	client.move(Vector3.ZERO)
	var enter: TriplineEvents.Enter = await client.enter_event
	print(enter.trigger)


func moving_very_often() -> void:
	var client := await _joined("ann")
	for step in 30000:
		client.move(Vector3(-10, 0, step / 30000.0))
	var pong := await client.request(TriplineCommands.Ping.new())
	print(pong.ev)


func joining_by_itself() -> void:
	var client := TriplineClient.new()
	client.address = _address
	client.auto_join = true
	root.add_child(client)
	var welcome: TriplineEvents.Welcome = await client.welcome_event
	print(welcome.entity)


func failing_by_itself() -> void:
	var client := TriplineClient.new()
	client.address = _address
	client.prefab = "nobody"
	client.auto_join = true
	root.add_child(client)
	while not client.failure:
		await process_frame


func counting() -> void:
	var client := _client("ann")
	client.join(Vector3.ZERO)
	while not client.failure and not client.visible.has("ann"):
		await process_frame
	print(client.failure.code if client.failure else str(client.visible.size()))


func reading_to_the_end() -> void:
	var client := _client("ann")
	client.reconnect_time = 0
	client.event_received.connect(func(event: TriplineEvents.Event) -> void:
		for property in event.get_property_list():
			event.get(property["name"])
		for object: TriplineObject in client.visible.values():
			var _read := [object.transform, object.inside, object.focused])
	client.join()
	while not client.failure:
		await process_frame
	print(client.failure.code)


func refusing() -> void:
	var client := _client("ann")
	print(client.move(Vector3.ZERO))
	client.join()
	var endless := {op = "emit"}
	endless["data"] = endless
	for command: Variant in ["ping", self, {op = "emit", data = self}, {op = "emit", data = {1: 2}},
			{op = "emit", data = [NAN]}, endless, {op = "emit", data = "x".repeat(16 << 20)}]:
		print(client.send(command), ": ", client.refusal.message)
	endless.clear()
	print((await client.request({op = &"ping", ref = 7})).fields["ref"])
	print(NodeList.new().parse(_address, false))


func falling_behind_in_a_browser() -> void:
	var link := BrowserLink.new(NodeList.Endpoint.parse(_address), WebSocketLink.Trust.Terms.new())
	while link.phase == WebSocketLink.Phase.CONNECTING:
		link.receive()
	link.send_command(WebSocketLink.Writer.new().write({op = "hello", role = "backend"}))
	link.send_command(WebSocketLink.Writer.new().write({op = "emit", name = "ready"}))
	while link._socket.get_available_packet_count() < 20:
		link._socket.poll()
	while not link.failure:
		link.receive()
	print(link.failure.message)


func _client(player_name: String) -> TriplineClient:
	var client := TriplineClient.new()
	client.address = _address
	client.player_name = player_name
	root.add_child(client)
	return client


func _joined(player_name: String, timeout := 0.0) -> TriplineClient:
	var client := _client(player_name)
	client.timeout = timeout
	client.join(Vector3(-10, 0, 0))
	await client.spawned_event
	return client
