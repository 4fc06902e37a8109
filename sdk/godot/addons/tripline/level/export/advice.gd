@tool
extends RefCounted
## Warns of what can be exported, but would make the server disagree with the game.

const Outline := preload("outline.gd")
const Piece := preload("piece.gd")
const Space := preload("space.gd")
const Volumes := preload("volumes.gd")

const _MOVING_TRACKS: Array[int] = [
	Animation.TYPE_POSITION_3D, Animation.TYPE_ROTATION_3D, Animation.TYPE_SCALE_3D,
]
const _MOVING_PROPERTIES: PackedStringArray = [
	"position", "rotation", "rotation_degrees", "quaternion", "scale", "transform",
	"progress", "progress_ratio",
]


static func give(outline: Outline, volumes: Volumes) -> void:
	var animated := _animated_nodes(outline.root)
	for item in outline.items:
		if item.role == Outline.Role.SOLID and _seems_to_move(item, animated):
			outline.report.warn(item.node, "Your game seems to move it, but on the server it stays "
					+ "where it is. Give it a TriplineMotion, or else a TriplineEntity to say that "
					+ "this is meant, or that it is not solid.")
		if item.interactable and _is_inside_parent(item, volumes):
			outline.report.warn(item.node, 'It is inside the solid "%s", which hides it. '
					% item.parent.name + "Put the TriplineInteractable under that body instead.")


static func _animated_nodes(root: Node) -> Dictionary[Node, bool]:
	var nodes: Dictionary[Node, bool] = {}
	for player: AnimationPlayer in root.find_children("*", "AnimationPlayer"):
		var base := player.get_node_or_null(player.root_node)
		for name in player.get_animation_list() if base else PackedStringArray():
			var animation := player.get_animation(name)
			for track in animation.get_track_count():
				var path := animation.track_get_path(track)
				var property := String(path.get_subname(0)) if path.get_subname_count() else ""
				# A transform track with a further name moves a bone.
				if (property in _MOVING_PROPERTIES if property
						else animation.track_get_type(track) in _MOVING_TRACKS):
					nodes[base.get_node_or_null(path)] = true
	return nodes


static func _seems_to_move(item: Outline.Item, animated: Dictionary[Node, bool]) -> bool:
	var above := item
	while above:
		if above.motion or above.entity:
			return false
		above = above.parent
	var node := item.node
	while node and node not in animated:
		node = Space.moves_with(node)
	return node != null or item.node is AnimatableBody3D or item.node is AnimatableBody2D


static func _is_inside_parent(item: Outline.Item, volumes: Volumes) -> bool:
	var parent := item.parent
	if not parent or parent.role != Outline.Role.SOLID or volumes.pieces_of(item):
		return false
	var walls := volumes.pieces_of(parent)
	var own := volumes.visible_box(item)
	var box := parent.pose.inverse() * item.pose * (own[0].bounds() if own else AABB())
	var margin := Vector3(0.01, -0.01 if item.node is Node2D else 0.01, 0.01)
	return walls.size() == 1 and walls[0].kind != "hull" \
			and walls[0].bounds().encloses(AABB(box.position - margin, box.size + 2 * margin).abs())
