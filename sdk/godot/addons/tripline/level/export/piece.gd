@tool
extends RefCounted
## One convex part of an entity's shape, in the entity's own frame and at its full size.

const Piece := preload("piece.gd")
const Space := preload("space.gd")

const MAX_POINTS := 1024
const MAX_PER_NODE := 262144
const TOO_MANY := "It has more than %d triangles or other parts. Split it." % MAX_PER_NODE
const _MIN_LENGTH := 1e-4
const _SEGMENTS := 32 # around a round shape that has to become a hull

## The world file's [code]shape[/code].
var kind: String
var pose := Transform3D.IDENTITY
## The full lengths along its own axes. A hull uses none, and a prism only the height.
var size := Vector3.ZERO
## Of a hull, or of a prism's outline.
var points := PackedVector3Array()
## Players can pass it in one direction, so it is no wall.
var one_way := false


## Makes a box, sphere, cylinder or capsule, or a hull if [param placed] distorts that.
static func primitive(shape: String, lengths: Vector3, placed: Transform3D) -> Piece:
	var scale := placed.basis.get_scale().abs()
	var axes := placed.basis.scaled_local(scale.inverse())
	var shear := Vector3(axes.x.dot(axes.y), axes.y.dot(axes.z), axes.z.dot(axes.x)).length()
	var is_round := _is_close(scale.x, scale.z) \
			and (shape == "cylinder" or _is_close(scale.x, scale.y))
	if shear > 1e-5 or not (shape == "box" or is_round):
		return hull(placed * _surface(shape, lengths))
	var piece := Piece.new()
	piece.kind = shape
	piece.pose = Space.rigid(placed)
	piece.size = (lengths * scale).maxf(_MIN_LENGTH)
	return piece


static func box(extent: AABB) -> Piece:
	return primitive("box", extent.size, Transform3D(Basis(), extent.get_center()))


static func hull(corners: PackedVector3Array) -> Piece:
	var piece := Piece.new()
	piece.kind = "hull"
	piece.points = corners
	return piece


static func prism(outline: PackedVector3Array, height: float) -> Piece:
	var piece := hull(outline)
	piece.kind = "prism"
	piece.size.y = height
	return piece


static func bounds_of(pieces: Array[Piece]) -> AABB:
	var all := pieces[0].bounds()
	for piece in pieces:
		all = all.merge(piece.bounds())
	return all


## The keys of a shape. An entity's own shape cannot be turned, but a part of a union can.
static func shape_keys(pieces: Array[Piece]) -> Dictionary:
	var parts := pieces.map(func(piece: Piece) -> Dictionary: return piece.to_keys())
	if parts.size() == 1 and "yaw" not in parts[0] and "rot" not in parts[0]:
		return parts[0]
	return {"shape": "union", "parts": parts}


func to_keys() -> Dictionary:
	var keys := {"shape": kind}
	match kind:
		"box":
			keys["size"] = Space.vector(size)
		"sphere", "cylinder", "capsule":
			keys["radius"] = Space.length(maxf(size.x / 2, _MIN_LENGTH))
			var least: float = 2 * keys.radius if kind == "capsule" else 0.0
			if kind != "sphere":
				keys["height"] = maxf(Space.length(size.y), least)
		"hull":
			var corners := Array(points).map(Space.vector)
			while corners.size() < 4: # A hull may be flat, but must list four points.
				corners.append(corners[0])
			keys["points"] = corners
		"prism":
			keys["points"] = Array(points).map(func(point: Vector3) -> Array:
				return [Space.length(point.x), Space.length(point.z)])
			keys["height"] = size.y
	var is_upright := pose.basis.y.abs().is_equal_approx(Vector3.UP)
	var turn_shows := kind == "box" or (kind != "sphere" and not is_upright)
	Space.put_pose(keys, pose if turn_shows else Transform3D(Basis(), pose.origin), "offset")
	return keys


## It is loose for a round piece that is tilted.
func bounds() -> AABB:
	if not points:
		var turn := Basis.IDENTITY if kind == "sphere" else pose.basis
		return Transform3D(turn, pose.origin) * AABB(-size / 2, size)
	var all := AABB(points[0] - size / 2, size)
	for point in points:
		all = all.expand(point)
	return all


## Points whose hull is the piece, or within 1% of it if it is round.
func surface() -> PackedVector3Array:
	if kind == "prism":
		var half := Transform3D(Basis(), size / 2)
		return half * points + half.inverse() * points
	return points if kind == "hull" else pose * _surface(kind, size)


static func _is_close(a: float, b: float) -> bool:
	return absf(a - b) <= 1e-4 * a


static func _surface(shape: String, lengths: Vector3) -> PackedVector3Array:
	var corners := PackedVector3Array()
	if shape == "box":
		for i in 8:
			corners.append(AABB(-lengths / 2, lengths).get_endpoint(i))
		return corners
	var cap := 0.0 if shape == "cylinder" else lengths.x / 2
	for ring in 1 if shape == "cylinder" else _SEGMENTS >> 2:
		var latitude := TAU * ring / _SEGMENTS
		var y := lengths.y / 2 - cap + cap * sin(latitude)
		for i in _SEGMENTS:
			var around := Vector2.from_angle(TAU * i / _SEGMENTS) * cos(latitude) * lengths.x / 2
			corners.append(Vector3(around.x, y, around.y))
			if y > 0.0:
				corners.append(Vector3(around.x, -y, around.y))
	if cap:
		corners.append_array([Vector3.UP * lengths.y / 2, Vector3.DOWN * lengths.y / 2])
	return corners
