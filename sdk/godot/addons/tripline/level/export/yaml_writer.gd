@tool
extends RefCounted
## Writes values as YAML, in the layout of [code]tripline import[/code].

const _RESERVED: PackedStringArray = ["true", "false", "null", "yes", "no", "on", "off"]

static var _safe_unquoted := RegEx.create_from_string(r"^[A-Za-z_$][\w./$-]*\z")
static var _unprintable := RegEx.create_from_string(
		r"[\x00-\x1f\x7f-\x9f\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]")


## Gives each key a line, and so too each item of a list of maps.
static func block(map: Dictionary, indent: String) -> PackedStringArray:
	var lines := PackedStringArray()
	for key: String in map:
		var value: Variant = map[key]
		var start := "%s%s:" % [indent, _text(key)]
		if value is Array and value and value[0] is Dictionary:
			lines.append(start)
			for item: Variant in value:
				lines.append("%s  - %s" % [indent, flow(item)])
		elif value is Dictionary and _needs_block(value):
			lines.append(start)
			lines.append_array(block(value, indent + "  "))
		else:
			lines.append("%s %s" % [start, flow(value)])
	return lines


static func flow(value: Variant) -> String:
	var items := PackedStringArray()
	match typeof(value):
		TYPE_DICTIONARY:
			for key: String in value:
				items.append("%s: %s" % [_text(key), flow(value[key])])
			return "{%s}" % ", ".join(items)
		TYPE_ARRAY:
			for item: Variant in value:
				items.append(flow(item))
			return "[%s]" % ", ".join(items)
		TYPE_FLOAT:
			return number(value)
		TYPE_STRING, TYPE_STRING_NAME:
			return _text(value)
	return "null" if value == null else str(value)


## Formats as C's %.15g does, which the checksums of [code]imported.logic[/code] are defined by.
static func number(value: float) -> String:
	var size := absf(value)
	if size < 1e15 and value == roundf(value):
		return str(int(value))
	var exponent := floori(log(size) / log(10.0) + 1e-14)
	if exponent < -4 or exponent >= 15:
		exponent += int(number(size / pow(10.0, exponent)) == "10") # Rounding can add a digit.
		return "%se%+03d" % [number(value / pow(10.0, exponent)), exponent]
	return String.num(value, 14 - exponent).trim_suffix(".0")


static func _needs_block(map: Dictionary) -> bool:
	const MAX_INLINE_KEYS := 3
	for value: Variant in map.values():
		if value is Dictionary or (value is Array and value and value[0] is Dictionary):
			return true
	return map.size() > MAX_INLINE_KEYS


static func _text(text: String) -> String:
	if _safe_unquoted.search(text) and text.to_lower() not in _RESERVED:
		return text
	var escaped := text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
	for found in _unprintable.search_all(escaped):
		escaped = escaped.replace(found.get_string(), "\\u%04x" % found.get_string().unicode_at(0))
	return '"%s"' % escaped
