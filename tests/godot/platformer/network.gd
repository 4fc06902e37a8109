extends TriplineClient
## An autoload. The game's arguments are an address and a token.


func _ready() -> void:
	address = OS.get_cmdline_user_args()[0]
	token = OS.get_cmdline_user_args()[1]
	certificate = load("res://root.crt")
	print("debug build: ", OS.is_debug_build(), ", root: ", certificate != null)
	join()
	await welcome_event
	get_tree().change_scene_to_file("res://level.tscn")
