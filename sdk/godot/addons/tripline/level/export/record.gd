@tool
extends RefCounted
## Makes the world key [code]imported[/code], as import/model/logic.c does. If the user later edits
## the file, it lets a merge tell those edits from what the export wrote.

const Yaml := preload("yaml_reader.gd")
const YamlWriter := preload("yaml_writer.gd")

# A merge always takes these from the scene.
const _UNRECORDED: PackedStringArray = [
	"name", "parent", "pos", "yaw", "rot", "scale",
	"shape", "offset", "radius", "height", "size", "points", "parts",
]


static func of(world: Dictionary) -> Dictionary:
	var rest := world.duplicate()
	rest.erase("prefabs")
	rest.erase("entities")
	var logic := {"$": _checksums(rest)}
	for name: String in world.get("prefabs", {}):
		logic["$" + name] = _checksums(world.prefabs[name])
	var known := {} # Most entities are walls with the same keys.
	for entity: Dictionary in world.entities:
		var keys := entity.duplicate()
		for key in _UNRECORDED:
			keys.erase(key)
		if keys not in known:
			known[keys] = _checksums(keys)
		logic[entity.name] = known[keys]
	return {"logic": logic}


static func _checksums(keys: Dictionary) -> String:
	var sums := PackedStringArray()
	for key: String in keys:
		if key in _UNRECORDED:
			continue
		var value: Variant = keys[key]
		var start := _add_text(2166136261, key)
		var own := _add_text(start, "")
		if value is not Dictionary:
			for item: Variant in Yaml.as_list(value) if key in ["tags", "graphs"] else [value]:
				sums.append("%08x" % _add_value(own, item))
			continue
		sums.append("%08x" % own)
		for member: String in value:
			var inner: Variant = value[member]
			for item: Variant in Yaml.as_list(inner) if member.begins_with("on_") else [inner]:
				sums.append("%08x" % _add_value(_add_text(start, member), item))
	return " ".join(sums)


static func _add_value(sum: int, value: Variant) -> int:
	var members := 0
	match typeof(value):
		TYPE_ARRAY:
			for item: Variant in value:
				sum = _add_value(sum, item)
		TYPE_DICTIONARY:
			for key: String in value:
				members += _add_value(_add_text(sum, key), value[key])
		TYPE_INT, TYPE_FLOAT:
			return _add_text(sum, YamlWriter.number(value))
		_:
			return _add_text(sum, "null" if value == null else str(value))
	return _add_text((sum + members) & 0xffffffff, "")


## This is FNV-1a, over the text and a final NUL.
static func _add_text(sum: int, text: String) -> int:
	for byte in text.to_utf8_buffer():
		sum = ((sum ^ byte) * 16777619) & 0xffffffff
	return (sum * 16777619) & 0xffffffff
