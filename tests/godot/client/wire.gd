extends SceneTree
## Decodes each line of hex in a file, and prints it encoded again, or else the problem.

const Reader := preload("res://addons/tripline/client/wire/reader.gd")
const Writer := preload("res://addons/tripline/client/wire/writer.gd")


func _initialize() -> void:
	var reader := Reader.new()
	var writer := Writer.new()
	for line in FileAccess.get_file_as_string("res://lines.txt").split("\n"):
		var bytes := writer.write(reader.read(line.hex_decode()))
		if reader.problem or writer.failure:
			print("refused: ", reader.problem if reader.problem else writer.failure.message)
		else:
			print(bytes.hex_encode())
	quit()
