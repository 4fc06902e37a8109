# Made from the tables in proto/schema by: cmake --build build --target docs
class_name TriplineCommands
extends RefCounted
## A class for each command. Its constructor takes the required fields.
##
## [codeblock]
## client.send(TriplineCommands.Add.new("gold", 5).with_entity("ann"))
## [/codeblock]


class Command:
	## The command as it is sent.
	var fields := {}

	## Sets any field.
	func with(field: String, value: Variant) -> Command:
		fields[field] = value
		return self


## Creates an entity.
class Spawn:
	extends Command

	## p_name: Unique in the room. It cannot start with `$`.
	func _init(p_name: String) -> void:
		fields["op"] = "spawn"
		fields["name"] = p_name

	## A prefab whose keys to start from. Maps are merged, and all other values are replaced.
	func with_prefab(value: String) -> Spawn:
		fields["prefab"] = value
		return self

	## The entity that it is part of, and moves with.
	func with_parent(value: String) -> Spawn:
		fields["parent"] = value
		return self

	## Entities that have this one as parent. A child `hand` of `ann` is called `ann/hand`.
	func with_children(value: Array) -> Spawn:
		fields["children"] = value
		return self

	## Counts as an object of its own, even below a parent.
	func with_root(value: bool) -> Spawn:
		fields["root"] = value
		return self

	## The position in metres, relative to its parent. An entity that is spawned with neither `pos`
	## nor a parent is nowhere until it moves.
	func with_pos(value: Vector3) -> Spawn:
		fields["pos"] = value
		return self

	## Degrees about the up axis. With Y up, 90 turns +Z into +X.
	func with_yaw(value: float) -> Spawn:
		fields["yaw"] = value
		return self

	## A quaternion [lb]x, y, z, w[rb], in place of `yaw`.
	func with_rot(value: Quaternion) -> Spawn:
		fields["rot"] = value
		return self

	## Scales its shapes and children. A radius is scaled by the largest factor of the axes that it
	## spans.
	func with_scale(value: Variant) -> Spawn:
		fields["scale"] = value
		return self

	## It cannot be moved or teleported.
	func with_static(value: bool) -> Spawn:
		fields["static"] = value
		return self

	## False takes it and its descendants out of play.
	func with_enabled(value: bool) -> Spawn:
		fields["enabled"] = value
		return self

	## The layer, which the filters `layers` and `blocked_by` select.
	func with_layer(value: String) -> Spawn:
		fields["layer"] = value
		return self

	## Labels for filters and conditions. Case matters.
	func with_tags(value: Array) -> Spawn:
		fields["tags"] = value
		return self

	## The entity's own state, for reactions and conditions.
	func with_vars(value: Dictionary) -> Spawn:
		fields["vars"] = value
		return self

	## Which players see it. On a child, it narrows who sees that part of the object.
	func with_audience(value: Array) -> Spawn:
		fields["audience"] = value
		return self

	## Its team, for the audience `team` and for `team_vars`. Players are not told it.
	func with_team(value: String) -> Spawn:
		fields["team"] = value
		return self

	## Its shape blocks players' own moves, and sight. Children do not inherit this key.
	func with_solid(value: Variant) -> Spawn:
		fields["solid"] = value
		return self

	## Players may start at its position and yaw. A name is a tag that they must have.
	func with_spawn_point(value: Variant) -> Spawn:
		fields["spawn_point"] = value
		return self

	## The fastest, in metres a second, that a player may move it. False lifts the limit.
	func with_max_speed(value: Variant) -> Spawn:
		fields["max_speed"] = value
		return self

	## For a player: the ball that solids stop.
	func with_core(value: Dictionary) -> Spawn:
		fields["core"] = value
		return self

	## A player may turn it about any axis. Otherwise only the yaw of a `rot` is used.
	func with_tilt(value: bool) -> Spawn:
		fields["tilt"] = value
		return self

	## Makes it move by itself.
	func with_motion(value: Dictionary) -> Spawn:
		fields["motion"] = value
		return self

	## What its player can do with `act`, by name.
	func with_actions(value: Dictionary) -> Spawn:
		fields["actions"] = value
		return self

	## In `spawn` only: it despawns when its sender disconnects.
	func with_transient(value: bool) -> Spawn:
		fields["transient"] = value
		return self

	## The kind of shape.
	func with_shape(value: String) -> Spawn:
		fields["shape"] = value
		return self

	## The shape's centre, relative to what holds it.
	func with_offset(value: Vector3) -> Spawn:
		fields["offset"] = value
		return self

	## Metres, for a sphere, cylinder or capsule.
	func with_radius(value: float) -> Spawn:
		fields["radius"] = value
		return self

	## The full height of a cylinder, capsule or prism.
	func with_height(value: float) -> Spawn:
		fields["height"] = value
		return self

	## The full lengths of a box's sides.
	func with_size(value: Vector3) -> Spawn:
		fields["size"] = value
		return self

	## Measured from `offset`: a prism's outline as [lb]x, z[rb] pairs ([lb]x, y[rb] with Z up), or
	## a hull's [lb]x, y, z[rb] corners.
	func with_points(value: Array) -> Spawn:
		fields["points"] = value
		return self

	## The shapes of a union.
	func with_parts(value: Array) -> Spawn:
		fields["parts"] = value
		return self

	## Makes it report what enters and leaves.
	func with_trigger(value: Dictionary) -> Spawn:
		fields["trigger"] = value
		return self

	## Lets it focus and press things.
	func with_interactor(value: Dictionary) -> Spawn:
		fields["interactor"] = value
		return self

	## Lets it be focused and pressed.
	func with_interactable(value: Dictionary) -> Spawn:
		fields["interactable"] = value
		return self

	## Lets it be activated and deactivated.
	func with_controller(value: Dictionary) -> Spawn:
		fields["controller"] = value
		return self

	## Entities under keys of your choice, for a trigger's `activates` and `deactivates`.
	func with_connectors(value: Dictionary) -> Spawn:
		fields["connectors"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Spawn:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Spawn:
		fields["key"] = value
		return self


## Removes an entity and its descendants. A player's remembered state is removed too, even if the
## player is absent.
class Despawn:
	extends Command

	func _init() -> void:
		fields["op"] = "despawn"

	## The entity.
	func with_entity(value: String) -> Despawn:
		fields["entity"] = value
		return self

	## Gives the entity's exits the reason `disconnected` instead of `despawned`.
	func with_disconnected(value: bool) -> Despawn:
		fields["disconnected"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Despawn:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Despawn:
		fields["key"] = value
		return self


## Moves an entity in a straight line, crossing every trigger on the way.
class Move:
	extends Command

	func _init() -> void:
		fields["op"] = "move"

	## The entity to move.
	func with_entity(value: String) -> Move:
		fields["entity"] = value
		return self

	## The destination. Without it, the entity only turns.
	func with_pos(value: Vector3) -> Move:
		fields["pos"] = value
		return self

	## Degrees about the up axis. With Y up, 90 turns +Z into +X.
	func with_yaw(value: float) -> Move:
		fields["yaw"] = value
		return self

	## A quaternion [lb]x, y, z, w[rb], in place of `yaw`.
	func with_rot(value: Quaternion) -> Move:
		fields["rot"] = value
		return self

	## The last `epoch` that the player was told.
	func with_epoch(value: int) -> Move:
		fields["epoch"] = value
		return self

	## Judge it as a player's own move, by `max_speed`, solids and bounds.
	func with_as_player(value: bool) -> Move:
		fields["as_player"] = value
		return self

	## Drop the move as `stale_epoch` unless it starts within 1 mm of here.
	func with_from(value: Vector3) -> Move:
		fields["from"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Move:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Move:
		fields["key"] = value
		return self


## Moves many entities.
class Moves:
	extends Command

	## p_entities: The entities to move. The reply lists unknown names and seated riders in
	## `skipped`.
	## p_pos: x, y and z for each entity: one flat list, or bytes of little-endian float32 or
	## float64.
	func _init(p_entities: Array, p_pos: Variant) -> void:
		fields["op"] = "moves"
		fields["entities"] = p_entities
		fields["pos"] = p_pos

	## A yaw in degrees for each entity, as a list or as bytes, like `pos`.
	func with_yaw(value: Variant) -> Moves:
		fields["yaw"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Moves:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Moves:
		fields["key"] = value
		return self


## Moves an entity instantly, crossing nothing on the way. A rider is detached.
class Teleport:
	extends Command

	func _init() -> void:
		fields["op"] = "teleport"

	## The entity to move.
	func with_entity(value: String) -> Teleport:
		fields["entity"] = value
		return self

	## The destination. Without it, the entity only turns.
	func with_pos(value: Vector3) -> Teleport:
		fields["pos"] = value
		return self

	## Degrees about the up axis. With Y up, 90 turns +Z into +X.
	func with_yaw(value: float) -> Teleport:
		fields["yaw"] = value
		return self

	## A quaternion [lb]x, y, z, w[rb], in place of `yaw`.
	func with_rot(value: Quaternion) -> Teleport:
		fields["rot"] = value
		return self

	## The last `epoch` that the player was told.
	func with_epoch(value: int) -> Teleport:
		fields["epoch"] = value
		return self

	## The `reason` of the `teleported` event. The server uses `too_fast` when it moves a speeding
	## player back.
	func with_reason(value: String) -> Teleport:
		fields["reason"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Teleport:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Teleport:
		fields["key"] = value
		return self


## Moves a temporary shape along one line segment, as for a shot. The shape exists only during the
## sweep.
class Sweep:
	extends Command

	## p_name: Unique in the room. It cannot start with `$`.
	func _init(p_name: String) -> void:
		fields["op"] = "sweep"
		fields["name"] = p_name

	## Where the sweep starts. With `range`, the default is where the actor looks from.
	func with_from(value: Vector3) -> Sweep:
		fields["from"] = value
		return self

	## Where the sweep ends. It is required unless there is a `range`.
	func with_to(value: Vector3) -> Sweep:
		fields["to"] = value
		return self

	## In an action only: how many metres it goes in the action's `dir`.
	func with_range(value: float) -> Sweep:
		fields["range"] = value
		return self

	## In an action only: makes it stop at the first object too, and runs with each `hit`.
	func with_on_hit(value: Array) -> Sweep:
		fields["on_hit"] = value
		return self

	## With `on_hit`: it hits every object up to the first solid.
	func with_pierce(value: bool) -> Sweep:
		fields["pierce"] = value
		return self

	## With `on_hit`: apart from solids, it hits only colliders on these layers.
	func with_layers(value: Array) -> Sweep:
		fields["layers"] = value
		return self

	## Degrees about the up axis. With Y up, 90 turns +Z into +X.
	func with_yaw(value: float) -> Sweep:
		fields["yaw"] = value
		return self

	## A quaternion [lb]x, y, z, w[rb], in place of `yaw`.
	func with_rot(value: Quaternion) -> Sweep:
		fields["rot"] = value
		return self

	## The layer, which the filters `layers` and `blocked_by` select.
	func with_layer(value: String) -> Sweep:
		fields["layer"] = value
		return self

	## Labels for filters and conditions. Case matters.
	func with_tags(value: Array) -> Sweep:
		fields["tags"] = value
		return self

	## Which players see it. On a child, it narrows who sees that part of the object.
	func with_audience(value: Array) -> Sweep:
		fields["audience"] = value
		return self

	## Its team, for the audience `team` and for `team_vars`. Players are not told it.
	func with_team(value: String) -> Sweep:
		fields["team"] = value
		return self

	## The kind of shape.
	func with_shape(value: String) -> Sweep:
		fields["shape"] = value
		return self

	## The shape's centre, relative to what holds it.
	func with_offset(value: Vector3) -> Sweep:
		fields["offset"] = value
		return self

	## Metres, for a sphere, cylinder or capsule.
	func with_radius(value: float) -> Sweep:
		fields["radius"] = value
		return self

	## The full height of a cylinder, capsule or prism.
	func with_height(value: float) -> Sweep:
		fields["height"] = value
		return self

	## The full lengths of a box's sides.
	func with_size(value: Vector3) -> Sweep:
		fields["size"] = value
		return self

	## Measured from `offset`: a prism's outline as [lb]x, z[rb] pairs ([lb]x, y[rb] with Z up), or
	## a hull's [lb]x, y, z[rb] corners.
	func with_points(value: Array) -> Sweep:
		fields["points"] = value
		return self

	## The shapes of a union.
	func with_parts(value: Array) -> Sweep:
		fields["parts"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Sweep:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Sweep:
		fields["key"] = value
		return self


## Lets an entity ride on another. The rider remains a separate object.
class Attach:
	extends Command

	## p_to: The carrier.
	func _init(p_to: String) -> void:
		fields["op"] = "attach"
		fields["to"] = p_to

	## The rider.
	func with_entity(value: String) -> Attach:
		fields["entity"] = value
		return self

	## The rider's position, relative to the carrier.
	func with_pos(value: Vector3) -> Attach:
		fields["pos"] = value
		return self

	## What the rider's own moves do: only turn it, move it in the carrier's frame, or move the
	## carrier.
	func with_mode(value: String) -> Attach:
		fields["mode"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Attach:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Attach:
		fields["key"] = value
		return self


## Ends a ride, leaving the rider where it is.
class Detach:
	extends Command

	func _init() -> void:
		fields["op"] = "detach"

	## The rider.
	func with_entity(value: String) -> Detach:
		fields["entity"] = value
		return self

	## Ends the ride only if this is the carrier.
	func with_from(value: String) -> Detach:
		fields["from"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Detach:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Detach:
		fields["key"] = value
		return self


## Switches on an entity with all its components, or one component.
class Enable:
	extends Command

	func _init() -> void:
		fields["op"] = "enable"

	## The entity.
	func with_entity(value: String) -> Enable:
		fields["entity"] = value
		return self

	## Switches only this component, and not the whole entity.
	func with_component(value: String) -> Enable:
		fields["component"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Enable:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Enable:
		fields["key"] = value
		return self


## Switches off an entity, or one component.
class Disable:
	extends Command

	func _init() -> void:
		fields["op"] = "disable"

	## The entity.
	func with_entity(value: String) -> Disable:
		fields["entity"] = value
		return self

	## Switches only this component, and not the whole entity.
	func with_component(value: String) -> Disable:
		fields["component"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Disable:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Disable:
		fields["key"] = value
		return self


## Changes an entity's keys. Maps are merged, and null removes a key.
class Configure:
	extends Command

	func _init() -> void:
		fields["op"] = "configure"

	## The entity to change.
	func with_entity(value: String) -> Configure:
		fields["entity"] = value
		return self

	## The entity that it is part of, and moves with.
	func with_parent(value: String) -> Configure:
		fields["parent"] = value
		return self

	## Counts as an object of its own, even below a parent.
	func with_root(value: bool) -> Configure:
		fields["root"] = value
		return self

	## The position in metres, relative to its parent. An entity that is spawned with neither `pos`
	## nor a parent is nowhere until it moves.
	func with_pos(value: Vector3) -> Configure:
		fields["pos"] = value
		return self

	## Degrees about the up axis. With Y up, 90 turns +Z into +X.
	func with_yaw(value: float) -> Configure:
		fields["yaw"] = value
		return self

	## A quaternion [lb]x, y, z, w[rb], in place of `yaw`.
	func with_rot(value: Quaternion) -> Configure:
		fields["rot"] = value
		return self

	## Scales its shapes and children. A radius is scaled by the largest factor of the axes that it
	## spans.
	func with_scale(value: Variant) -> Configure:
		fields["scale"] = value
		return self

	## It cannot be moved or teleported.
	func with_static(value: bool) -> Configure:
		fields["static"] = value
		return self

	## False takes it and its descendants out of play.
	func with_enabled(value: bool) -> Configure:
		fields["enabled"] = value
		return self

	## The layer, which the filters `layers` and `blocked_by` select.
	func with_layer(value: String) -> Configure:
		fields["layer"] = value
		return self

	## Labels for filters and conditions. Case matters.
	func with_tags(value: Array) -> Configure:
		fields["tags"] = value
		return self

	## The entity's own state, for reactions and conditions.
	func with_vars(value: Dictionary) -> Configure:
		fields["vars"] = value
		return self

	## Which players see it. On a child, it narrows who sees that part of the object.
	func with_audience(value: Array) -> Configure:
		fields["audience"] = value
		return self

	## Its team, for the audience `team` and for `team_vars`. Players are not told it.
	func with_team(value: String) -> Configure:
		fields["team"] = value
		return self

	## Its shape blocks players' own moves, and sight. Children do not inherit this key.
	func with_solid(value: Variant) -> Configure:
		fields["solid"] = value
		return self

	## Players may start at its position and yaw. A name is a tag that they must have.
	func with_spawn_point(value: Variant) -> Configure:
		fields["spawn_point"] = value
		return self

	## The fastest, in metres a second, that a player may move it. False lifts the limit.
	func with_max_speed(value: Variant) -> Configure:
		fields["max_speed"] = value
		return self

	## For a player: the ball that solids stop.
	func with_core(value: Dictionary) -> Configure:
		fields["core"] = value
		return self

	## A player may turn it about any axis. Otherwise only the yaw of a `rot` is used.
	func with_tilt(value: bool) -> Configure:
		fields["tilt"] = value
		return self

	## Makes it move by itself.
	func with_motion(value: Dictionary) -> Configure:
		fields["motion"] = value
		return self

	## What its player can do with `act`, by name.
	func with_actions(value: Dictionary) -> Configure:
		fields["actions"] = value
		return self

	## The kind of shape.
	func with_shape(value: String) -> Configure:
		fields["shape"] = value
		return self

	## The shape's centre, relative to what holds it.
	func with_offset(value: Vector3) -> Configure:
		fields["offset"] = value
		return self

	## Metres, for a sphere, cylinder or capsule.
	func with_radius(value: float) -> Configure:
		fields["radius"] = value
		return self

	## The full height of a cylinder, capsule or prism.
	func with_height(value: float) -> Configure:
		fields["height"] = value
		return self

	## The full lengths of a box's sides.
	func with_size(value: Vector3) -> Configure:
		fields["size"] = value
		return self

	## Measured from `offset`: a prism's outline as [lb]x, z[rb] pairs ([lb]x, y[rb] with Z up), or
	## a hull's [lb]x, y, z[rb] corners.
	func with_points(value: Array) -> Configure:
		fields["points"] = value
		return self

	## The shapes of a union.
	func with_parts(value: Array) -> Configure:
		fields["parts"] = value
		return self

	## Makes it report what enters and leaves.
	func with_trigger(value: Dictionary) -> Configure:
		fields["trigger"] = value
		return self

	## Lets it focus and press things.
	func with_interactor(value: Dictionary) -> Configure:
		fields["interactor"] = value
		return self

	## Lets it be focused and pressed.
	func with_interactable(value: Dictionary) -> Configure:
		fields["interactable"] = value
		return self

	## Lets it be activated and deactivated.
	func with_controller(value: Dictionary) -> Configure:
		fields["controller"] = value
		return self

	## Entities under keys of your choice, for a trigger's `activates` and `deactivates`.
	func with_connectors(value: Dictionary) -> Configure:
		fields["connectors"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Configure:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Configure:
		fields["key"] = value
		return self


## Empties a trigger without exits. What was inside must leave before it can enter again.
class Reset:
	extends Command

	func _init() -> void:
		fields["op"] = "reset"

	## The trigger.
	func with_entity(value: String) -> Reset:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Reset:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Reset:
		fields["key"] = value
		return self


## Releases a trigger's disabled and despawned colliders now.
class Refresh:
	extends Command

	func _init() -> void:
		fields["op"] = "refresh"

	## The trigger.
	func with_entity(value: String) -> Refresh:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Refresh:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Refresh:
		fields["key"] = value
		return self


## Sends one round of stay events now.
class Stay:
	extends Command

	func _init() -> void:
		fields["op"] = "stay"

	## The trigger.
	func with_entity(value: String) -> Stay:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Stay:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Stay:
		fields["key"] = value
		return self


## Activates a controller, without a trigger.
class Activate:
	extends Command

	func _init() -> void:
		fields["op"] = "activate"

	## The controller.
	func with_entity(value: String) -> Activate:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Activate:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Activate:
		fields["key"] = value
		return self


## Deactivates a controller, without a trigger.
class Deactivate:
	extends Command

	func _init() -> void:
		fields["op"] = "deactivate"

	## The controller.
	func with_entity(value: String) -> Deactivate:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Deactivate:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Deactivate:
		fields["key"] = value
		return self


## Presses an interactable.
class Interact:
	extends Command

	func _init() -> void:
		fields["op"] = "interact"

	## The interactor.
	func with_entity(value: String) -> Interact:
		fields["entity"] = value
		return self

	## The interactable.
	func with_target(value: String) -> Interact:
		fields["target"] = value
		return self

	## Press even if the target is not a candidate.
	func with_force(value: bool) -> Interact:
		fields["force"] = value
		return self

	## A move to make just before the press.
	func with_pos(value: Vector3) -> Interact:
		fields["pos"] = value
		return self

	## The yaw of that move.
	func with_yaw(value: float) -> Interact:
		fields["yaw"] = value
		return self

	## The last `epoch` that the player was told.
	func with_epoch(value: int) -> Interact:
		fields["epoch"] = value
		return self

	## The tick that the player was drawing, which may have a fraction.
	func with_seen_tick(value: float) -> Interact:
		fields["seen_tick"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Interact:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Interact:
		fields["key"] = value
		return self


## Stops holding a press.
class Release:
	extends Command

	func _init() -> void:
		fields["op"] = "release"

	## The interactor.
	func with_entity(value: String) -> Release:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Release:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Release:
		fields["key"] = value
		return self


## Chooses what is focused.
class Focus:
	extends Command

	## p_target: The candidate to focus.
	func _init(p_target: String) -> void:
		fields["op"] = "focus"
		fields["target"] = p_target

	## The interactor.
	func with_entity(value: String) -> Focus:
		fields["entity"] = value
		return self

	## Focus the target even if it is not a candidate.
	func with_force(value: bool) -> Focus:
		fields["force"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Focus:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Focus:
		fields["key"] = value
		return self


## Takes the focus off an interactable, without moving it to another.
class Unfocus:
	extends Command

	## p_target: The interactable.
	func _init(p_target: String) -> void:
		fields["op"] = "unfocus"
		fields["target"] = p_target

	## The interactor.
	func with_entity(value: String) -> Unfocus:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Unfocus:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Unfocus:
		fields["key"] = value
		return self


## Focuses the best candidate, if nothing is focused.
class FocusNext:
	extends Command

	func _init() -> void:
		fields["op"] = "focus_next"

	## The interactor.
	func with_entity(value: String) -> FocusNext:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> FocusNext:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> FocusNext:
		fields["key"] = value
		return self


## Excludes a candidate until it has left the area and come back. The focus moves to the next
## candidate.
class Drop:
	extends Command

	## p_target: The interactable.
	func _init(p_target: String) -> void:
		fields["op"] = "drop"
		fields["target"] = p_target

	## The interactor.
	func with_entity(value: String) -> Drop:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Drop:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Drop:
		fields["key"] = value
		return self


## Makes an interactor drop all candidates, or makes an interactable usable again.
class Restart:
	extends Command

	func _init() -> void:
		fields["op"] = "restart"

	## An interactor or an interactable.
	func with_entity(value: String) -> Restart:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Restart:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Restart:
		fields["key"] = value
		return self


## Performs one of an entity's `actions`.
class Act:
	extends Command

	## p_name: A key of the entity's `actions`.
	func _init(p_name: String) -> void:
		fields["op"] = "act"
		fields["name"] = p_name

	## The entity that has the action.
	func with_entity(value: String) -> Act:
		fields["entity"] = value
		return self

	## The direction to act in, in world space. Its length does not matter.
	func with_dir(value: Vector3) -> Act:
		fields["dir"] = value
		return self

	## A move to make just before the press.
	func with_pos(value: Vector3) -> Act:
		fields["pos"] = value
		return self

	## The yaw of that move.
	func with_yaw(value: float) -> Act:
		fields["yaw"] = value
		return self

	## The last `epoch` that the player was told.
	func with_epoch(value: int) -> Act:
		fields["epoch"] = value
		return self

	## The tick that the player was drawing, which may have a fraction.
	func with_seen_tick(value: float) -> Act:
		fields["seen_tick"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Act:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Act:
		fields["key"] = value
		return self


## Sets a var.
class Set:
	extends Command

	## p_var: The var's name.
	## p_value: The new value. Null unsets the var.
	func _init(p_var: String, p_value: Variant) -> void:
		fields["op"] = "set"
		fields["var"] = p_var
		fields["value"] = p_value

	## The entity that has the var, or `$world` for a var of the room.
	func with_entity(value: String) -> Set:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Set:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Set:
		fields["key"] = value
		return self


## Adds to a var. An unset one counts as 0.
class Add:
	extends Command

	## p_var: The var's name.
	## p_value: How much to add; it may be negative.
	func _init(p_var: String, p_value: float) -> void:
		fields["op"] = "add"
		fields["var"] = p_var
		fields["value"] = p_value

	## The entity that has the var, or `$world` for a var of the room.
	func with_entity(value: String) -> Add:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Add:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Add:
		fields["key"] = value
		return self


## Gives an entity a tag.
class Tag:
	extends Command

	## p_tag: The tag to give.
	func _init(p_tag: String) -> void:
		fields["op"] = "tag"
		fields["tag"] = p_tag

	## The entity.
	func with_entity(value: String) -> Tag:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Tag:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Tag:
		fields["key"] = value
		return self


## Removes a tag from an entity.
class Untag:
	extends Command

	## p_tag: The tag to take away.
	func _init(p_tag: String) -> void:
		fields["op"] = "untag"
		fields["tag"] = p_tag

	## The entity.
	func with_entity(value: String) -> Untag:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Untag:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Untag:
		fields["key"] = value
		return self


## Runs Lua.
class ScriptCommand:
	extends Command

	## p_lua: The script.
	func _init(p_lua: String) -> void:
		fields["op"] = "script"
		fields["lua"] = p_lua

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> ScriptCommand:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> ScriptCommand:
		fields["key"] = value
		return self


## Sends a custom event.
class Emit:
	extends Command

	## p_name: The game's own name for the event.
	func _init(p_name: String) -> void:
		fields["op"] = "emit"
		fields["name"] = p_name

	## Any data, which the event carries unchanged.
	func with_data(value: Variant) -> Emit:
		fields["data"] = value
		return self

	## The entity that the event is about.
	func with_entity(value: String) -> Emit:
		fields["entity"] = value
		return self

	## Which players hear it, in place of the room's `audience`.
	func with_audience(value: Array) -> Emit:
		fields["audience"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Emit:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Emit:
		fields["key"] = value
		return self


## Evaluates a graph now.
class Evaluate:
	extends Command

	## p_graph: The graph's name.
	func _init(p_graph: String) -> void:
		fields["op"] = "evaluate"
		fields["graph"] = p_graph

	## The object, if the graph has `per`.
	func with_entity(value: String) -> Evaluate:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Evaluate:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Evaluate:
		fields["key"] = value
		return self


## Resets a gate.
class ResetGate:
	extends Command

	## p_graph: The graph's name.
	## p_gate: The gate's name.
	func _init(p_graph: String, p_gate: String) -> void:
		fields["op"] = "reset_gate"
		fields["graph"] = p_graph
		fields["gate"] = p_gate

	## The object, if the graph has `per`.
	func with_entity(value: String) -> ResetGate:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> ResetGate:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> ResetGate:
		fields["key"] = value
		return self


## Deletes the state that the room keeps for an absent player, entity or graph.
class Forget:
	extends Command

	func _init() -> void:
		fields["op"] = "forget"

	## A player, or an entity that the world file no longer has. `$world` forgets everything that
	## the room keeps from earlier versions of the file.
	func with_entity(value: String) -> Forget:
		fields["entity"] = value
		return self

	## A graph that the world file no longer has.
	func with_graph(value: String) -> Forget:
		fields["graph"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Forget:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Forget:
		fields["key"] = value
		return self


## Ends a player's or an observer's session for good, and may ban its account.
class Kick:
	extends Command

	func _init() -> void:
		fields["op"] = "kick"

	## A player or an observer, by its entity's name or else its account's.
	func with_entity(value: String) -> Kick:
		fields["entity"] = value
		return self

	## An account, which is never taken for the name of another account's entity.
	func with_account(value: String) -> Kick:
		fields["account"] = value
		return self

	## Up to 256 bytes for the kicked client and the backends.
	func with_reason(value: String) -> Kick:
		fields["reason"] = value
		return self

	## Keeps the account out for this many seconds of real time, in place of any earlier ban, which
	## a reaction can only lengthen. The account need not have joined yet.
	func with_ban(value: float) -> Kick:
		fields["ban"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Kick:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Kick:
		fields["key"] = value
		return self


## Lifts an account's ban.
class Unban:
	extends Command

	## p_entity: The banned account, or else the name that its entity had.
	func _init(p_entity: String) -> void:
		fields["op"] = "unban"
		fields["entity"] = p_entity

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Unban:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Unban:
		fields["key"] = value
		return self


## Asks for an entity's keys and contacts, as they are at the end of the tick.
class Query:
	extends Command

	func _init() -> void:
		fields["op"] = "query"

	## The entity.
	func with_entity(value: String) -> Query:
		fields["entity"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Query:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Query:
		fields["key"] = value
		return self


## Asks why an object is, or is not, in a trigger, in focus or blocked, and what a press would do.
class Why:
	extends Command

	func _init() -> void:
		fields["op"] = "why"

	## A trigger, an interactor, an interactable or a solid. With `pos`, a player.
	func with_entity(value: String) -> Why:
		fields["entity"] = value
		return self

	## The object to ask about.
	func with_object(value: String) -> Why:
		fields["object"] = value
		return self

	## What `cause` is about, if the two entities allow several questions.
	func with_about(value: String) -> Why:
		fields["about"] = value
		return self

	## Asks instead what would block the player's own move to this position.
	func with_pos(value: Vector3) -> Why:
		fields["pos"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Why:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Why:
		fields["key"] = value
		return self


## Asks for a page of the room's entities and gates, for drawing a map, as the inspector does.
class Survey:
	extends Command

	func _init() -> void:
		fields["op"] = "survey"

	## Lists only these entities. Unknown names are skipped.
	func with_entities(value: Array) -> Survey:
		fields["entities"] = value
		return self

	## The `cursor` from the previous page's result.
	func with_cursor(value: int) -> Survey:
		fields["cursor"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Survey:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Survey:
		fields["key"] = value
		return self


## Asks for a page of the room's bans, oldest first.
class Bans:
	extends Command

	func _init() -> void:
		fields["op"] = "bans"

	## The `cursor` from the previous page's result.
	func with_cursor(value: int) -> Bans:
		fields["cursor"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Bans:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Bans:
		fields["key"] = value
		return self


## Changes what this connection is sent.
class Subscribe:
	extends Command

	func _init() -> void:
		fields["op"] = "subscribe"

	## The kinds of event to send.
	func with_events(value: Array) -> Subscribe:
		fields["events"] = value
		return self

	## Send only events about these entities. An empty list removes the filter.
	func with_entities(value: Array) -> Subscribe:
		fields["entities"] = value
		return self

	## How many times a second to send `moved` events. 0 stops them.
	func with_positions(value: float) -> Subscribe:
		fields["positions"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Subscribe:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Subscribe:
		fields["key"] = value
		return self


## Asks for a `pong`.
class Ping:
	extends Command

	func _init() -> void:
		fields["op"] = "ping"

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> Ping:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> Ping:
		fields["key"] = value
		return self


## Searches the room's past events, from the newest backwards. Only a server accepts it.
class History:
	extends Command

	func _init() -> void:
		fields["op"] = "history"

	## Only events about one of these entities.
	func with_entities(value: Array) -> History:
		fields["entities"] = value
		return self

	## Only these kinds of event.
	func with_events(value: Array) -> History:
		fields["events"] = value
		return self

	## Only events that have each of these within one of their texts. The case of A to Z is ignored.
	func with_contains(value: Array) -> History:
		fields["contains"] = value
		return self

	## Only events with a lower `seq`. Give the previous result's `cursor`.
	func with_before(value: int) -> History:
		fields["before"] = value
		return self

	## Only events with a higher `seq`.
	func with_after(value: int) -> History:
		fields["after"] = value
		return self

	## The most events to return.
	func with_limit(value: int) -> History:
		fields["limit"] = value
		return self

	## Asks for a reply, which will carry the same `ref`.
	func with_ref(value: Variant) -> History:
		fields["ref"] = value
		return self

	## An idempotency key. A command that repeats a recent key changes nothing, and gets the first
	## reply again.
	func with_key(value: Variant) -> History:
		fields["key"] = value
		return self
