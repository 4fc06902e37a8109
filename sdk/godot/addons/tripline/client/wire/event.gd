extends RefCounted
## What all events have. A property whose field is absent is zero or empty.

const Fields := preload("fields.gd")

## The event as it was received. Its numbers have 64 bits, and its vectors are arrays.
var fields: Dictionary
## The kind, such as [code]"enter"[/code].
var ev: String:
	get: return Fields.text(fields, "ev")
var tick: int:
	get: return Fields.integer(fields, "tick")
## It is 0 in a reply, and in an event that the client has generated itself.
var seq: int:
	get: return Fields.integer(fields, "seq")
## Seconds since 1970. Only backends get it, with a [member seq]; otherwise it is 0.
var unix_time: float:
	get: return Fields.number(fields, "unix_time")


func _init(received: Dictionary = {}) -> void:
	fields = received


func _to_string() -> String:
	return str(fields)
