extends Node3D
## The sample's level. Its rules are in world.yaml, and the server applies them.

const Hero := preload("actors/hero.gd")

@onready var _client: TriplineClient = $TriplineClient
@onready var _hero: Hero = $Player/Hero


func _ready() -> void:
	_client.object_added.connect(_update_own_hero)
	_client.object_changed.connect(_update_own_hero)


# TriplineSpawner does this for the other players.
func _update_own_hero(object: TriplineObject) -> void:
	if object.entity == _client.entity:
		_hero._tripline_changed(object)
