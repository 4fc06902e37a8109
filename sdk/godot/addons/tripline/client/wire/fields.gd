extends RefCounted
## Reads the fields of a decoded message. One of the wrong type counts as absent.


static func value(from: Dictionary, key: String) -> Variant:
	return from.get(key)


static func text(from: Dictionary, key: String) -> String:
	var found: Variant = from.get(key)
	return found if found is String else ""


static func flag(from: Dictionary, key: String) -> bool:
	var found: Variant = from.get(key)
	return found is bool and found


static func number(from: Dictionary, key: String, absent := 0.0) -> float:
	var found: Variant = from.get(key)
	return found if found is float or found is int else absent


static func integer(from: Dictionary, key: String) -> int:
	var found: Variant = from.get(key)
	return int(found) if found is int or found is float else 0


static func vector(from: Dictionary, key: String, absent := Vector3.ZERO) -> Vector3:
	return as_vector(from.get(key), absent)


static func rotation(from: Dictionary, key: String, absent := Quaternion.IDENTITY) -> Quaternion:
	var parts := list(from, key)
	if parts.size() != 4 or not parts.all(is_number):
		return absent
	var found := Quaternion(parts[0], parts[1], parts[2], parts[3])
	return found.normalized() if found.length_squared() > 0.0 else absent


static func map(from: Dictionary, key: String) -> Dictionary:
	var found: Variant = from.get(key)
	return found if found is Dictionary else {}


static func list(from: Dictionary, key: String) -> Array:
	var found: Variant = from.get(key)
	return found if found is Array else []


static func texts(from: Dictionary, key: String) -> Array[String]:
	var found: Array[String] = []
	for item: Variant in list(from, key):
		if item is String:
			found.append(item)
	return found


static func rows(from: Dictionary, key: String) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for item: Variant in list(from, key):
		if item is Dictionary:
			found.append(item)
	return found


static func is_number(found: Variant) -> bool:
	return found is float or found is int


static func as_vector(found: Variant, absent := Vector3.ZERO) -> Vector3:
	if found is not Array or len(found) != 3:
		return absent
	for part: Variant in found:
		if part is not float and part is not int:
			return absent
	return Vector3(found[0], found[1], found[2])
