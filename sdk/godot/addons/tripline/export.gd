extends SceneTree
## Exports a scene's world file from the command line.
##
## This script names none of the add-on's classes, so that it can say when Godot does not know them.

const USAGE := """usage: godot --headless -s addons/tripline/export.gd -- SCENE [options]

Writes the scene's world file, or merges into it if you have edited it.
Paths are relative to the project's folder.

  -o, --output FILE   the world file, instead of the one that the TriplineLevel names
  --tripline PROGRAM  the program that merges and checks, instead of the one on the PATH"""

const _OPTIONS := {"-o": "output", "--output": "output", "--tripline": "program"}

var _autoloads: Array[Node] = []


## Autoloads are removed before they enter the tree, so none of them starts to play.
func _initialize() -> void:
	_autoloads = root.get_children()
	for autoload in _autoloads:
		root.remove_child(autoload)


func _process(_delta: float) -> bool:
	quit(1) # This status stays if a script fails.
	quit(_run(OS.get_cmdline_user_args()))
	return false


func _finalize() -> void:
	for autoload in _autoloads:
		autoload.free()


func _run(arguments: Array) -> int:
	if "--help" in arguments or "-h" in arguments:
		print(USAGE)
		return 0
	var options := {}
	var scenes := PackedStringArray()
	while arguments:
		var word: String = arguments.pop_front()
		var flag := word.get_slice("=", 0)
		if not word.begins_with("-"):
			scenes.append(word)
		elif flag in _OPTIONS and flag != word:
			options[_OPTIONS[flag]] = word.substr(flag.length() + 1)
		elif flag in _OPTIONS and arguments:
			options[_OPTIONS[flag]] = arguments.pop_front()
		else:
			return _fail(2, "%s is no option, or lacks its value\n%s" % [word, USAGE])
	return _export(scenes[0], options) if scenes.size() == 1 else _fail(2, USAGE)


func _export(path: String, options: Dictionary) -> int:
	if not ProjectSettings.get_global_class_list().any(
			func(known: Dictionary) -> bool: return known["class"] == &"TriplineLevel"):
		return _fail(1, "Godot has not scanned this project yet. Run: godot --headless --import")
	var missing := _missing_file(path, {})
	if missing:
		return _fail(1, "%s: error: %s does not exist." % [path, missing])
	var scene := load(path) as PackedScene if ResourceLoader.exists(path) else null
	# The scene never enters the tree, so its scripts neither join a server nor move anything.
	var top := scene.instantiate() if scene else null
	if not top:
		return _fail(1, "%s: error: This is no scene that Godot can load." % path)
	var folder := (get_script() as Script).resource_path.get_base_dir()
	var script: GDScript = load(folder.path_join("level/export/exporter.gd"))
	var exporter: RefCounted = script.new()
	for option: String in options:
		exporter.set(option, options[option])
	var report: RefCounted = exporter.call("run_on_scene", top)
	report.call("show_in_terminal")
	top.free()
	return int(report.get("failed"))


## Godot would load a scene without such a file, and so perhaps without a wall's shape.
func _missing_file(path: String, seen: Dictionary) -> String:
	if not FileAccess.file_exists(path) and not ResourceLoader.exists(path):
		return path
	seen[path] = true
	for dependency in ResourceLoader.get_dependencies(path):
		var names := dependency.split("::") # It may have a UID first, and then its path last.
		var is_known := ResourceUID.has_id(ResourceUID.text_to_id(names[0]))
		var file := ResourceUID.uid_to_path(names[0]) if is_known else names[-1]
		var missing := "" if file in seen else _missing_file(file, seen)
		if missing:
			return missing
	return ""


func _fail(status: int, message: String) -> int:
	printerr(message)
	return status
