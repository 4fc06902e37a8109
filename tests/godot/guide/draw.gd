extends SceneTree
## Builds and saves the scene that the table in scene.txt describes, as a reader would in the editor.


func _init() -> void:
	var parents: Array[Node] = []
	var columns := RegEx.create_from_string(r"^( *)(\w+) +(\w+) *(.*)")
	for line in FileAccess.get_file_as_string("scene.txt").split("\n", false):
		var row := columns.search(line).strings
		var node: Node = make(row[3])
		node.name = row[2]
		parents.resize(row[1].length() >> 1)
		if parents:
			parents[-1].add_child(node)
			node.owner = parents[0]
		parents.append(node)
		if FileAccess.file_exists("res://%s.gd" % node.name):
			node.set_script(load("res://%s.gd" % node.name))
		for setting in row[4].split("; ", false):
			var property := setting.get_slice(": ", 0)
			assert(property in node, property)
			node.set(property, read(setting.substr(property.length() + 2), node.get(property)))
	var scene := PackedScene.new()
	scene.pack(parents[0])
	ResourceSaver.save(scene, "res://cellar.tscn")
	parents[0].free()
	quit()


func make(type: String) -> Object:
	for known in ProjectSettings.get_global_class_list():
		if known.class == type:
			return load(known.path).new()
	return ClassDB.instantiate(type)


func read(text: String, default: Variant) -> Variant:
	if default is String:
		return text
	if default == null:
		return make(text)
	return str_to_var("Vector3" + text if default is Vector3 else text)
