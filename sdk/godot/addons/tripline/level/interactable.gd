@tool
@icon("../icons/interactable.svg")
class_name TriplineInteractable
extends TriplineComponent
## Lets players focus and press its parent.
##
## The parent's collision shapes say where it is. Without any, the box around its meshes or sprites
## does.

## The text that a player is shown while it has the focus, such as "Open".
@export var prompt := ""
## How long a press must be held.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var hold := 0.0
## How long after a press it denies further ones.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var cooldown := 0.0
## Each player's account has a cooldown of its own.
@export var cooldown_per_object := false
## With [code]real[/code], the cooldown runs on while the room is closed or its server is down.
@export_enum("game", "real") var clock := "game"
## One press uses it up for everyone.
@export var single_use := false
## Each player can press it only once.
@export var once_per_object := false
## One press removes it from the room, like an item that is picked up.
@export var destroy := false
## It is pressed as soon as it gets the focus.
@export var auto := false
## Of several within reach, the highest gets the focus.
@export var priority := 0.0

@export_group("Conditions")
## Lua conditions, one a line, which must all hold for a press by [code]object[/code] to be
## accepted. For example: [code]object.tags.key[/code]
@export_multiline("monospace") var when := ""
## Lua conditions, one a line, which must all hold for it to be focused.
@export_multiline("monospace") var focus_when := ""

@export_group("Reactions")
## The commands to run on a press, one a line. They are about this entity, unless they name another.
## For example: [code]{op: tag, entity: $object, tag: key}[/code]
@export_multiline("monospace") var on_interact := "":
	set(value):
		on_interact = value
		update_configuration_warnings()
## The commands to run when a player focuses it.
@export_multiline("monospace") var on_focus := "":
	set(value):
		on_focus = value
		update_configuration_warnings()
## The commands to run when it loses a player's focus.
@export_multiline("monospace") var on_unfocus := "":
	set(value):
		on_unfocus = value
		update_configuration_warnings()


## The value of the world file's key [code]interactable[/code].
func to_keys() -> Dictionary:
	return _with_reactions({
		"prompt": prompt, "hold": hold, "cooldown": cooldown, "single_use": single_use,
		"once_per_object": once_per_object, "destroy": destroy, "auto": auto, "priority": priority,
		"cooldown_per_object": cooldown_per_object, "clock": "" if clock == "game" else clock,
		"when": lines_of(when), "focus_when": lines_of(focus_when),
	})


func _yaml_properties() -> PackedStringArray:
	return ["on_interact", "on_focus", "on_unfocus"]
