@tool
extends RefCounted
## Knows the pieces of each entity, and answers questions about the space that they fill.

const Boxes := preload("boxes.gd")
const Outline := preload("outline.gd")
const Piece := preload("piece.gd")
const Shapes2D := preload("shapes_2d.gd")
const Shapes3D := preload("shapes_3d.gd")
const Space := preload("space.gd")

## How far above a platform its riders may be.
const _DECK_HEIGHT := 0.5

var _outline: Outline
var _pieces: Dictionary[Outline.Item, Array] = {}


func _init(outline: Outline) -> void:
	_outline = outline


## The pieces of the node's collision shapes, in its entity's frame.
func pieces_of(item: Outline.Item) -> Array[Piece]:
	if item not in _pieces:
		if item.node is Node2D:
			var flat := Shapes2D.new(_outline.report, _outline.player_mask)
			flat.add_node(item.node, item.to_entity())
			_pieces[item] = flat.pieces
		else:
			var shapes := Shapes3D.new(_outline.report)
			shapes.add_node(item.node, item.to_entity())
			_pieces[item] = shapes.pieces
		if item.node is GridMap or item.node is TileMapLayer:
			_pieces[item] = Boxes.joined(_pieces[item])
		if _pieces[item].size() > Piece.MAX_PER_NODE:
			_outline.report.error(item.node, Piece.TOO_MANY)
	return _pieces[item]


## The box around the meshes or sprites at and below the node, or none.
func visible_box(item: Outline.Item) -> Array[Piece]:
	var boxes: Array[Piece] = []
	_add_visible(item.node, item.to_entity(), boxes)
	if not boxes:
		return []
	return [Piece.box(Piece.bounds_of(boxes))]


## The volume in which players stand on the entity or its descendants, or none.
func deck_of(item: Outline.Item) -> Array[Piece]:
	var up := _outline.up * item.pose.basis
	var corners := PackedVector3Array()
	for node: Node in [item.node] + item.node.find_children("*"):
		var part: Outline.Item = _outline.by_node.get(node)
		if not part or part.role != Outline.Role.SOLID:
			continue
		for piece in pieces_of(part):
			var box := item.pose.inverse() * part.pose * piece.bounds()
			# The lower half stays out, so that nobody rides who touches it from below.
			var rise := maxf(0.0, (box.get_support(up) - box.get_center()).dot(up))
			for i in 8:
				var corner := box.get_endpoint(i)
				var is_top := (corner - box.get_center()).dot(up) >= 0.0
				corners.append(corner + up * (_DECK_HEIGHT if is_top else rise))
	if not corners:
		return []
	return [Piece.box(Piece.hull(corners).bounds())]


func _add_visible(node: Node, placed: Transform3D, boxes: Array[Piece]) -> void:
	if not Space.is_usable(placed):
		return
	var mesh := node as MeshInstance3D
	var sprite := node as Sprite2D
	var flat := Shapes2D.new(_outline.report, 0)
	if (mesh and mesh.mesh) or node is SpriteBase3D:
		var box := mesh.mesh.get_aabb() if mesh else (node as SpriteBase3D).get_aabb()
		if box.has_surface():
			var middle := placed.translated_local(box.get_center())
			boxes.append(Piece.primitive("box", box.size, middle))
	elif sprite and sprite.texture:
		flat.add_rectangle(sprite.get_rect(), placed)
	elif node is AnimatedSprite2D:
		flat.add_rectangle(_rect_of(node), placed)
	boxes.append_array(flat.pieces)
	for child in node.get_children():
		if (child is Node3D or child is Node2D) and Space.moves_with(child):
			_add_visible(child, placed * Space.local(child), boxes)


static func _rect_of(sprite: AnimatedSprite2D) -> Rect2:
	var frames := sprite.sprite_frames
	var has_frame := frames and frames.has_animation(sprite.animation) \
			and sprite.frame < frames.get_frame_count(sprite.animation)
	var texture := frames.get_frame_texture(sprite.animation, sprite.frame) if has_frame else null
	var size := texture.get_size() if texture else Vector2.ZERO
	return Rect2(sprite.offset - size / 2 * int(sprite.centered), size)
