extends RefCounted
## Encodes MessagePack. A vector or a quaternion becomes a list of numbers.

## The deepest nesting that a server can be set to accept.
const MAX_DEPTH := 128
const MAX_BYTES := 16 << 20

## Why the last [method write] failed, or null.
var failure: TriplineFailure

var _out := StreamPeerBuffer.new()


func _init() -> void:
	_out.big_endian = true


func write(value: Variant) -> PackedByteArray:
	failure = null
	_value(value, 0)
	if _out.get_size() > MAX_BYTES:
		failure = TriplineFailure.new("limit", "the command has more than 16 MiB")
	var bytes := PackedByteArray() if failure else _out.data_array
	_out.clear()
	return bytes


func _value(value: Variant, depth: int) -> void:
	match typeof(value):
		TYPE_FLOAT:
			_number(value)
		TYPE_INT:
			_integer(value)
		TYPE_STRING, TYPE_STRING_NAME:
			_text(value)
		TYPE_NIL:
			_out.put_u8(0xC0)
		TYPE_BOOL:
			_out.put_u8(0xC3 if value else 0xC2)
		TYPE_DICTIONARY:
			_map(value, depth)
		TYPE_VECTOR2, TYPE_VECTOR2I:
			_list([value[0], value[1]], depth)
		TYPE_VECTOR3, TYPE_VECTOR3I:
			_list([value[0], value[1], value[2]], depth)
		TYPE_QUATERNION:
			_list([value[0], value[1], value[2], value[3]], depth)
		TYPE_PACKED_BYTE_ARRAY:
			_out.put_u8(0xC6)
			_out.put_u32(len(value))
			_out.put_data(value)
		var type when type >= TYPE_ARRAY:
			_list(Array(value), depth)
		var type:
			_refuse("a command cannot hold a value of type %s" % type_string(type))


func _number(number: float) -> void:
	if not is_finite(number):
		_refuse("a command has the number %s, must be finite" % number)
	elif PackedFloat32Array([number])[0] == number:
		_out.put_u8(0xCA)
		_out.put_float(number)
	else:
		_out.put_u8(0xCB)
		_out.put_double(number)


func _integer(number: int) -> void:
	if number >= -32 and number < 0x80:
		_out.put_8(number)
	elif number >= 0 and number <= 0xFFFF:
		_out.put_u8(0xCD)
		_out.put_u16(number)
	else:
		_out.put_u8(0xD3)
		_out.put_64(number)


func _text(text: String) -> void:
	var bytes := text.to_utf8_buffer()
	_header(bytes.size(), 0xA0, 32, 0xDA)
	_out.put_data(bytes)


func _list(items: Array, depth: int) -> void:
	_header(items.size(), 0x90, 16, 0xDC)
	for item: Variant in items:
		if _may_nest(depth):
			_value(item, depth + 1)


func _map(members: Dictionary, depth: int) -> void:
	_header(members.size(), 0x80, 16, 0xDE)
	for key: Variant in members:
		if key is not String and key is not StringName:
			_refuse("a command has the key %s, must be text" % [key])
		elif _may_nest(depth):
			_text(key)
			_value(members[key], depth + 1)


func _header(size: int, short_tag: int, short_limit: int, tag_of_16_bits: int) -> void:
	if size < short_limit:
		_out.put_u8(short_tag + size)
	elif size <= 0xFFFF:
		_out.put_u8(tag_of_16_bits)
		_out.put_u16(size)
	else:
		_out.put_u8(tag_of_16_bits + 1)
		_out.put_u32(size)


# This also ends a value that contains itself.
func _may_nest(depth: int) -> bool:
	if depth >= MAX_DEPTH:
		failure = TriplineFailure.new("limit", "a command is nested more than %d deep" % MAX_DEPTH)
	return not failure and _out.get_size() <= MAX_BYTES


func _refuse(message: String) -> void:
	failure = TriplineFailure.new("bad_value", message)
