extends Node

var colors := []


func _tripline_changed(object: TriplineObject) -> void:
	if object.vars.get("color") not in colors:
		colors.append(object.vars.get("color"))
