@tool
extends RefCounted
## Makes the world key [code]imported[/code], as import/model/logic.c does. If the user later edits
## the file, it lets a merge tell those edits from what the export wrote.

const Yaml := preload("yaml_reader.gd")
const YamlWriter := preload("yaml_writer.gd")

const _POSE_KEYS: PackedStringArray = ["parent", "pos", "yaw", "rot", "scale"]
const _SHAPE_KEYS: PackedStringArray = [
	"shape", "offset", "radius", "height", "size", "points", "parts",
]
const _DEFAULTS := {"pos": 0, "yaw": 0, "scale": 1, "offset": 0}
const _SEED := 2166136261


static func of(world: Dictionary) -> Dictionary:
	var rest := world.duplicate()
	rest.erase("prefabs")
	rest.erase("entities")
	var logic := {"$": _checksums(rest)}
	for name: String in world.get("prefabs", {}):
		logic["$" + name] = _checksums(world.prefabs[name])
	for entity: Dictionary in world.entities:
		logic[entity.name] = _checksums(entity)
	return {"logic": logic}


static func _checksums(keys: Dictionary) -> String:
	var sums := PackedStringArray()
	for key: String in keys:
		if key == "name" or key in _POSE_KEYS or key in _SHAPE_KEYS:
			continue
		var value: Variant = keys[key]
		var start := _add_text(_SEED, key)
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
	for geometry: Dictionary in [_geometry(keys, _POSE_KEYS), _geometry(keys, _SHAPE_KEYS)]:
		if geometry:
			sums.append("%08x" % _add_value(_add_text(_add_text(_SEED, ""), ""), geometry))
	return " ".join(sums)


static func _geometry(keys: Dictionary, names: PackedStringArray) -> Dictionary:
	var chosen := {}
	for key in names:
		if key in keys and not (key in _DEFAULTS and _is_all(keys[key], _DEFAULTS[key])):
			chosen[key] = keys[key]
	return chosen


static func _is_all(value: Variant, number: int) -> bool:
	return Yaml.as_list(value).all(func(item: Variant) -> bool:
		return (item is int or item is float) and item == number)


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
