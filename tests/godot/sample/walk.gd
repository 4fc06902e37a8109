extends "autopilot.gd"
## Wins a round without being caught or cut.


func play() -> void:
	await slide_to_barracks()
	await steal_key()
	await open_door()
	await try_plate()
	await pass_blade()
	await ride_lift()
	await walk([Vector2(25, -1.4)])
	await use("Chest", func(): return client.state_of("Chest").used)
	await until("the gold", func(): return client.visible[client.entity].vars.gold > 0)
	seen.gold = client.visible[client.entity].vars.gold


## It slides along a wall, and round the corner of the doorway.
func slide_to_barracks() -> void:
	steer(Vector2(-0.3, -1))
	await until("the wall", body.is_on_wall)
	steer(Vector2(1, -1).normalized())
	await until("the doorway", func(): return body.position.z < -3.95)
	steer(Vector2.ZERO)


## It waits between the pillars for the guard's back.
func steal_key() -> void:
	await until("the guard's passing", func(): return at("Guard").x > 2.0 and at("Guard").z < -7.0)
	await walk([Vector2(0, -5.6), Vector2(-2, -8), Vector2(-2, -10.2)])
	await until("the guard's passing", func(): return at("Guard").x < -3.5 and at("Guard").z < -13)
	await walk([Vector2(-2, -14.3)])
	await use("Key", func(): return not dungeon.get_node("Key").visible)
	await walk([Vector2(-2, -10.2)])
	await until("the guard's passing", func(): return at("Guard").x > 1.5 and at("Guard").z > -8.0)
	await walk([Vector2(-2, -8), Vector2(0, -5.6), Vector2(0, -2)])


## It pushes against the door all the while, so it goes through as early as its physics allows.
func open_door() -> void:
	await walk([Vector2(3.5, 0)])
	steer(Vector2.RIGHT)
	await until("the door", body.is_on_wall)
	await until("its prompt", func(): return prompt.label.text != "")
	seen.prompt = prompt.label.text
	key(true)
	await until("the hold", func(): return prompt.bar.visible and prompt.bar.value > 0.0)
	await walk([Vector2(6.2, 0)])
	key(false)
	seen.bar_after_hold = prompt.bar.visible


func try_plate() -> void:
	await walk([Vector2(6.4, 2.9)])
	await until("the blade's stop", func(): return not _blade_turns())
	await walk([Vector2(6.4, 0.5)])
	await until("the blade's start", _blade_turns)


## It goes round the post with the blade, halfway between its arms.
func pass_blade() -> void:
	var post := Vector2(at("Blade").x, at("Blade").z)
	await until("a gap", func(): return blade_degrees() > 30 and blade_degrees() < 50)
	var gap := [deg_to_rad(blade_degrees() + 90.0)]
	await until("the far side", func():
		gap[0] += wrapf(deg_to_rad(blade_degrees() + 90.0) - gap[0], -PI / 2, PI / 2)
		var goal := post + Vector2(cos(gap[0]), -sin(gap[0])) * 2.0
		steer(((goal - Vector2(body.position.x, body.position.z)) * 2.0).limit_length())
		return gap[0] > TAU - 0.3)
	await walk([Vector2(16.2, 0.5)])


func ride_lift() -> void:
	await until("the lift's rise", func(): return at("Lift").y > 0.5)
	await until("its return", func(): return at("Lift").y < 0.001)
	await walk([Vector2(18.5, 0)])
	await until("halfway", func(): return body.position.y > 1.0)
	seen.ride = [client.ride.mode, client.ride.carrier]
	await walk([Vector2(18, -0.8), Vector2(19, 0)])
	await until("the top", func(): return at("Lift").y > 2.999)
	await walk([Vector2(22, 0)])


func _blade_turns() -> bool:
	return client.visible.Blade.description.get("motion", {}).get("spin", 0) != 0
