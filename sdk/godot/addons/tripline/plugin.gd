@tool
extends EditorPlugin
## Adds the export to the Tools menu, runs it when a scene is saved, and lists the project settings.

const Exporter := preload("level/export/exporter.gd")

const MENU_ITEM := "Export Tripline World"


func _enter_tree() -> void:
	add_tool_menu_item(MENU_ITEM, _export_edited_scene)
	scene_saved.connect(_on_scene_saved)
	_list_setting(TriplineAxes.PIXELS_SETTING, TriplineAxes.DEFAULT_PIXELS, PROPERTY_HINT_RANGE,
			"1,256,1,or_greater")
	_list_setting(Exporter.Program.SETTING, "", PROPERTY_HINT_GLOBAL_FILE, "")


func _exit_tree() -> void:
	remove_tool_menu_item(MENU_ITEM)
	scene_saved.disconnect(_on_scene_saved)


func _list_setting(setting: String, default: Variant, hint: PropertyHint, text: String) -> void:
	if not ProjectSettings.has_setting(setting):
		ProjectSettings.set_setting(setting, default)
	ProjectSettings.set_initial_value(setting, default)
	ProjectSettings.set_as_basic(setting, true)
	ProjectSettings.add_property_info(
			{"name": setting, "type": typeof(default), "hint": hint, "hint_string": text})


func _export_edited_scene() -> void:
	var root := EditorInterface.get_edited_scene_root()
	var level := Exporter.level_of(root) if root else null
	if level:
		level.export_in_editor()
	else:
		EditorInterface.get_editor_toaster().push_toast(
				"Add a TriplineLevel to the scene's root first.", EditorToaster.SEVERITY_WARNING)


func _on_scene_saved(path: String) -> void:
	for root in EditorInterface.get_open_scene_roots():
		var level := Exporter.level_of(root)
		if level and level.export_on_save and root.scene_file_path == path:
			level.export_in_editor()
