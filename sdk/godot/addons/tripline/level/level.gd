@tool
@icon("../icons/level.svg")
class_name TriplineLevel
extends Node
## Exports the scene as the server's world file. Add one as a child of the scene's root.
##
## Areas become triggers, static bodies solids, and markers spawn points.

const Exporter := preload("export/exporter.gd")
const Outline := preload("export/outline.gd")
const Yaml := preload("export/yaml_reader.gd")

## The world file to write. The default is beside the scene, as in [code]cellar.world.yaml[/code].
## If you edit the file, later exports merge into it, which needs the program [code]tripline[/code].
@export_file_path("*.yaml", "*.yml", "*.json") var world_file := ""
## Exports whenever the scene is saved, so that [code]tripline serve --watch[/code] follows your
## edits. This needs the plugin to be enabled.
@export var export_on_save := false
## Writes the world file now.
@export_tool_button("Export world", "Save") var export_button: Callable:
	get:
		return export_in_editor
## The scene of the player's body, if that is not part of this scene.
@export var player_scene: PackedScene:
	set(value):
		player_scene = value
		update_configuration_warnings()

@export_group("Room")
## The box that a player's origin cannot leave. Without a size, there is no such limit.
@export var bounds := AABB()
## The rectangle that a player's origin cannot leave. Without a size, there is no such limit.
@export var bounds_2d := Rect2()
## The room's own state: [code]world[/code] in conditions, and [code]$world[/code] in commands.
@export var vars: Dictionary[String, Variant] = {}:
	set(value):
		vars = value
		update_configuration_warnings()
## The names of the vars that players are told. All others stay on the server.
@export var public_vars: PackedStringArray
## Players who come back have their vars, tags and place. Without this, everyone starts afresh.
@export var remember := true
## How long a player whose connection dropped stays in the room.
@export_range(0, 120, 1, "or_greater", "suffix:s") var reconnect_grace := 30.0
## Any other keys of a world file, one a line. They override what the nodes set.
## For example: [code]settings: {tick_rate: 60}[/code]
@export_multiline("monospace") var keys := "":
	set(value):
		keys = value
		update_configuration_warnings()

var _outline: Outline


func _enter_tree() -> void:
	if Engine.is_editor_hint():
		get_tree().node_added.connect(_on_node_added_or_removed)
		get_tree().node_removed.connect(_on_node_added_or_removed)
	elif not _outline:
		# No script has had its _ready yet, so the scene is still as it was exported.
		_outline = Outline.new(self)


func _exit_tree() -> void:
	if Engine.is_editor_hint():
		get_tree().node_added.disconnect(_on_node_added_or_removed)
		get_tree().node_removed.disconnect(_on_node_added_or_removed)


func _validate_property(property: Dictionary) -> void:
	if (property.name == "bounds" and get_parent() is Node2D) \
			or (property.name == "bounds_2d" and get_parent() is Node3D):
		property.usage &= ~PROPERTY_USAGE_EDITOR


func _get_configuration_warnings() -> PackedStringArray:
	var found := problems()
	if not owner:
		return found
	if not player_scene and not Outline.find_script(owner, &"TriplinePlayer"):
		found.append(Outline.NO_PLAYER)
	if not Outline.find_script(owner, &"TriplineSync"):
		found.append("Without a TriplineSync, lifts and doors will not follow the server.")
	return found


## Each exported entity's name, and its [Node3D] or [Node2D]. It leaves out nodes that were freed.
func entities() -> Dictionary[String, Node]:
	var nodes: Dictionary[String, Node] = {}
	for item in _current_outline().items:
		if is_instance_valid(item.node):
			nodes[item.name] = item.node
	return nodes


## Whether the node was converted with [code]facing[/code], as [TriplineAxes] explains.
func is_facing(node: Node) -> bool:
	var item: Outline.Item = _current_outline().by_node.get(node)
	return item != null and item.facing


## An entity has no scale, because its shapes are exported at their full size. This is what its pose
## lacks, so [code]TriplineAxes.place(node, pose * scale_of(node), is_facing(node))[/code] puts the
## node at a pose of the room.
func scale_of(node: Node) -> Transform3D:
	var item: Outline.Item = _current_outline().by_node.get(node)
	return item.scale() if item else Transform3D.IDENTITY


## What keeps the level from being exported.
func problems() -> PackedStringArray:
	var found := TriplineEntity.problems_of_vars(vars)
	if not get_parent() or get_parent() != owner:
		found.append("This node must be a child of the scene's root.")
	var error := Yaml.error_in(keys, false)
	if error:
		found.append("Keys, %s." % error)
	var more := Yaml.read_map(keys)
	if "entities" in more or "imported" in more:
		found.append('Keys cannot set "entities" or "imported".')
	var prefabs: Variant = more.get("prefabs", {})
	if prefabs is not Dictionary or (prefabs as Dictionary).values().any(
			func(prefab: Variant) -> bool: return prefab is not Dictionary):
		found.append("In Keys, prefabs must look like this: prefabs: {coin: {tags: loot}}")
	return found


## Writes the world file, and shows the result in the editor. Returns whether that worked.
func export_in_editor() -> bool:
	var report := Exporter.new().run(self)
	report.show_in_editor()
	return not report.failed


func _on_node_added_or_removed(node: Node) -> void:
	if node is TriplinePlayer or node is TriplineSync:
		update_configuration_warnings.call_deferred()


func _current_outline() -> Outline:
	return _outline if _outline else Outline.new(self)
