extends RefCounted
## Decodes MessagePack.

## The deepest nesting that a server can be set to accept, and the levels of an event around that.
const MAX_DEPTH := 128 + 8

## Why the last [method read] failed, or "".
var problem := ""

var _in := StreamPeerBuffer.new()


func _init() -> void:
	_in.big_endian = true


## Returns the one value in [param bytes].
func read(bytes: PackedByteArray) -> Variant:
	problem = ""
	_in.data_array = bytes
	var value: Variant = _value(0)
	if _in.get_available_bytes() > 0:
		_fail("bytes follow its end")
	_in.clear()
	return null if problem else value


func _value(depth: int) -> Variant:
	if not _has(1):
		return null
	var tag := _in.get_u8()
	if tag < 0x80:
		return tag
	if tag < 0x90:
		return _map(tag - 0x80, depth)
	if tag < 0xA0:
		return _list(tag - 0x90, depth)
	if tag < 0xC0:
		return _text(tag - 0xA0)
	if tag >= 0xE0:
		return tag - 0x100
	match tag:
		0xCB:
			return _in.get_double() if _has(8) else 0.0
		0xCA:
			return _in.get_float() if _has(4) else 0.0
		0xCC, 0xCD, 0xCE, 0xCF:
			var number := _unsigned(1 << (tag - 0xCC))
			if number < 0:
				return number + 2.0 ** 64
			return number
		0xC0:
			return null
		0xC2, 0xC3:
			return tag == 0xC3
		0xD0, 0xD1, 0xD2:
			var size := 1 << (tag - 0xD0)
			var sign_bit := 1 << (8 * size - 1)
			return (_unsigned(size) ^ sign_bit) - sign_bit
		0xD3:
			return _unsigned(8)
		0xD9, 0xDA, 0xDB:
			return _text(_unsigned(1 << (tag - 0xD9)))
		0xDC, 0xDD:
			return _list(_unsigned(2 << (tag - 0xDC)), depth)
		0xDE, 0xDF:
			return _map(_unsigned(2 << (tag - 0xDE)), depth)
	_fail("it has a value of type 0x%x" % tag)
	return null


func _unsigned(size: int) -> int:
	if not _has(size):
		return 0
	match size:
		1:
			return _in.get_u8()
		2:
			return _in.get_u16()
		4:
			return _in.get_u32()
	return _in.get_64()


func _text(size: int) -> String:
	return _in.get_utf8_string(size) if size > 0 and _has(size) else ""


func _list(count: int, depth: int) -> Array:
	var items := []
	if _may_nest(count, depth):
		while items.size() < count and not problem:
			items.append(_value(depth + 1))
	return items


func _map(count: int, depth: int) -> Dictionary:
	var members := {}
	if _may_nest(2 * count, depth):
		for i in count:
			var key: Variant = _value(depth + 1)
			if key is not String:
				_fail("a key is not text")
				break
			members[key] = _value(depth + 1)
	return members


func _may_nest(count: int, depth: int) -> bool:
	if depth >= MAX_DEPTH:
		_fail("it is nested more than %d deep" % MAX_DEPTH)
	return _has(count)


func _has(size: int) -> bool:
	if _in.get_available_bytes() < size:
		_fail("it is cut short")
	return not problem


func _fail(cause: String) -> void:
	if not problem:
		problem = cause
