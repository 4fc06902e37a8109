@tool
extends RefCounted
## Finds how far to raise each marker, so that a player who starts there is not in the floor.

const Outline := preload("outline.gd")
const Piece := preload("piece.gd")
const Volumes := preload("volumes.gd")

## A marker this far inside the floor still counts as standing on it.
const _TOLERANCE := 0.1
const _MARGIN := 0.001


## Returns the positions of the spawn points. A player's feet are [param depth] below its origin.
static func spawn_positions(outline: Outline, volumes: Volumes, depth: float) -> Dictionary:
	var markers := outline.items.filter(Outline.Item.has_role.bind(Outline.Role.SPAWN_POINT))
	markers.sort_custom(func(a: Outline.Item, b: Outline.Item) -> bool:
		return a.pose.origin.x < b.pose.origin.x)
	var sorted_x := PackedFloat32Array()
	for marker: Outline.Item in markers:
		sorted_x.append(marker.pose.origin.x)
	var rises := PackedFloat32Array()
	rises.resize(markers.size())

	for solid in outline.items:
		if solid.role != Outline.Role.SOLID or not markers:
			continue
		for piece in volumes.pieces_of(solid):
			var box := (solid.pose * piece.bounds()).grow(_MARGIN)
			for i in range(sorted_x.bsearch(box.position.x), sorted_x.bsearch(box.end.x)):
				var origin: Vector3 = markers[i].pose.origin
				var from := origin + outline.up * _TOLERANCE
				var to := origin - outline.up * depth
				if box.intersects_segment(from, to) != null:
					var distance := _distance_to(piece, from * solid.pose, to * solid.pose)
					rises[i] = maxf(rises[i], depth + _TOLERANCE - distance)

	var positions := {}
	for i in markers.size():
		positions[markers[i]] = markers[i].pose.origin + outline.up * rises[i]
	return positions


## How far along the segment the piece's surface is, or INF.
static func _distance_to(piece: Piece, from: Vector3, to: Vector3) -> float:
	var corners := piece.surface()
	var hit: Variant
	if corners.size() == 3:
		hit = Geometry3D.segment_intersects_triangle(from, to, corners[0], corners[1], corners[2])
	else:
		var convex := ConvexPolygonShape3D.new()
		convex.points = corners
		var faces := convex.get_debug_mesh().generate_triangle_mesh()
		hit = faces.intersect_segment(from, to).get("position") if faces else null
	return from.distance_to(hit) if hit != null else INF
