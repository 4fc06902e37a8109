@tool
@icon("../icons/trigger.svg")
class_name TriplineTrigger
extends TriplineComponent
## Sets how the server treats its parent, an [Area3D] or an [Area2D].
##
## An area that monitors the player is a trigger even without this node.

## It notices only what has one of these tags. With none, it also notices moving walls.
@export var tags: PackedStringArray = ["player"]
## It switches itself off after its first entry.
@export var once := false
## It notices only those whom no solid hides from it, as a guard does.
@export var sight := false
## How long a visitor must be inside before it counts as having entered.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var dwell := 0.0
## The time between a visitor's [code]stay[/code] events. With 0, there are none.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var stay := 0.0
## How far outside a visitor must be before it exits.
@export_range(0, 2, 0.01, "or_greater", "suffix:m") var exit_margin := 0.0

@export_group("Conditions")
## Lua conditions, one a line, which must all hold for an [code]object[/code] to enter.
## For example: [code]object.tags.key[/code]
@export_multiline("monospace") var when := ""

@export_group("Reactions")
## The commands to run when a visitor enters, one a line. They are about the visitor, unless they
## name an [code]entity[/code]. For example: [code]{op: add, var: health, value: -10}[/code]
@export_multiline("monospace") var on_enter := "":
	set(value):
		on_enter = value
		update_configuration_warnings()
## The commands to run when a visitor exits.
@export_multiline("monospace") var on_exit := "":
	set(value):
		on_exit = value
		update_configuration_warnings()
## The commands to run for each visitor, at the interval [member stay].
@export_multiline("monospace") var on_stay := "":
	set(value):
		on_stay = value
		update_configuration_warnings()
## The commands to run when the last visitor has left.
@export_multiline("monospace") var on_empty := "":
	set(value):
		on_empty = value
		update_configuration_warnings()


# Godot does not know the default of a packed array, and would revert to an empty one.
func _property_can_revert(property: StringName) -> bool:
	return property == &"tags"


func _property_get_revert(property: StringName) -> Variant:
	return PackedStringArray(["player"]) as Variant if property == &"tags" else null


func problems() -> PackedStringArray:
	var found := super()
	if not (get_parent() is Area3D or get_parent() is Area2D):
		found.append("A trigger needs a volume, so its parent must be an Area3D or an Area2D.")
	return found


## The value of the world file's key [code]trigger[/code].
func to_keys() -> Dictionary:
	return _with_reactions({
		"tags": Array(tags), "when": lines_of(when), "once": once, "sight": sight, "dwell": dwell,
		"stay": stay, "exit_margin": exit_margin,
	})


func _yaml_properties() -> PackedStringArray:
	return ["on_enter", "on_exit", "on_stay", "on_empty"]
