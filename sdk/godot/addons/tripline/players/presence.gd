extends RefCounted
## Takes a node out of play while its entity is disabled or gone, and tells it of each change.

const HOOK := &"_tripline_changed"
## On a node with collisions: how many entities at or above it are out of play.
const OFF_COUNT := &"_tripline_off"
const OWN_VALUES := &"_tripline_collisions"
## Bodies, areas, CSG shapes and grid maps have the first two, and tile map layers the third.
const OFF_VALUES: Dictionary[StringName, Variant] = {
	&"collision_layer": 0, &"collision_mask": 0, &"collision_enabled": false,
}

## It is null if the game has freed it.
var node: Node:
	get:
		return node if is_instance_valid(node) else null

var _is_in_play := true
var _switched_off: Array[Node] = []


func _init(shown: Node) -> void:
	node = shown


func show(state: TriplineState) -> void:
	if not node:
		return
	var draws_itself := node.has_method(HOOK)
	if state.enabled != _is_in_play:
		_is_in_play = state.enabled
		if _is_in_play:
			_switch_on()
		else:
			_switch_off()
		if not draws_itself:
			node.set(&"visible", _is_in_play)
	if draws_itself:
		node.call(HOOK, state)


func _switch_off() -> void:
	_switched_off = node.find_children("*", "", true, false)
	_switched_off.append(node)
	for part in _switched_off:
		var count: int = part.get_meta(OFF_COUNT, 0)
		part.set_meta(OFF_COUNT, count + 1)
		if count > 0:
			continue
		var own := {}
		for property in OFF_VALUES:
			if property in part:
				own[property] = part.get(property)
				part.set(property, OFF_VALUES[property])
		part.set_meta(OWN_VALUES, own)


func _switch_on() -> void:
	for part: Node in _switched_off.filter(is_instance_valid):
		var count: int = part.get_meta(OFF_COUNT) - 1
		part.set_meta(OFF_COUNT, count)
		if count > 0:
			continue
		var own: Dictionary = part.get_meta(OWN_VALUES)
		for property: StringName in own:
			part.set(property, own[property])
