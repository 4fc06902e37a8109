@tool
extends RefCounted
## Finds and runs the server's program, [code]tripline[/code].

const SETTING := "tripline/program"

## What it wrote to stderr.
var messages := PackedStringArray()
var failed := true


## Returns the path of [param wanted], which may be a name on the PATH, or "".
static func find(wanted: String) -> String:
	if "/" in wanted or "\\" in wanted:
		var path := ProjectSettings.globalize_path(wanted)
		return path if FileAccess.file_exists(path) else ""
	var separator := ";" if OS.has_feature("windows") else ":"
	for folder in OS.get_environment("PATH").split(separator, false):
		if FileAccess.file_exists(folder.path_join(wanted)):
			return folder.path_join(wanted)
	return ""


## [method OS.execute] would pass the arguments through a shell.
func _init(path: String, arguments: PackedStringArray) -> void:
	const CHUNK := 4096
	var process := OS.execute_with_pipe(path, arguments)
	if not process:
		return
	var pipe: FileAccess = process.stderr
	var said := PackedByteArray()
	var more := pipe.get_buffer(CHUNK)
	while more:
		said.append_array(more)
		more = pipe.get_buffer(CHUNK)
	while OS.is_process_running(process.pid):
		OS.delay_msec(1)
	failed = OS.get_process_exit_code(process.pid) != 0
	messages = said.get_string_from_utf8().split("\n", false)
