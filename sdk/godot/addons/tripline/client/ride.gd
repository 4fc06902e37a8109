class_name TriplineRide
extends RefCounted
## What the player rides on. That decides what [method TriplineClient.move] means.

const Fields := preload("wire/fields.gd")

## [code]""[/code] on foot, or [code]"seat"[/code], [code]"walk"[/code] or [code]"drive"[/code].
var mode := ""
## It is empty too if the player may not see its carrier.
var carrier := ""
## It is false while the room has not placed the player, as in a level without spawn points.
var has_pos := false
## Moves go on from here, as of the player's last [code]teleported[/code], [code]attached[/code]
## or [code]detached[/code].
var pos := Vector3.ZERO
var yaw := 0.0


## A mode of a later version counts as a seat, in which no position can be misread.
static func mode_of(event: Dictionary) -> String:
	var given := Fields.text(event, "mode")
	return given if given in ["", "walk", "drive"] else "seat"
