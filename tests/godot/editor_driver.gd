@tool
extends EditorPlugin
## Uses the editor as a person would, and prints what the world file says after each step.


func _enter_tree() -> void:
	if "--drive" in OS.get_cmdline_user_args():
		drive()


func drive() -> void:
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	EditorInterface.open_scene_from_path("res://hall.tscn")
	await get_tree().process_frame
	var root := EditorInterface.get_edited_scene_root()
	var level: TriplineLevel = root.get_node("Level")
	var handle: TriplineInteractable = root.get_node("Door/Interactable")

	handle.prompt = "button"
	EditorInterface.inspect_object(level)
	await get_tree().process_frame
	for button: Button in EditorInterface.get_inspector().find_children("*", "Button", true, false):
		if button.text == "Export world":
			button.pressed.emit()
	tell()

	handle.prompt = "menu"
	for menu: PopupMenu in get_tree().root.find_children("*", "PopupMenu", true, false):
		for i in menu.item_count:
			if menu.get_item_text(i) == "Export Tripline World":
				menu.index_pressed.emit(i)
	tell()

	for is_on: bool in [false, true]:
		handle.prompt = "saved"
		level.export_on_save = is_on
		EditorInterface.save_scene()
		tell()

	handle.on_interact = "{op: disable"
	print("told: ", handle._get_configuration_warnings(), level._get_configuration_warnings())
	print("told: ", ProjectSettings.get_setting("tripline/pixels_per_metre"))

	var warnings := []
	get_tree().node_configuration_warning_changed.connect(func(node: Node) -> void:
		if node == level:
			warnings.assign(level._get_configuration_warnings()))
	level.keys = ""
	root.add_child(TriplineSync.new())
	await get_tree().process_frame
	await get_tree().process_frame
	print("told: ", warnings)
	await tell_creatable_nodes()
	get_tree().quit()


func tell_creatable_nodes() -> void:
	var dock: Node = get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	var dialog: Window = dock.find_children("*", "CreateDialog", false, false)[0]
	for button: Button in dock.find_children("*", "Button", true, false):
		if button.shortcut and button.shortcut.resource_name.begins_with("Add Child Node"):
			button.pressed.emit()
	await get_tree().process_frame
	var names := []
	for tree: Tree in dialog.find_children("*", "Tree", true, false):
		var item := tree.get_root()
		while item:
			if item.get_text(0).begins_with("Tripline"):
				names.append(item.get_text(0).trim_prefix("Tripline"))
			item = item.get_next_in_tree()
	names.sort()
	print("told: ", " ".join(names))


func tell() -> void:
	var text := FileAccess.get_file_as_string("res://hall.world.yaml")
	print("told: ", text.get_slice("prompt: ", 1).get_slice("}", 0))
