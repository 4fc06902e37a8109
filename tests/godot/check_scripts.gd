extends SceneTree
## Compiles every script of the project, and prints how many there are.


func _init() -> void:
	print(_compile("res://"))
	quit()


func _compile(folder: String) -> int:
	var count := 0
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd" and load(folder.path_join(file)):
			count += 1
	for child in DirAccess.get_directories_at(folder):
		count += _compile(folder.path_join(child))
	return count
