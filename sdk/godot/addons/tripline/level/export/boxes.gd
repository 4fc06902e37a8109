@tool
extends RefCounted
## Joins the boxes of neighbouring cells, so that a long wall of tiles is one piece.

const Piece := preload("piece.gd")

const _STEPS_PER_METRE := 1000.0


## Pieces that are no boxes along the axes stay as they are.
static func joined(pieces: Array[Piece]) -> Array[Piece]:
	var result: Array[Piece] = []
	var boxes: Array[AABB] = []
	for piece in pieces:
		if not piece.one_way and _fills_its_bounds(piece):
			boxes.append(piece.bounds())
		else:
			result.append(piece)
	for axis: int in [Vector3.AXIS_X, Vector3.AXIS_Z, Vector3.AXIS_Y]:
		boxes = _joined_along(axis, boxes)
	result.append_array(boxes.map(Piece.box))
	return result


static func _fills_its_bounds(piece: Piece) -> bool:
	if piece.kind == "box":
		var spread := piece.pose.basis.x.abs() + piece.pose.basis.z.abs()
		return spread.is_equal_approx(spread.round())
	if piece.kind != "prism" or piece.points.size() != 4:
		return false
	for i in 4:
		var side := piece.points[i] - piece.points[i - 1]
		if not is_zero_approx(side.x) and not is_zero_approx(side.z):
			return false
	return true


static func _joined_along(axis: int, boxes: Array[AABB]) -> Array[AABB]:
	var across := Vector3.ONE * _STEPS_PER_METRE
	across[axis] = 0.0
	var rows: Dictionary[AABB, Array] = {}
	for box in boxes:
		var section := AABB((box.position * across).round(), (box.size * across).round())
		var row: Array = rows.get_or_add(section, [])
		row.append(box)
	var result: Array[AABB] = []
	for row: Array in rows.values():
		row.sort_custom(func(a: AABB, b: AABB) -> bool: return a.position[axis] < b.position[axis])
		result.append(row[0])
		for box: AABB in row:
			if box.position[axis] <= result[-1].end[axis] + 1.0 / _STEPS_PER_METRE:
				result[-1] = result[-1].merge(box)
			else:
				result.append(box)
	return result
