@tool
@icon("../icons/entity.svg")
class_name TriplineEntity
extends TriplineComponent
## Makes its parent an entity of the room, and sets its name, tags, vars and other keys.
##
## Under the player's body, it adds to the prefab [code]player[/code].

const MAX_NAME_BYTES := 128

## Leaves the parent and all below it out of the world file.
@export var leave_out := false
## Its name in commands, conditions and events. The default is the parent's path from the scene's
## root, such as [code]Cellar/Door[/code].
@export var entity_name := "":
	set(value):
		entity_name = value
		update_configuration_warnings()
## Labels for filters and conditions.
@export var tags: PackedStringArray
## Its own state, for reactions and conditions: numbers, text and booleans.
@export var vars: Dictionary[String, Variant] = {}:
	set(value):
		vars = value
		update_configuration_warnings()
## Without this it starts out of play, until a command enables it.
@export var enabled := true
## Commands may move or teleport it. In the world file, this is [code]static: false[/code].
@export var movable := false
## Which players see it.
@export_enum("all", "near", "team", "inside", "actor", "backend") var audience := ""

@export_group("Solid")
## Without this, the server lets players through a body that would be a solid.
@export var solid := true
## Lua conditions, one a line. It blocks only an [code]object[/code] for which all of them hold.
## For example: [code]not object.tags.red[/code]
@export_multiline("monospace") var solid_when := ""
## It blocks moves but not sight, so players can press things through it.
@export var transparent := false

@export_group("Marker")
## Without this, a marker is only a named place, and no player starts there.
@export var spawn_point := true
## Only players who have this tag start at the marker.
@export var spawn_tag := ""

@export_group("More")
## Any other keys of an entity, one a line, as in a world file. They override what the nodes set.
## For example: [code]trigger: {recheck: true}[/code]
@export_multiline("monospace") var keys := "":
	set(value):
		keys = value
		update_configuration_warnings()


func problems() -> PackedStringArray:
	if leave_out:
		return []
	var found := super() + problems_of_vars(vars)
	if entity_name.begins_with("$") or entity_name.to_utf8_buffer().size() > MAX_NAME_BYTES:
		found.append("A name has at most %d bytes, and no $ first." % MAX_NAME_BYTES)
	if "name" in Yaml.read_map(keys):
		found.append("Keys cannot set the name. Use Entity Name.")
	return found


## The keys that it gives to any entity, apart from those in [member keys].
func to_keys() -> Dictionary:
	var own := without_defaults({"tags": Array(tags), "vars": vars, "audience": audience})
	if not enabled:
		own["enabled"] = false
	if movable:
		own["static"] = false
	return own


## The value of the world file's key [code]solid[/code].
func solid_keys() -> Variant:
	var own := without_defaults({"when": lines_of(solid_when), "transparent": transparent})
	return own as Variant if own else true


static func problems_of_vars(given: Dictionary[String, Variant]) -> PackedStringArray:
	var found := PackedStringArray()
	for key in given:
		var type := typeof(given[key])
		if type not in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_STRING_NAME] \
				or (type == TYPE_FLOAT and not is_finite(given[key])):
			found.append('The var "%s" must be a number, a text or a boolean.' % key)
	return found


func _yaml_properties() -> PackedStringArray:
	return ["keys"]
