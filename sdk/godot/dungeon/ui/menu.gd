extends CanvasLayer
## Asks who plays and where, and says why the last game ended.
##
## With `-- --address HOST:PORT --name NAME` on the command line, it joins at once.

@export var client: TriplineClient
## It stands still while the menu is open, so that typing does not walk.
@export var player: Node

@onready var _name: LineEdit = %Name
@onready var _address: LineEdit = %Address
@onready var _join_button: Button = %Join
@onready var _status: Label = %Status


func _ready() -> void:
	client.state_changed.connect(_on_state_changed)
	_join_button.pressed.connect(_join)
	_name.text_submitted.connect(_join.unbind(1))
	_address.text_submitted.connect(_join.unbind(1))
	_name.text = _argument("--name", "")
	_address.text = _argument("--address", client.address)
	_on_state_changed(client.state)
	if _argument("--address", ""):
		_join.call_deferred()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		client.leave()


func _join() -> void:
	client.player_name = _name.text.strip_edges()
	client.address = _address.text.strip_edges()
	client.join()


func _on_state_changed(state: TriplineClient.State) -> void:
	visible = state not in [client.State.JOINED, client.State.RECONNECTING]
	player.set_physics_process(not visible)
	_join_button.disabled = state == client.State.JOINING
	_status.text = client.failure.message if client.failure else ""
	if visible:
		_name.grab_focus()
		_name.select_all()


static func _argument(flag: String, default: String) -> String:
	var arguments := OS.get_cmdline_user_args()
	var at := arguments.find(flag) + 1
	return arguments[at] if at > 0 and at < arguments.size() else default
