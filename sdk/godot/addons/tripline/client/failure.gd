class_name TriplineFailure
extends RefCounted
## Why a client has closed, or has refused a call.

## One of the protocol's error codes, such as [code]"timeout"[/code].
var code: String
var message: String


func _init(its_code := "", its_message := "") -> void:
	code = its_code
	message = its_message


## The fields of an [code]error[/code] event that says the same.
func to_event(tick: int) -> Dictionary:
	return {"ev": "error", "tick": tick, "code": code, "message": message}


func _to_string() -> String:
	return "%s (%s)" % [message, code]
