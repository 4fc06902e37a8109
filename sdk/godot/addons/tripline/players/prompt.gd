@icon("../icons/player.svg")
class_name TriplinePrompt
extends CanvasLayer
## Shows what the local player can press, how far a hold has got, and why a press was denied.

const Replicas := preload("replicas.gd")

const _DENIAL_SECONDS := 1.5

## If it is empty, the nearest client in the tree is used.
@export var client: TriplineClient
## The input action whose key is shown. By default it is that of the [TriplinePlayer].
@export var interact_action := &""
## Styles the [Label] and the [ProgressBar].
@export var theme: Theme
## The text for each reason of a denial. Other reasons show nothing.
@export var denials: Dictionary[String, String] = {
	"busy": "Someone else is using it",
	"used": "It has been used",
	"cooldown": "Not yet",
	"condition": "You cannot use it now",
}

var label := Label.new()
var bar := ProgressBar.new()

var _held_since := 0.0
var _hold_seconds := 0.0
var _denial := ""
var _denial_until := 0.0


func _init() -> void:
	label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	label.add_theme_constant_override(&"outline_size", 8)
	label.add_theme_color_override(&"font_outline_color", Color.BLACK)
	bar.custom_minimum_size = Vector2(240, 12)
	bar.size_flags_horizontal = Control.SIZE_SHRINK_CENTER
	bar.mouse_filter = Control.MOUSE_FILTER_IGNORE
	bar.max_value = 1.0
	bar.step = 0.0
	bar.show_percentage = false
	bar.hide()
	var box := VBoxContainer.new()
	box.mouse_filter = Control.MOUSE_FILTER_IGNORE
	box.anchor_top = 0.78
	box.anchor_right = 1.0
	box.add_child(label)
	box.add_child(bar)
	add_child(box, false, INTERNAL_MODE_FRONT)


func _ready() -> void:
	(label.get_parent() as Control).theme = theme
	client = client if client else Replicas.find_client(self)
	set_process(client != null)
	if client:
		client.hold_event.connect(_on_hold)
		client.denied_event.connect(_on_denied)
		client.hold_end_event.connect(_end_hold)
		client.interact_event.connect(_end_hold)


func _process(_delta: float) -> void:
	var held := _now() - _held_since
	bar.visible = held < _hold_seconds
	bar.value = held / _hold_seconds if bar.visible else 0.0
	label.text = _denial if _now() < _denial_until else _describe_focus()


func _describe_focus() -> String:
	if client.focused.is_empty():
		return ""
	var focus := client.focused[0]
	var verb := tr("Hold %s") if focus.hold > 0.0 else "%s"
	return "[%s]  %s" % [verb % _key_name(), tr(focus.prompt if focus.prompt else "Use")]


func _key_name() -> String:
	var action := interact_action if interact_action else _action_of_player()
	if InputMap.has_action(action):
		for event in InputMap.action_get_events(action):
			var key := event as InputEventKey
			if key:
				return key.as_text_keycode() if key.keycode else key.as_text_physical_keycode()
	return action


func _action_of_player() -> StringName:
	var body := Replicas.of(client).local_body
	if body:
		for player: TriplinePlayer in body.find_children("*", "TriplinePlayer", false, false):
			return player.interact_action
	return &"interact"


func _on_hold(event: TriplineEvents.Hold) -> void:
	if event.object == client.entity:
		_held_since = _now()
		_hold_seconds = event.seconds
		_denial_until = 0.0


func _end_hold(event: TriplineEvents.Event) -> void:
	if event.fields.object == client.entity:
		_hold_seconds = 0.0


func _on_denied(event: TriplineEvents.Denied) -> void:
	if denials.has(event.reason) and not event.fields.has("action"):
		_denial = denials[event.reason]
		_denial_until = _now() + _DENIAL_SECONDS


# The room's time passes whatever Engine.time_scale is.
static func _now() -> float:
	return Time.get_ticks_msec() / 1000.0
