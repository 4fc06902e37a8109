extends "autopilot.gd"
## Meets the locked door and the guard. Then it waits for a backend to put it before the blade.


func play() -> void:
	await walk([Vector2(4.4, 0)])
	await use("Door", func(): return prompt.label.text.contains("locked"))
	seen.denial = prompt.label.text
	await walk([Vector2(0, -2), Vector2(0, -7.3)])
	await until("the guard", func(): return placed.size() == 2)
	seen.after_guard = [body.position.x, body.position.z]
	await until("the backend", func(): return placed.size() == 3)
	await until("a gap", func(): return blade_degrees() > 20 and blade_degrees() < 50)
	await walk([Vector2(8.5, 0)])
	await until("the blade", func(): return placed.size() == 4)
	seen.after_blade = [body.position.x, body.position.z]
