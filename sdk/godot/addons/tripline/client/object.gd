class_name TriplineObject
extends TriplineState
## An object in view. The client changes it in place, so copy what you want to compare later.

const Placement := preload("view/placement.gd")
const Relations := preload("view/relations.gd")

var prefab := ""
var parent: String:
	get: return _placement.parent
## It is false for an object that is nowhere.
var has_pos: bool:
	get: return _placement.has_pos
## In the world, at the client's [member TriplineClient.tick].
var pos: Vector3:
	get: return _placement.shown().pos
var rot: Quaternion:
	get: return _placement.shown().rot
## Degrees.
var yaw: float:
	get: return _placement.shown().yaw
var scale: Vector3:
	get: return _placement.shown().scale
## The position, rotation and scale together.
var transform: Transform3D:
	get: return _placement.shown().to_transform()
## The tick that the pose is from.
var pose_tick: float:
	get: return _placement.shown().tick
## The tick of the server's last report, which may be older than the pose of a rider.
var report_tick: float:
	get: return _placement.report_tick()
## The ticks by which the game draws its motion ahead of the client's clock, as [TriplineSync] may.
## A press or an action that aims at it is judged that much later.
var lead := 0.0
## How it rides, as in [member TriplineRide.mode].
var mode: String:
	get: return _placement.mode
var carrier: String:
	get: return _placement.carrier
## Relative to its carrier or else its parent, as last reported. It is zero without either.
var local_pos: Vector3:
	get: return _placement.local.pos if _placement.local else Vector3.ZERO
var local_yaw: float:
	get: return _placement.local.yaw if _placement.local else 0.0
var tags: Array[String] = []
## The triggers that it is in, oldest first.
var inside: Array[String]:
	get: return _relations.inside(entity)
## What it is focusing, newest first.
var focused: Array[TriplineFocus]:
	get: return _relations.focused(entity)
## Its last description, with [code]shape[/code] and the shape's keys, such as [code]radius[/code].
var description := {}

var _placement: Placement
var _relations: Relations


func _init(name: String, placement: Placement, relations: Relations) -> void:
	super(name)
	_placement = placement
	_relations = relations
