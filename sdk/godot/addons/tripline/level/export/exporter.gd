@tool
extends RefCounted
## Writes a level's world file. If a person has written or edited that file, it has
## [code]tripline import[/code] merge the level into it instead.

const Outline := preload("outline.gd")
const Program := preload("program.gd")
const Report := preload("report.gd")
const World := preload("world.gd")
const WorldText := preload("world_text.gd")

const _NEEDS_PROGRAM := ("%s needs the program `tripline`, so nothing was written. Put that on the "
		+ "PATH, or in the project setting " + Program.SETTING + ". Or export to another YAML "
		+ "file, and give that to `tripline import` on the server.")


## GDScript goes on after an error, which could leave a part of the level out.
class ScriptErrors extends Logger:
	var count := 0

	func _log_error(_function: String, _file: String, _line: int, _code: String, _rationale: String,
			_notify: bool, type: int, _backtraces: Array[ScriptBacktrace]) -> void:
		count += int(type == ERROR_TYPE_SCRIPT)


## If set, this replaces the level's world file.
var output := ""
## If set, this replaces the project's setting for the program that merges and checks.
var program := ""

var _report: Report
var _export: WorldText


## Returns the level node of a scene, or null.
static func level_of(root: Node) -> TriplineLevel:
	for child in root.get_children():
		if child is TriplineLevel:
			return child
	return null


## A scene without a level node is exported with the default settings.
func run_on_scene(root: Node) -> Report:
	var level := level_of(root)
	if not level:
		level = Outline.find_script(root, &"TriplineLevel")
	if not level:
		level = TriplineLevel.new()
		level.name = "TriplineLevel"
		root.add_child(level)
		level.owner = root
	if level.get_parent() == root:
		return run(level)
	_report = Report.new(root)
	_report.error(level, "This node must be a child of the root of the scene that is exported.")
	return _report


func run(level: TriplineLevel) -> Report:
	_report = Report.new(level.owner if level.owner else level)
	for problem in level.problems():
		_report.error(level, problem)
	var path := output if output else _path_of(level)
	if _report.failed:
		return _report

	var errors := ScriptErrors.new()
	OS.add_logger(errors)
	var count := _build(level)
	OS.remove_logger(errors)
	if errors.count:
		_report.error(null, "A script failed during the export, so nothing was written.")
	if not _report.failed:
		_save(ProjectSettings.globalize_path(path if path.is_absolute_path() else "res://" + path))
	if not _report.failed:
		_report.inform("%s: exported %d %s" % [path, count, "entity" if count == 1 else "entities"])
	return _report


func _path_of(level: TriplineLevel) -> String:
	var scene := level.owner.scene_file_path if level.owner else ""
	if level.world_file.is_absolute_path():
		return ResourceUID.ensure_path(level.world_file)
	if not scene:
		_report.error(level, "Save the scene first.")
	if level.world_file:
		return scene.get_base_dir().path_join(level.world_file)
	return scene.get_basename() + ".world.yaml"


## Returns the number of entities.
func _build(level: TriplineLevel) -> int:
	var outline := Outline.new(level)
	_report = outline.report
	var builder := World.new(outline)
	var world := {} if _report.failed else builder.build(level)
	if _report.failed:
		return 0
	_export = WorldText.new(world, builder.sources, level)
	return len(world.entities)


func _save(path: String) -> void:
	var exists := FileAccess.file_exists(path)
	var before := FileAccess.get_file_as_bytes(path) if exists else PackedByteArray()
	if exists and FileAccess.get_open_error() != OK:
		_report.error(null, "%s cannot be read." % path)
		return
	var is_edited := before and not WorldText.is_unedited(before)
	var is_json := path.get_extension().to_lower() == "json"
	var tripline := _find_program()
	if (is_edited or is_json) and not tripline:
		var merging := "%s has been edited by hand, and merging into it" % path
		_report.error(null, _NEEDS_PROGRAM % (merging if is_edited else "Writing JSON"))
	if _report.failed:
		return

	var draft := "%s.%d.tmp" % [path, OS.get_process_id()]
	_check_write(path, _write(draft))
	if not _report.failed and (is_edited or is_json):
		_run(tripline, ["import", draft, "-o", path] + (["--merge", path] if exists else []))
	elif not _report.failed:
		if tripline:
			_run(tripline, ["check", draft])
		if not _report.failed and before != _export.text.to_utf8_buffer():
			# A server that watches the file must never read half of it.
			_check_write(path, DirAccess.rename_absolute(draft, path))
	if FileAccess.file_exists(draft):
		DirAccess.remove_absolute(draft)


func _write(path: String) -> Error:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	var bytes := _export.text.to_utf8_buffer()
	file.store_buffer(bytes)
	file.close()
	# Godot does not report an error on closing, as when the disk is full.
	return OK if FileAccess.get_size(path) == bytes.size() else ERR_FILE_CANT_WRITE


func _check_write(path: String, error: Error) -> void:
	if error != OK:
		_report.error(null, "%s cannot be written: %s." % [path, error_string(error)])


## Without a choice, the program is optional.
func _find_program() -> String:
	var chosen: String = program if program else ProjectSettings.get_setting(Program.SETTING, "")
	var found := Program.find(chosen if chosen else "tripline")
	# The project's setting may be that of a teammate on another system.
	if program and not found:
		_report.error(null, 'The program "%s" does not exist.' % program)
	return found


## Reports what the program says. A line about the draft is about the node that it comes from.
func _run(tripline: String, arguments: PackedStringArray) -> void:
	var done := Program.new(tripline, arguments)
	var located := RegEx.create_from_string(r"^(?::(\d+):\d+)?: (.*)")
	for message in done.messages:
		var found := located.search(message.trim_prefix(arguments[1]))
		var source := _export.source_of(found.get_string(1).to_int()) if found else null
		var cause := found.get_string(2) if found else message
		if cause.begins_with("warning: ") or ": warning: " in cause:
			_report.warn(source, "".join(cause.split("warning: ", true, 1)))
		elif done.failed:
			_report.error(source, cause)
		elif arguments[0] == "import" and not cause.begins_with("imported "):
			_report.inform(cause)
	if done.failed and not _report.failed:
		_report.error(null, '"%s" could not be run.' % tripline)
