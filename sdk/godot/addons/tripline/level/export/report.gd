@tool
extends RefCounted
## The errors, the warnings and the summary of one export.

enum Level { INFO, WARNING, ERROR }

const _LABELS: PackedStringArray = ["", "warning: ", "error: "]

var failed := false

var _root: Node
var _messages: Dictionary[String, Level] = {}


func _init(root: Node) -> void:
	_root = root


## [param about] is the node that causes it, or null.
func error(about: Node, cause: String) -> void:
	failed = true
	_add(Level.ERROR, about, cause)


func warn(about: Node, cause: String) -> void:
	_add(Level.WARNING, about, cause)


func inform(text: String) -> void:
	_messages[text] = Level.INFO


func show_in_terminal() -> void:
	for message in _messages:
		printerr(message)


func show_in_editor() -> void:
	for message in _messages:
		var show: Array[Callable] = [print, push_warning, push_error]
		show[_messages[message]].call("Tripline: " + message)


func _add(level: Level, about: Node, cause: String) -> void:
	var top := about if about else _root
	while top != _root and top.get_parent():
		top = top.get_parent()
	var place := top.scene_file_path
	if about:
		place += ": %s" % (String(top.name) if about == top else String(top.get_path_to(about)))
	_messages["%s: %s%s" % [place, _LABELS[level], cause]] = level
