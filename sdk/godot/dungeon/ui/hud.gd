extends CanvasLayer
## Shows the goal, everyone's gold and the news, all from what the room says.

const Hero := preload("../actors/hero.gd")
const Chimes := preload("chimes.gd")

const NEWS_SECONDS := 3.5
## The text and the tune for each `emit` of world.yaml.
const NEWS: Dictionary[String, Array] = {
	"key": ["%s has the key", [7, 12]],
	"door": ["%s has unlocked the door", [-5, 0, 4]],
	"caught": ["The guard has caught %s", [-2, -8, -14]],
	"cut": ["The blade has hit %s", [-9, -15]],
	"treasure": ["%s has got to the treasure first!", [0, 4, 7, 12, 16, 19]],
}
const PLACES: Dictionary[String, String] = {
	"Hall": "The hall",
	"Barracks": "The barracks",
	"Gauntlet": "The gauntlet",
	"Vault": "The vault",
}

@export var client: TriplineClient

var _news_seconds := 0.0

@onready var _place: Label = %Place
@onready var _goal: Label = %Goal
@onready var _scores: RichTextLabel = %Scores
@onready var _news: Label = %News
@onready var _flash: ColorRect = %Flash
@onready var _chimes: Chimes = $Chimes


func _ready() -> void:
	client.emit_event.connect(_on_emit)
	client.enter_event.connect(_on_enter)
	for change: Signal in [client.object_added, client.object_changed, client.object_removed]:
		change.connect(_list_scores.unbind(1), CONNECT_DEFERRED)


func _process(delta: float) -> void:
	visible = client.state in [client.State.JOINED, client.State.RECONNECTING]
	_goal.text = _describe_goal()
	_news_seconds -= delta
	_news.modulate.a = clampf(_news_seconds * 2.0, 0.0, 1.0)
	_flash.color.a = move_toward(_flash.color.a, 0.0, delta)


func _describe_goal() -> String:
	if client.state != client.State.JOINED:
		return "Reconnecting…"
	if client.state_of("Chest").used:
		return "The next round starts in a moment."
	if client.state_of("Key").enabled:
		return "Steal the key from the barracks, to the north. Stay out of the guard's light."
	if client.state_of("Door").enabled:
		return "Bring the key to the door in the hall."
	if "Vault" in client.inside:
		return "Open the chest before the others do."
	return "Get past the blade to the lift. A friend on a green plate can stop it."


func _list_scores() -> void:
	var players := client.visible.values().filter(
			func(object: TriplineObject) -> bool: return object.prefab == "player")
	players.sort_custom(func(a: TriplineObject, b: TriplineObject) -> bool:
			return [b.vars.get("gold", 0), a.entity] < [a.vars.get("gold", 0), b.entity])
	_scores.clear()
	for player: TriplineObject in players:
		_scores.push_color(Hero.color_of(player.entity))
		_scores.add_text(player.entity)
		_scores.pop()
		_scores.add_text("   %d gold\n" % player.vars.get("gold", 0))


func _on_enter(event: TriplineEvents.Enter) -> void:
	if event.object == client.entity and PLACES.has(event.trigger):
		_place.text = PLACES[event.trigger]


func _on_emit(event: TriplineEvents.Emit) -> void:
	if not NEWS.has(event.name):
		return
	_news.text = NEWS[event.name][0] % event.entity
	_news_seconds = NEWS_SECONDS
	_chimes.chime(NEWS[event.name][1])
	if event.entity == client.entity and event.name in ["caught", "cut"]:
		_flash.color.a = 0.5
