@tool
extends RefCounted
## Reads the YAML that is typed into the inspector: commands or keys, one a line, with nested values
## in brackets. Godot has no YAML parser, and an export must work without the server's.

const MAX_DEPTH := 32
const _MAX_DIGITS := 18 # of an int

static var _blank := RegEx.create_from_string(r"\G(?:\s|(?<!\S)#.*)*+")
static var _dash := RegEx.create_from_string(r"\G-\s")
static var _double_quoted := RegEx.create_from_string(r'\G"(?:[^"\\\n]|\\.)*+"')
static var _single_quoted := RegEx.create_from_string(r"\G'((?:[^'\n]|'')*+)'")
static var _plain := RegEx.create_from_string(
		r"""\G(?![&*!|>'"]|-\s)(?:[^\s,:\[\]{}]|:(?![\s,\[\]{}]|$)|[ \t]++(?!#))++""")
# A number with a leading zero, such as a door's code, is text.
static var _number := RegEx.create_from_string(
		r"^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$")
static var _hexadecimal := RegEx.create_from_string(r"^0x[\da-fA-F]{1,15}$")

var _text: String
var _at := 0
var _depth := 0
var _error := ""


func _init(text: String) -> void:
	_text = text


static func read_list(text: String) -> Array:
	return new(text)._commands() if text else []


static func read_map(text: String) -> Dictionary:
	return new(text)._members("") if text else {}


## For a key that takes one or more.
static func as_list(value: Variant) -> Array:
	return value if value is Array else [] if value == null else [value]


## Returns the line and the cause of the first error, or "".
static func error_in(text: String, is_list: bool) -> String:
	var reader := new(text)
	if is_list:
		reader._commands()
	else:
		reader._members("")
	return reader._error


func _commands() -> Array:
	var commands := []
	while _has_more(""):
		_take(_dash)
		if _peek() != "{" and _peek() != "[":
			_fail("a command must be in braces, as in {op: disable, entity: Door}")
		commands.append_array(as_list(_value()))
		_skip(",")
	return commands


func _members(end: String) -> Dictionary:
	var members := {}
	while _has_more(end):
		var key := _quoted() if _peek() in "'\"" else _unquoted()
		if key in members:
			_fail('the key "%s" is repeated' % key)
		if not _skip(":"):
			_fail('"%s" needs a colon, a space and a value' % key)
		if not end and _next_is_on_another_line():
			_fail('the value of "%s" must start on the same line; nest with brackets' % key)
		members[key] = _value()
		_end_item(end)
	return members


func _items() -> Array:
	var items := []
	while _has_more("]"):
		items.append(_value())
		_end_item("]")
	return items


func _value() -> Variant:
	_depth += 1
	var value: Variant
	if _depth > MAX_DEPTH:
		_fail("brackets are nested more than %d deep" % MAX_DEPTH)
	elif _skip("{"):
		value = _members("}")
	elif _skip("["):
		value = _items()
	elif _peek() in "'\"":
		value = _quoted()
	else:
		value = _typed(_unquoted())
	_depth -= 1
	return value


func _quoted() -> String:
	var found := _take(_single_quoted)
	if found:
		return found.get_string(1).replace("''", "'")
	found = _take(_double_quoted)
	var json := JSON.new()
	if found and json.parse(found.get_string()) == OK:
		return json.data
	_fail("a quote is not closed, or has an unknown escape")
	return ""


func _unquoted() -> String:
	var found := _take(_plain)
	if not found:
		_fail('a value is missing before "%s"' % _peek() if _peek() else "a value is missing")
	return found.get_string().strip_edges() if found else ""


static func _typed(word: String) -> Variant:
	if _number.search(word) and is_finite(word.to_float()):
		var fits := word.is_valid_int() and word.length() <= _MAX_DIGITS
		return word.to_int() as Variant if fits else word.to_float()
	if _hexadecimal.search(word):
		return word.hex_to_int()
	return {"true": true, "false": false, "null": null, "~": null}.get(word, word)


## Steps over the closing bracket, if that is next. The top level has none.
func _has_more(end: String) -> bool:
	if end and not _peek():
		_fail('a "%s" is missing' % end)
	return not _error and _peek() != "" and not (end and _skip(end))


func _end_item(end: String) -> void:
	if not _skip(",") and end and _peek() and _peek() != end:
		_fail('a comma or "%s" is missing before "%s"; text with : , [ or { needs quotes'
				% [end, _peek()])


func _next_is_on_another_line() -> bool:
	return "\n" in _take(_blank).get_string()


func _peek() -> String:
	_take(_blank)
	return _text.substr(_at, 1)


func _skip(character: String) -> bool:
	var is_next := _peek() == character
	_at += int(is_next)
	return is_next


func _take(pattern: RegEx) -> RegExMatch:
	var found := pattern.search(_text, _at)
	if found:
		_at = found.get_end()
	return found


func _fail(cause: String) -> void:
	if not _error:
		_error = "line %d: %s" % [_text.left(_at).count("\n") + 1, cause]
