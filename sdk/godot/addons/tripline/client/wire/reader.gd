extends RefCounted
## Decodes MessagePack.
##
## Calls are what takes the time in GDScript, so the commonest values are decoded without any.

## The deepest nesting that a server can be set to accept, and the levels of an event around that.
const MAX_DEPTH := 128 + 8

# Zeros after the end make it safe to read a whole number or a short text, and check afterwards.
const _PADDING := 32
const _BYTE_ORDER_MARK := 0xFEFF

## Why the last [method read] failed, or "".
var problem := ""

var _bytes: PackedByteArray
var _reversed: PackedByteArray # The engine decodes only little-endian numbers.
var _size := 0
var _at := 0
var _announced := 0 # Each value takes a byte at least, so no header can claim more memory.


## Returns the one value in [param bytes].
func read(bytes: PackedByteArray) -> Variant:
	problem = ""
	_size = bytes.size()
	_at = 0
	_announced = 0
	_bytes = bytes.duplicate()
	_bytes.resize(_size + _PADDING)
	_reversed = _bytes.duplicate()
	_reversed.reverse()
	var values := _values(1, 0)
	if _at != _size:
		_fail("it is cut short" if _at > _size else "bytes follow its end")
	_bytes.clear()
	_reversed.clear()
	return null if problem else values[0]


func _values(count: int, depth: int) -> Array:
	var values := []
	if depth > MAX_DEPTH:
		_fail("it is nested more than %d deep" % MAX_DEPTH)
	_announced += count
	if _announced > _size:
		_fail("it is cut short")
		return values
	values.resize(count)
	for index in count:
		if _at >= _size:
			_fail("it is cut short")
			break
		var tag := _bytes[_at]
		_at += 1
		if tag >= 0xA0 and tag < 0xC0 and _bytes[_at] != 0xEF:
			values[index] = _bytes.slice(_at, _at + tag - 0xA0).get_string_from_utf8()
			_at += tag - 0xA0
		elif tag == 0xCB:
			_at += 8
			values[index] = _reversed.decode_double(_size + _PADDING - _at)
		elif tag == 0xCA:
			_at += 4
			values[index] = _reversed.decode_float(_size + _PADDING - _at)
		elif tag < 0x80:
			values[index] = tag
		elif tag < 0x90:
			values[index] = _map(tag - 0x80, depth)
		elif tag < 0xA0:
			values[index] = _values(tag - 0x90, depth + 1)
		elif tag == 0xCD:
			_at += 2
			values[index] = _reversed.decode_u16(_size + _PADDING - _at)
		else:
			values[index] = _other(tag, depth)
	return values


func _other(tag: int, depth: int) -> Variant:
	match tag:
		0xCC, 0xCE:
			return _unsigned(1 << (tag - 0xCC))
		0xC0:
			return null
		0xC2, 0xC3:
			return tag == 0xC3
		0xCF:
			var number := _unsigned(8)
			if number < 0:
				return number + 2.0 ** 64
			return number
		0xD0, 0xD1, 0xD2:
			var size := 1 << (tag - 0xD0)
			var sign_bit := 1 << (8 * size - 1)
			return (_unsigned(size) ^ sign_bit) - sign_bit
		0xD3:
			return _unsigned(8)
		0xD9, 0xDA, 0xDB:
			return _text(_unsigned(1 << (tag - 0xD9)))
		0xDC, 0xDD:
			return _values(_unsigned(2 << (tag - 0xDC)), depth + 1)
		0xDE, 0xDF:
			return _map(_unsigned(2 << (tag - 0xDE)), depth)
		_ when tag < 0xC0:
			return _text(tag - 0xA0)
		_ when tag >= 0xE0:
			return tag - 0x100
	_fail("it has a value of type 0x%x" % tag)
	return null


func _map(count: int, depth: int) -> Dictionary:
	var members := {}
	var items := _values(2 * count, depth + 1)
	for at in range(0, items.size(), 2):
		if items[at] is not String:
			_fail("a key is not text")
			break
		members[items[at]] = items[at + 1]
	return members


func _unsigned(size: int) -> int:
	var number := _reversed.decode_s64(_size + _PADDING - _at - 8)
	_at += size
	return number if size == 8 else (number >> (64 - 8 * size)) & ((1 << 8 * size) - 1)


# The engine drops a byte order mark that starts a text.
func _text(size: int) -> String:
	var utf8 := _bytes.slice(_at, _at + size)
	var has_mark := utf8.slice(0, 3).hex_encode() == "efbbbf"
	_at += size
	return (char(_BYTE_ORDER_MARK) if has_mark else "") + utf8.get_string_from_utf8()


# Nothing more is read after this.
func _fail(cause: String) -> void:
	problem = problem if problem else cause
	_at = _size
