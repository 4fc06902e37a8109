@tool
extends RefCounted
## The text of an exported world, which knows the node that each of its lines comes from.

const Record := preload("record.gd")
const YamlWriter := preload("yaml_writer.gd")

## [code]tripline import[/code] knows an export by the start of this.
const _FIRST_LINE := "# Exported from Godot. You may edit this file: later exports merge into it."
const _LAST_LINE := "# Checksum of the unedited export: %s\n"

var text: String

var _lines := PackedStringArray()
var _line_sources: Array[Node] = []


## [param sources] has the node of each entity, and of the prefab [code]$player[/code].
func _init(world: Dictionary, sources: Dictionary[String, Node], level: Node) -> void:
	_add([_FIRST_LINE], level)
	for key: String in world:
		if key != "entities":
			var source: Node = sources.get("$player", level) if key == "prefabs" else level
			_add(YamlWriter.block({key: world[key]}, ""), source)
	_add(["entities:" if world.entities else "entities: []"], level)
	for entity: Dictionary in world.entities:
		var block := YamlWriter.block(entity, "    ")
		block[0] = "  - " + block[0].strip_edges()
		_add(block, sources[entity.name])
	_add(YamlWriter.block({"imported": Record.of(world)}, ""), level)
	text = _with_checksum("\n".join(_lines) + "\n")


## Git and editors may change the line ends and the byte order mark, which is no edit.
static func is_unedited(bytes: PackedByteArray) -> bool:
	if bytes.has(0):
		return false
	var saved := bytes.get_string_from_utf8().replace("\r\n", "\n")
	return saved == _with_checksum(saved.left(-_with_checksum("").length()))


## Lines count from 1.
func source_of(line: int) -> Node:
	return _line_sources[line - 1] if line > 0 and line <= _line_sources.size() else null


func _add(lines: PackedStringArray, source: Node) -> void:
	_lines.append_array(lines)
	for line in lines:
		_line_sources.append(source)


static func _with_checksum(body: String) -> String:
	return body + _LAST_LINE % body.sha256_text().left(16)
