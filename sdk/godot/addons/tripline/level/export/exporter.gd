@tool
extends RefCounted
## Writes a level's world file. If a person has written or edited that file, it has
## [code]tripline import[/code] merge the level into it instead.

const Outline := preload("outline.gd")
const Record := preload("record.gd")
const Report := preload("report.gd")
const World := preload("world.gd")
const YamlWriter := preload("yaml_writer.gd")

## [code]tripline import[/code] knows an export by this.
const FIRST_LINE := "# Exported from Godot. You may edit this file: later exports then merge into it."
const CHECKSUM_LINE := "# Checksum of the unedited export: %s\n"
const PROGRAM_SETTING := "tripline/program"

## These override the level's world file, and the program that merges and checks.
var output := ""
var program := ""

var _report: Report
## The node that each line of the export comes from, or null.
var _line_sources: Array[Node] = []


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
		level = TriplineLevel.new()
		level.name = "TriplineLevel"
		root.add_child(level)
		level.owner = root
	return run(level)


func run(level: TriplineLevel) -> Report:
	_report = Report.new(level.owner if level.owner else level)
	for problem in level.problems():
		_report.error(level, problem)
	var path := output if output else _path_of(level)
	if _report.failed:
		return _report
	var outline := Outline.new(level)
	_report = outline.report
	var builder := World.new(outline)
	var world := {} if _report.failed else builder.build(level)
	if not _report.failed:
		_save(_text_of(world, builder.sources, level), ProjectSettings.globalize_path(path))
	if not _report.failed:
		_report.inform("%s: exported %d entities" % [path, len(world.entities)])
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


func _text_of(world: Dictionary, sources: Dictionary[String, Node], level: Node) -> String:
	var lines := PackedStringArray([FIRST_LINE])
	var add := func(more: PackedStringArray, source: Node) -> void:
		lines.append_array(more)
		while _line_sources.size() < lines.size():
			_line_sources.append(source)
	for key: String in world:
		if key != "entities":
			add.call(YamlWriter.block({key: world[key]}, ""),
					sources.get("$player", level) if key == "prefabs" else level)
	add.call(["entities:" if world.entities else "entities: []"], level)
	for entity: Dictionary in world.entities:
		var block := YamlWriter.block(entity, "    ")
		block[0] = "  - " + block[0].strip_edges()
		add.call(block, sources[entity.name])
	add.call(YamlWriter.block({"imported": Record.of(world)}, ""), level)
	var text := "\n".join(lines) + "\n"
	return text + CHECKSUM_LINE % text.sha256_text().left(16)


## Git and editors may change line ends and the byte order mark, which is no edit.
static func _is_unedited(bytes: PackedByteArray) -> bool:
	if bytes.has(0):
		return false
	var text := bytes.get_string_from_utf8().replace("\r\n", "\n")
	var body := text.left(-(CHECKSUM_LINE % "").length() - 16)
	return not text or text == body + CHECKSUM_LINE % body.sha256_text().left(16)


func _save(text: String, path: String) -> void:
	var exists := FileAccess.file_exists(path)
	var before := FileAccess.get_file_as_bytes(path) if exists else PackedByteArray()
	if exists and FileAccess.get_open_error() != OK:
		_report.error(null, "%s cannot be read." % path)
		return
	var must_merge := not _is_unedited(before) or path.get_extension().to_lower() == "json"
	var draft := "%s.%d.tmp" % [path, OS.get_process_id()]
	var file := FileAccess.open(draft, FileAccess.WRITE)
	if not file or not file.store_string(text):
		_report.error(null, "%s cannot be written: %s." % [path, error_string(FileAccess.get_open_error())])
		return
	file.close()
	var found := _find_program()
	if must_merge and not found:
		_report.error(null, ("%s is not as an export left it, so it was not changed. Merging into it "
				+ "needs the program `tripline`: put that on the PATH, or set it in the project setting "
				+ "%s. Or export to another file, and run `tripline import` on that.")
				% [path, PROGRAM_SETTING])
	elif must_merge:
		_call(found, ["import", draft, "-o", path] + (["--merge", path] if exists else []), draft)
	elif found:
		_call(found, ["check", draft], draft)
	if not must_merge and not _report.failed and before != text.to_utf8_buffer():
		# A rename is atomic, so a server that watches the file never reads half of it.
		var error := DirAccess.rename_absolute(draft, path)
		if error != OK:
			_report.error(null, "%s cannot be written: %s." % [path, error_string(error)])
	if FileAccess.file_exists(draft):
		DirAccess.remove_absolute(draft)


func _find_program() -> String:
	var given: String = program if program else ProjectSettings.get_setting(PROGRAM_SETTING, "")
	var candidates := [ProjectSettings.globalize_path(given)]
	if "/" not in given and "\\" not in given:
		var folders := OS.get_environment("PATH").split(";" if OS.has_feature("windows") else ":")
		candidates = Array(folders).map(func(folder: String) -> String:
			return folder.path_join(given if given else "tripline"))
	for candidate: String in candidates:
		if FileAccess.file_exists(candidate):
			return candidate
	if given:
		_report.error(null, 'The program "%s" does not exist.' % given)
	return ""


## Reports what the program says. A line about the draft is about the node that it comes from.
func _call(executable: String, arguments: PackedStringArray, draft: String) -> void:
	var process := OS.execute_with_pipe(executable, arguments)
	if not process:
		_report.error(null, '"%s" cannot be run.' % executable)
		return
	var said := PackedByteArray()
	var pipe: FileAccess = process.stderr
	var more := pipe.get_buffer(4096)
	while more:
		said.append_array(more)
		more = pipe.get_buffer(4096)
	while OS.is_process_running(process.pid):
		OS.delay_msec(1)
	var has_failed := OS.get_process_exit_code(process.pid) != 0
	var located := RegEx.create_from_string(r"^(?::(\d+):\d+)?: (warning: )?(.*)")
	for line in said.get_string_from_utf8().split("\n", false):
		var found := located.search(line.trim_prefix(draft))
		var number := found.get_string(1).to_int() if found else 0
		var source := _line_sources[number - 1] if number in range(1, _line_sources.size()) else null
		var cause := found.get_string(3) if found else line
		if "warning: " in line:
			_report.warn(source, cause.replace("warning: ", ""))
		elif has_failed:
			_report.error(source, cause)
		elif cause != "ok" and not cause.begins_with("imported "):
			_report.inform(cause)
	if has_failed and not _report.failed:
		_report.error(null, '"%s" failed.' % executable)
