class_name TriplineState
extends RefCounted
## What a player knows of an entity, apart from its place.

var entity: String
## It is false too for an entity that was despawned, or has gone out of view.
var enabled := true
## Whether its interactable is used up.
var used := false
## Those that the world's [code]public_vars[/code] and the like let the player see.
var vars := {}


func _init(name: String) -> void:
	entity = name
