@tool
@abstract
class_name TriplineComponent
extends Node
## The base of the nodes that describe their parent, which is a [Node3D] or a [Node2D].

const Yaml := preload("export/yaml_reader.gd")


func _get_configuration_warnings() -> PackedStringArray:
	return problems()


## What keeps this node from being exported.
func problems() -> PackedStringArray:
	var parent := get_parent()
	if parent is CollisionShape3D or parent is CollisionPolygon3D \
			or parent is CollisionShape2D or parent is CollisionPolygon2D:
		return ["This node belongs under the body or the area, beside its collision shape."]
	if not (parent is Node3D or parent is Node2D):
		return ["This node describes its parent, which must be a Node3D or a Node2D."]
	var found := PackedStringArray()
	for sibling in parent.get_children().slice(0, get_index(false)) as Array[Node]:
		if sibling.get_script() == get_script():
			found.append('"%s" already describes this parent.' % sibling.name)
	for property in _yaml_properties():
		var error := Yaml.error_in(get(property), property != "keys")
		if error:
			found.append("%s, %s." % [property.capitalize(), error])
	return found


## The names of the properties that hold commands, and of the one that holds further keys.
func _yaml_properties() -> PackedStringArray:
	return []


## Adds the commands of each reaction to [param keys], and leaves out keys that have their default.
func _with_reactions(keys: Dictionary) -> Dictionary:
	for property in _yaml_properties():
		keys[property] = Yaml.read_list(get(property))
	return without_defaults(keys)


## Leaves out false, zero and whatever is empty.
static func without_defaults(keys: Dictionary) -> Dictionary:
	var kept := {}
	for key: String in keys:
		if keys[key]:
			kept[key] = keys[key]
	return kept


## Returns the lines that are not blank.
static func lines_of(text: String) -> Array:
	var lines := []
	for line in text.split("\n"):
		if line.strip_edges():
			lines.append(line.strip_edges())
	return lines
