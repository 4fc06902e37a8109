class_name TriplineFocus
extends RefCounted
## What is needed to draw a "Press E" prompt.

const Fields := preload("wire/fields.gd")

var target: String
var interactor: String
var prompt: String
## Seconds for which the key must stay down.
var hold: float
var index: int


func _init(event: Dictionary = {}) -> void:
	target = Fields.text(event, "target")
	interactor = Fields.text(event, "interactor")
	prompt = Fields.text(event, "prompt")
	hold = Fields.number(event, "hold")
	index = Fields.integer(event, "index")
