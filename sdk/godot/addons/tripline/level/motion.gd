@tool
@icon("../icons/motion.svg")
class_name TriplineMotion
extends TriplineComponent
## Makes the server move its parent along a path, or spin it.
##
## [TriplineSync] then moves the parent in each player's game.

enum Repeat {
	ONCE, ## It stops at the last point.
	LOOP, ## It goes on to the first point.
	BOUNCE, ## It goes back the same way.
}

## The places to visit, measured from where the parent stands, which is itself the first point.
## They follow the axes of the parent's [code]position[/code]. A lift needs one, such as (0, 6, 0).
@export var points: PackedVector3Array:
	set(value):
		points = value
		update_configuration_warnings()
## The places to visit, in pixels from where the parent stands, which is itself the first point.
@export var points_2d: PackedVector2Array:
	set(value):
		points_2d = value
		update_configuration_warnings()
## A [Path3D] or a [Path2D] to follow instead. The parent first goes to its start.
@export_node_path("Path3D", "Path2D") var path := NodePath():
	set(value):
		path = value
		update_configuration_warnings()
## Its speed along the path. In 2D too, this is in metres and not in pixels.
@export_range(0, 20, 0.01, "or_greater", "suffix:m/s") var speed := 2.0
## How long it waits at each point that you have placed.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var wait := 0.0
## What it does after the last point.
@export var repeat := Repeat.BOUNCE
## It turns to face the way that it goes: with its -Z in 3D, and its +X in 2D.
@export var face := false:
	set(value):
		face = value
		update_configuration_warnings()
## How fast it turns about its own Y axis, or clockwise in 2D.
@export_range(-720, 720, 0.1, "or_less", "or_greater", "suffix:°/s") var spin := 0.0:
	set(value):
		spin = value
		update_configuration_warnings()
## Players who stand on it, or in it if it is an area, ride with it. Set this for a lift.
@export var carry := false

@export_group("Reactions")
## The commands to run at each point, one a line. For example: [code]{op: emit, name: ding}[/code]
@export_multiline("monospace") var on_arrive := "":
	set(value):
		on_arrive = value
		update_configuration_warnings()


func _validate_property(property: Dictionary) -> void:
	if get_parent() and property.name == ("points" if get_parent() is Node2D else "points_2d"):
		property.usage &= ~PROPERTY_USAGE_EDITOR


func problems() -> PackedStringArray:
	var found := super()
	var is_flat := get_parent() is Node2D
	if face and spin:
		found.append("It cannot both face its way and spin.")
	if (points.size() if is_flat else points_2d.size()) > 0:
		found.append("In 3D it needs points, and in 2D points_2d.")
	if path.is_empty():
		return found
	var line := get_node_or_null(path)
	if not (line is Path2D if is_flat else line is Path3D):
		found.append('Its path "%s" is no %s.' % [path, "Path2D" if is_flat else "Path3D"])
	elif not line.get_indexed(^"curve:point_count"):
		found.append('Its path "%s" has no points.' % path)
	if points or points_2d:
		found.append("It has both points and a path. Clear one of them.")
	return found


## The world file's keys under [code]motion[/code] that do not depend on the path.
func to_keys() -> Dictionary:
	# The room's yaw turns Z towards X, which is anticlockwise on the screen.
	return _with_reactions({"spin": -spin if get_parent() is Node2D else spin})


func _yaml_properties() -> PackedStringArray:
	return ["on_arrive"]
