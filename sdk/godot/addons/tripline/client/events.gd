# Made from the tables in proto/schema by: cmake --build build --target docs
class_name TriplineEvents
extends RefCounted
## A class for each kind of event.

const Event := preload("wire/event.gd")

const KINDS: Array[String] = [
	"enter", "stay", "exit", "collider_enter", "collider_stay", "collider_exit", "empty",
	"activate", "deactivate", "focus", "unfocus", "hold", "hold_end", "interact", "denied",
	"spawned", "configured", "despawned", "enabled", "disabled", "restarted", "tagged", "untagged",
	"teleported", "changed", "gate", "run", "emit", "ok", "result", "error", "welcome", "snapshot",
	"pong", "moved", "redirect", "left", "evicted", "appeared", "disappeared", "used", "attached",
	"detached", "arrived", "act", "hit", "denials_omitted", "kicked", "unbanned",
]
## The error codes, by their numbers.
const CODES: Array[String] = [
	"ok", "unknown", "memory", "malformed", "unknown_op", "unknown_entity", "duplicate_name",
	"bad_value", "static", "forbidden", "limit", "unsupported", "script", "reaction_loop",
	"stale_epoch", "version", "full", "timeout", "slow", "shutdown", "resume_expired", "replaced",
	"unauthorized", "network", "storage", "not_found", "redirect", "deleted", "blocked", "kicked",
	"banned",
]

static var _classes: Dictionary[String, GDScript] = {
	"enter": Enter,
	"stay": Stay,
	"exit": Exit,
	"collider_enter": ColliderEnter,
	"collider_stay": ColliderStay,
	"collider_exit": ColliderExit,
	"empty": Empty,
	"activate": Activate,
	"deactivate": Deactivate,
	"focus": Focus,
	"unfocus": Unfocus,
	"hold": Hold,
	"hold_end": HoldEnd,
	"interact": Interact,
	"denied": Denied,
	"spawned": Spawned,
	"configured": Configured,
	"despawned": Despawned,
	"enabled": Enabled,
	"disabled": Disabled,
	"restarted": Restarted,
	"tagged": Tagged,
	"untagged": Untagged,
	"teleported": Teleported,
	"changed": Changed,
	"gate": Gate,
	"run": Run,
	"emit": Emit,
	"ok": Ok,
	"result": Result,
	"error": ErrorEvent,
	"welcome": Welcome,
	"snapshot": Snapshot,
	"pong": Pong,
	"moved": Moved,
	"redirect": Redirect,
	"left": Left,
	"evicted": Evicted,
	"appeared": Appeared,
	"disappeared": Disappeared,
	"used": Used,
	"attached": Attached,
	"detached": Detached,
	"arrived": Arrived,
	"act": Act,
	"hit": Hit,
	"denials_omitted": DenialsOmitted,
	"kicked": Kicked,
	"unbanned": Unbanned,
}


## An event of an unknown kind is a plain [code]Event[/code].
static func from_fields(fields: Dictionary) -> Event:
	var type: GDScript = _classes.get(fields["ev"], Event)
	return type.new(fields)


## An object's first collider has come into a trigger.
class Enter:
	extends Event
	## The trigger's entity.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## The trigger's `id`.
	var id: int:
		get: return Fields.integer(fields, "id")
	## The object that is in, or was in, the trigger.
	var object: String:
		get: return Fields.text(fields, "object")
	## When in the tick, from 0 to 1.
	var at: float:
		get: return Fields.number(fields, "at")
	## The object's position at that moment, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The object's velocity at that moment, in metres a second.
	var velocity: Vector3:
		get: return Fields.vector(fields, "velocity")


## An object is still inside.
class Stay:
	extends Event
	## The trigger's entity.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## The trigger's `id`.
	var id: int:
		get: return Fields.integer(fields, "id")
	## The object that is in, or was in, the trigger.
	var object: String:
		get: return Fields.text(fields, "object")


## An object's last collider has gone out of a trigger.
class Exit:
	extends Event
	## The trigger's entity.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## The trigger's `id`.
	var id: int:
		get: return Fields.integer(fields, "id")
	## The object that is in, or was in, the trigger.
	var object: String:
		get: return Fields.text(fields, "object")
	## `left`, `teleported`, `disabled`, `despawned`, `disconnected`, `filtered`,
	## `trigger_disabled`, `trigger_despawned`, `restart` or `unseen`.
	var reason: String:
		get: return Fields.text(fields, "reason")
	## When in the tick, from 0 to 1.
	var at: float:
		get: return Fields.number(fields, "at")
	## The object's position at that moment, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The object's velocity at that moment, in metres a second.
	var velocity: Vector3:
		get: return Fields.vector(fields, "velocity")


## A collider has come into a trigger.
class ColliderEnter:
	extends Event
	## The trigger's entity.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## The trigger's `id`.
	var id: int:
		get: return Fields.integer(fields, "id")
	## The object that is in, or was in, the trigger.
	var object: String:
		get: return Fields.text(fields, "object")
	## Which of the object's colliders.
	var collider: String:
		get: return Fields.text(fields, "collider")
	## When in the tick, from 0 to 1.
	var at: float:
		get: return Fields.number(fields, "at")
	## The object's position at that moment, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The object's velocity at that moment, in metres a second.
	var velocity: Vector3:
		get: return Fields.vector(fields, "velocity")


## A collider is still inside.
class ColliderStay:
	extends Event
	## The trigger's entity.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## The trigger's `id`.
	var id: int:
		get: return Fields.integer(fields, "id")
	## The object that is in, or was in, the trigger.
	var object: String:
		get: return Fields.text(fields, "object")
	## Which of the object's colliders.
	var collider: String:
		get: return Fields.text(fields, "collider")


## A collider has gone out of a trigger.
class ColliderExit:
	extends Event
	## The trigger's entity.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## The trigger's `id`.
	var id: int:
		get: return Fields.integer(fields, "id")
	## The object that is in, or was in, the trigger.
	var object: String:
		get: return Fields.text(fields, "object")
	## Which of the object's colliders.
	var collider: String:
		get: return Fields.text(fields, "collider")
	## `left`, `teleported`, `disabled`, `despawned`, `disconnected`, `filtered`,
	## `trigger_disabled`, `trigger_despawned`, `restart` or `unseen`.
	var reason: String:
		get: return Fields.text(fields, "reason")
	## When in the tick, from 0 to 1.
	var at: float:
		get: return Fields.number(fields, "at")
	## The object's position at that moment, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The object's velocity at that moment, in metres a second.
	var velocity: Vector3:
		get: return Fields.vector(fields, "velocity")


## Nothing is left in a trigger.
class Empty:
	extends Event
	## The trigger's entity.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## The trigger's `id`.
	var id: int:
		get: return Fields.integer(fields, "id")


## A controller was activated.
class Activate:
	extends Event
	## The controller's entity.
	var controller: String:
		get: return Fields.text(fields, "controller")
	## The trigger, unless a command caused the event or it is unseen.
	var trigger: String:
		get: return Fields.text(fields, "trigger")
	## What touched the trigger.
	var object: String:
		get: return Fields.text(fields, "object")


## A controller was deactivated.
class Deactivate:
	extends Event
	## The controller's entity.
	var controller: String:
		get: return Fields.text(fields, "controller")
	## The trigger, unless a command caused the event or it is unseen.
	var trigger: String:
		get: return Fields.text(fields, "trigger")


## An interactable has gained an interactor's focus.
class Focus:
	extends Event
	## The interactor's entity.
	var interactor: String:
		get: return Fields.text(fields, "interactor")
	## The interactor's `id`.
	var interactor_id: int:
		get: return Fields.integer(fields, "interactor_id")
	## The actor: the interactor's object.
	var object: String:
		get: return Fields.text(fields, "object")
	## The interactable; null after `restart`, with `no_focus` and for an `act`.
	var target: String:
		get: return Fields.text(fields, "target")
	## The interactable's `index`.
	var index: int:
		get: return Fields.integer(fields, "index")
	## Its `prompt`.
	var prompt: String:
		get: return Fields.text(fields, "prompt")
	## Its `hold`.
	var hold: float:
		get: return Fields.number(fields, "hold")


## An interactable has lost an interactor's focus.
class Unfocus:
	extends Event
	## The interactor's entity.
	var interactor: String:
		get: return Fields.text(fields, "interactor")
	## The interactor's `id`.
	var interactor_id: int:
		get: return Fields.integer(fields, "interactor_id")
	## The actor: the interactor's object.
	var object: String:
		get: return Fields.text(fields, "object")
	## The interactable; null after `restart`, with `no_focus` and for an `act`.
	var target: String:
		get: return Fields.text(fields, "target")
	## The interactable's `index`.
	var index: int:
		get: return Fields.integer(fields, "index")
	## `left`, `replaced`, `used`, `disabled`, `despawned`, `disconnected`, `manual`, `restart` or
	## `unseen`.
	var reason: String:
		get: return Fields.text(fields, "reason")


## A press has begun that must be held.
class Hold:
	extends Event
	## The interactor's entity.
	var interactor: String:
		get: return Fields.text(fields, "interactor")
	## The interactor's `id`.
	var interactor_id: int:
		get: return Fields.integer(fields, "interactor_id")
	## The actor: the interactor's object.
	var object: String:
		get: return Fields.text(fields, "object")
	## The interactable; null after `restart`, with `no_focus` and for an `act`.
	var target: String:
		get: return Fields.text(fields, "target")
	## The interactable's `index`.
	var index: int:
		get: return Fields.integer(fields, "index")
	## How many seconds the press must be held.
	var seconds: float:
		get: return Fields.number(fields, "seconds")


## A hold ended before it was complete.
class HoldEnd:
	extends Event
	## The interactor's entity.
	var interactor: String:
		get: return Fields.text(fields, "interactor")
	## The interactor's `id`.
	var interactor_id: int:
		get: return Fields.integer(fields, "interactor_id")
	## The actor: the interactor's object.
	var object: String:
		get: return Fields.text(fields, "object")
	## The interactable; null after `restart`, with `no_focus` and for an `act`.
	var target: String:
		get: return Fields.text(fields, "target")
	## The interactable's `index`.
	var index: int:
		get: return Fields.integer(fields, "index")


## A press has taken effect.
class Interact:
	extends Event
	## The interactor's entity.
	var interactor: String:
		get: return Fields.text(fields, "interactor")
	## The interactor's `id`.
	var interactor_id: int:
		get: return Fields.integer(fields, "interactor_id")
	## The actor: the interactor's object.
	var object: String:
		get: return Fields.text(fields, "object")
	## The interactable; null after `restart`, with `no_focus` and for an `act`.
	var target: String:
		get: return Fields.text(fields, "target")
	## The interactable's `index`.
	var index: int:
		get: return Fields.integer(fields, "index")
	## True if the target is now used up for everyone.
	var used: bool:
		get: return Fields.flag(fields, "used")


## A reply: the press or the `act` was refused. Backends also get a copy with a `seq`.
class Denied:
	extends Event
	## The interactor's entity.
	var interactor: String:
		get: return Fields.text(fields, "interactor")
	## The interactor's `id`.
	var interactor_id: int:
		get: return Fields.integer(fields, "interactor_id")
	## The actor: the interactor's object.
	var object: String:
		get: return Fields.text(fields, "object")
	## The interactable; null after `restart`, with `no_focus` and for an `act`.
	var target: String:
		get: return Fields.text(fields, "target")
	## The interactable's `index`.
	var index: int:
		get: return Fields.integer(fields, "index")
	## For an `act`: the action's name.
	var action: String:
		get: return Fields.text(fields, "action")
	## The first that applies of `no_focus`, `disabled`, `used`, `out_of_range`, `blocked`,
	## `wrong_interactor`, `busy`, `cooldown` and `condition`; or `cancelled`.
	var reason: String:
		get: return Fields.text(fields, "reason")
	## For backends: the `when` or `focus_when` that failed.
	var condition: String:
		get: return Fields.text(fields, "condition")
	## For backends: how much of the cooldown is left.
	var seconds: float:
		get: return Fields.number(fields, "seconds")
	## For backends: what is in the way, or the object that holds the target.
	var by: String:
		get: return Fields.text(fields, "by")
	## The command's `ref`.
	var ref: Variant:
		get: return Fields.value(fields, "ref")


## An entity was spawned. Its descendants get no event of their own.
class Spawned:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The prefab that it was made from.
	var prefab: String:
		get: return Fields.text(fields, "prefab")
	## Its parent.
	var parent: String:
		get: return Fields.text(fields, "parent")
	## Its position, unless it is nowhere.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## Its rotation.
	var rot: Quaternion:
		get: return Fields.rotation(fields, "rot")
	## Which way it faces, in degrees.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## Its tags.
	var tags: Array[String]:
		get: return Fields.texts(fields, "tags")
	## The entity that it rides on, if that is seen.
	var carrier: String:
		get: return Fields.text(fields, "carrier")
	## While it rides: `seat`, `walk` or `drive`.
	var mode: String:
		get: return Fields.text(fields, "mode")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")
	## While it drives: the position that its moves start from.
	var carrier_pos: Vector3:
		get: return Fields.vector(fields, "carrier_pos")
	## The yaw that goes with `carrier_pos`.
	var carrier_yaw: float:
		get: return Fields.number(fields, "carrier_yaw")
	## How it moves by itself from now on.
	var motion: Dictionary:
		get: return Fields.map(fields, "motion")
	## True if it is a solid, with or without conditions.
	var solid: bool:
		get: return Fields.flag(fields, "solid")
	## Its shape. The event also has the shape's other keys, such as `radius`.
	var shape: String:
		get: return Fields.text(fields, "shape")
	## For players: all of its vars that they may see.
	var vars: Dictionary:
		get: return Fields.map(fields, "vars")
	## For players: what is switched off, as in `snapshot`.
	var disabled: Array[Dictionary]:
		get: return Fields.rows(fields, "disabled")
	## For players: the descendants that are seen with it.
	var children: Array[Dictionary]:
		get: return Fields.rows(fields, "children")
	## For players: its descendants' vars, by entity.
	var child_vars: Dictionary:
		get: return Fields.map(fields, "child_vars")
	## For players: its interactables that are used up.
	var used: Array[String]:
		get: return Fields.texts(fields, "used")


## An entity's keys were changed, or its motion was interrupted.
class Configured:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The prefab that it was made from.
	var prefab: String:
		get: return Fields.text(fields, "prefab")
	## Its parent.
	var parent: String:
		get: return Fields.text(fields, "parent")
	## Its position, unless it is nowhere.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## Its rotation.
	var rot: Quaternion:
		get: return Fields.rotation(fields, "rot")
	## Which way it faces, in degrees.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## Its tags.
	var tags: Array[String]:
		get: return Fields.texts(fields, "tags")
	## The entity that it rides on, if that is seen.
	var carrier: String:
		get: return Fields.text(fields, "carrier")
	## While it rides: `seat`, `walk` or `drive`.
	var mode: String:
		get: return Fields.text(fields, "mode")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")
	## While it drives: the position that its moves start from.
	var carrier_pos: Vector3:
		get: return Fields.vector(fields, "carrier_pos")
	## The yaw that goes with `carrier_pos`.
	var carrier_yaw: float:
		get: return Fields.number(fields, "carrier_yaw")
	## How it moves by itself from now on.
	var motion: Dictionary:
		get: return Fields.map(fields, "motion")
	## True if it is a solid, with or without conditions.
	var solid: bool:
		get: return Fields.flag(fields, "solid")
	## Its shape. The event also has the shape's other keys, such as `radius`.
	var shape: String:
		get: return Fields.text(fields, "shape")
	## For players: all of its vars that they may see.
	var vars: Dictionary:
		get: return Fields.map(fields, "vars")
	## For players: what is switched off, as in `snapshot`.
	var disabled: Array[Dictionary]:
		get: return Fields.rows(fields, "disabled")


## An entity was removed. Its exits come first.
class Despawned:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## For players: the descendants that go with it.
	var children: Array[String]:
		get: return Fields.texts(fields, "children")


## An entity or component was switched on.
class Enabled:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The component, if just one is meant.
	var component: String:
		get: return Fields.text(fields, "component")
	## Without `component`: any components that stay off.
	var disabled: Array[Dictionary]:
		get: return Fields.rows(fields, "disabled")


## An entity or component was switched off. Its exits follow.
class Disabled:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The component, if just one is meant.
	var component: String:
		get: return Fields.text(fields, "component")


## An interactable can be used again.
class Restarted:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The component, if just one is meant.
	var component: String:
		get: return Fields.text(fields, "component")


## An entity has gained a tag.
class Tagged:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The tag.
	var tag: String:
		get: return Fields.text(fields, "tag")


## An entity has lost a tag.
class Untagged:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The tag.
	var tag: String:
		get: return Fields.text(fields, "tag")


## An entity was teleported.
class Teleported:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Where it is, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## Which way it faces, in degrees.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## Its rotation, unless that is only its `yaw`.
	var rot: Quaternion:
		get: return Fields.rotation(fields, "rot")
	## The `epoch` that its player's moves must carry from now on.
	var epoch: int:
		get: return Fields.integer(fields, "epoch")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")
	## While it drives: the position that its moves start from.
	var carrier_pos: Vector3:
		get: return Fields.vector(fields, "carrier_pos")
	## The yaw that goes with `carrier_pos`.
	var carrier_yaw: float:
		get: return Fields.number(fields, "carrier_yaw")
	## `teleport`, or else `too_fast` or `blocked` if a player was put back.
	var reason: String:
		get: return Fields.text(fields, "reason")
	## With `blocked`: the solid that was in the way, if seen, or `$bounds`.
	var by: String:
		get: return Fields.text(fields, "by")


## A var has a new value.
class Changed:
	extends Event
	## The entity that has the var, or `$world`.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The var.
	var var_: String:
		get: return Fields.text(fields, "var")
	## Its value; null if it was unset.
	var value: Variant:
		get: return Fields.value(fields, "value")


## A gate was triggered or reset.
class Gate:
	extends Event
	## The graph.
	var graph: String:
		get: return Fields.text(fields, "graph")
	## The object, if the graph has `per`.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The gate.
	var gate: String:
		get: return Fields.text(fields, "gate")
	## Its new state.
	var triggered: bool:
		get: return Fields.flag(fields, "triggered")


## A root is about to run.
class Run:
	extends Event
	## The graph.
	var graph: String:
		get: return Fields.text(fields, "graph")
	## The object, if the graph has `per`.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The root.
	var root: String:
		get: return Fields.text(fields, "root")


## A custom event, from the `emit` command.
class Emit:
	extends Event
	## The game's own name for the event.
	var name: String:
		get: return Fields.text(fields, "name")
	## The command's `data`.
	var data: Variant:
		get: return Fields.value(fields, "data")
	## The entity that the event is about.
	var entity: String:
		get: return Fields.text(fields, "entity")


## A reply: the command was carried out.
class Ok:
	extends Event
	## For `moves`: the names that no entity has, and seated riders.
	var skipped: Array[String]:
		get: return Fields.texts(fields, "skipped")
	## The command's `ref`.
	var ref: Variant:
		get: return Fields.value(fields, "ref")


## A reply to `query`, `why`, `survey`, `bans` or `history`. The reply to `query` also has the
## entity's keys.
class Result:
	extends Event
	## The entity that was asked about.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The objects in its trigger.
	var inside: Array[String]:
		get: return Fields.texts(fields, "inside")
	## The colliders in its trigger.
	var colliders: Array[String]:
		get: return Fields.texts(fields, "colliders")
	## What its interactor has in focus.
	var focused: Array[String]:
		get: return Fields.texts(fields, "focused")
	## What its interactor could focus.
	var candidates: Array[String]:
		get: return Fields.texts(fields, "candidates")
	## The triggers that it is in.
	var within: Array[String]:
		get: return Fields.texts(fields, "within")
	## The answer to `why`.
	var cause: String:
		get: return Fields.text(fields, "cause")
	## For `why`: the entity that is in the way, or has the focus.
	var by: String:
		get: return Fields.text(fields, "by")
	## For `why`: the entity that is disabled, nowhere or shapeless.
	var which: String:
		get: return Fields.text(fields, "which")
	## For `why`: the distance between the two.
	var metres: float:
		get: return Fields.number(fields, "metres")
	## For `why`: how many metres lower they would touch.
	var too_high: float:
		get: return Fields.number(fields, "too_high")
	## For `why`: how many metres higher they would touch.
	var too_low: float:
		get: return Fields.number(fields, "too_low")
	## For `why`: the condition that failed.
	var condition: String:
		get: return Fields.text(fields, "condition")
	## For `why`: how much of the `dwell` is left.
	var seconds: float:
		get: return Fields.number(fields, "seconds")
	## For `why`: the first error that a condition has raised.
	var error: String:
		get: return Fields.text(fields, "error")
	## For `why`: what the filters say now, if that has changed.
	var now: Dictionary:
		get: return Fields.map(fields, "now")
	## For `why`: what a press would do.
	var press: Dictionary:
		get: return Fields.map(fields, "press")
	## A page of a `survey`.
	var entities: Array:
		get: return Fields.list(fields, "entities")
	## A page of the room's `bans`.
	var bans: Array[Dictionary]:
		get: return Fields.rows(fields, "bans")
	## A page of `history`, oldest first.
	var events: Array:
		get: return Fields.list(fields, "events")
	## For `history`: the `seq` back to which it has searched.
	var from_seq: int:
		get: return Fields.integer(fields, "from_seq")
	## The `unix_time` of the oldest event that it has read.
	var from_time: float:
		get: return Fields.number(fields, "from_time")
	## The `cursor` for the next page. It is absent on the last page.
	var cursor: int:
		get: return Fields.integer(fields, "cursor")
	## The command's `ref`.
	var ref: Variant:
		get: return Fields.value(fields, "ref")


## A reply: the command changed nothing. Also sent when a reaction fails.
class ErrorEvent:
	extends Event
	## One of the error codes.
	var code: String:
		get: return Fields.text(fields, "code")
	## The cause, for a person to read.
	var message: String:
		get: return Fields.text(fields, "message")
	## The entity that it concerns.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## With `kicked` and `banned`: the `reason` of the `kick`, if it had one.
	var reason: String:
		get: return Fields.text(fields, "reason")
	## With `kicked` and `banned`: the seconds that are left of any ban.
	var ban: float:
		get: return Fields.number(fields, "ban")
	## The command's `ref`.
	var ref: Variant:
		get: return Fields.value(fields, "ref")


## The answer to `hello`.
class Welcome:
	extends Event
	## The player's entity. Its name is the account's, unless that is taken.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The `epoch` that the player's moves must carry.
	var epoch: int:
		get: return Fields.integer(fields, "epoch")
	## The room's name.
	var room: String:
		get: return Fields.text(fields, "room")
	## Changes whenever the room's `seq` starts again.
	var incarnation: String:
		get: return Fields.text(fields, "incarnation")
	## Ticks in a second.
	var tick_rate: float:
		get: return Fields.number(fields, "tick_rate")
	## The world's up axis: `y` or `z`.
	var up: String:
		get: return Fields.text(fields, "up")
	## The resume key for the player's next `hello`.
	var resume: String:
		get: return Fields.text(fields, "resume")
	## True if a player has got its entity back, or if a backend has missed no event.
	var resumed: bool:
		get: return Fields.flag(fields, "resumed")
	## Where the player starts or resumes, unless it is nowhere.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The yaw that goes with `pos`.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## The entity that it rides on, if that is seen.
	var carrier: String:
		get: return Fields.text(fields, "carrier")
	## While it rides: `seat`, `walk` or `drive`.
	var mode: String:
		get: return Fields.text(fields, "mode")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")
	## While it drives: the position that its moves start from.
	var carrier_pos: Vector3:
		get: return Fields.vector(fields, "carrier_pos")
	## The yaw that goes with `carrier_pos`.
	var carrier_yaw: float:
		get: return Fields.number(fields, "carrier_yaw")
	## The command's `ref`.
	var ref: Variant:
		get: return Fields.value(fields, "ref")


## The room's state as of `seq`, limited to what this client sees.
class Snapshot:
	extends Event
	## Maps of `trigger` and `object`.
	var inside: Array[Dictionary]:
		get: return Fields.rows(fields, "inside")
	## The trigger's `id` for each item of `inside`. It is absent if all are -1.
	var inside_ids: Array:
		get: return Fields.list(fields, "inside_ids")
	## Maps of `interactor`, `object`, `target`, `index`, and any `prompt` and `hold`.
	var focused: Array[Dictionary]:
		get: return Fields.rows(fields, "focused")
	## Maps of `entity` and any `component`.
	var disabled: Array[Dictionary]:
		get: return Fields.rows(fields, "disabled")
	## Interactables that are used up.
	var used: Array[String]:
		get: return Fields.texts(fields, "used")
	## Vars, under their entity's name or `$world`.
	var vars: Dictionary:
		get: return Fields.map(fields, "vars")
	## Each described as in `spawned`: the spawned and configured entities, and for a player every
	## other object in view that the file alone does not tell it of.
	var entities: Array[Dictionary]:
		get: return Fields.rows(fields, "entities")
	## The world file's entities that have been despawned. A player is told only of those that the
	## file shows to all.
	var despawned: Array[String]:
		get: return Fields.texts(fields, "despawned")
	## Entities that the file shows to all, but that this player no longer sees.
	var disappeared: Array[String]:
		get: return Fields.texts(fields, "disappeared")


## A reply to `ping`.
class Pong:
	extends Event
	## The command's `ref`.
	var ref: Variant:
		get: return Fields.value(fields, "ref")


## An object's position, for clients that `subscribe` to positions. It has no `seq`.
class Moved:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Where it is, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## Which way it faces, in degrees.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## Its rotation, unless that is only its `yaw`.
	var rot: Quaternion:
		get: return Fields.rotation(fields, "rot")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")
	## Its `epoch`.
	var epoch: int:
		get: return Fields.integer(fields, "epoch")


## Another node has the room: send `hello` there. The connection ends.
class Redirect:
	extends Event
	## That node's `HOST:PORT` for ENet. An IPv6 address is in brackets.
	var address: String:
		get: return Fields.text(fields, "address")
	## Its `http://HOST:PORT` or `https://HOST:PORT`, if it has one.
	var http: String:
		get: return Fields.text(fields, "http")
	## That node's name.
	var node: String:
		get: return Fields.text(fields, "node")
	## A handover token, which admits the player to that node once.
	var token: String:
		get: return Fields.text(fields, "token")
	## The command's `ref`.
	var ref: Variant:
		get: return Fields.value(fields, "ref")


## For backends: a player has left. It comes between its exits and its `despawned`.
class Left:
	extends Event
	## The player's entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Its token's `sub`, or else its `hello`'s `name`. A guest has none.
	var account: String:
		get: return Fields.text(fields, "account")
	## Its vars.
	var vars: Dictionary:
		get: return Fields.map(fields, "vars")
	## Its tags.
	var tags: Array[String]:
		get: return Fields.texts(fields, "tags")
	## Where it was, unless it was nowhere.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The yaw that goes with `pos`.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## `disconnected`, `restart`, or `despawned` if its parent was despawned.
	var reason: String:
		get: return Fields.text(fields, "reason")


## For backends: the room has forgotten the player that was absent for longest, to stay within
## `--max-remembered`.
class Evicted:
	extends Event
	## The player's entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Its token's `sub`, or else its `hello`'s `name`. A guest has none.
	var account: String:
		get: return Fields.text(fields, "account")
	## Its vars.
	var vars: Dictionary:
		get: return Fields.map(fields, "vars")
	## Its tags.
	var tags: Array[String]:
		get: return Fields.texts(fields, "tags")
	## Where it was, unless it was nowhere.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The yaw that goes with `pos`.
	var yaw: float:
		get: return Fields.number(fields, "yaw")


## For players: an object has come into view. It has no `seq`.
class Appeared:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The prefab that it was made from.
	var prefab: String:
		get: return Fields.text(fields, "prefab")
	## Its parent.
	var parent: String:
		get: return Fields.text(fields, "parent")
	## Its position, unless it is nowhere.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## Its rotation.
	var rot: Quaternion:
		get: return Fields.rotation(fields, "rot")
	## Which way it faces, in degrees.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## Its tags.
	var tags: Array[String]:
		get: return Fields.texts(fields, "tags")
	## The entity that it rides on, if that is seen.
	var carrier: String:
		get: return Fields.text(fields, "carrier")
	## While it rides: `seat`, `walk` or `drive`.
	var mode: String:
		get: return Fields.text(fields, "mode")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")
	## While it drives: the position that its moves start from.
	var carrier_pos: Vector3:
		get: return Fields.vector(fields, "carrier_pos")
	## The yaw that goes with `carrier_pos`.
	var carrier_yaw: float:
		get: return Fields.number(fields, "carrier_yaw")
	## How it moves by itself from now on.
	var motion: Dictionary:
		get: return Fields.map(fields, "motion")
	## True if it is a solid, with or without conditions.
	var solid: bool:
		get: return Fields.flag(fields, "solid")
	## Its shape. The event also has the shape's other keys, such as `radius`.
	var shape: String:
		get: return Fields.text(fields, "shape")
	## For players: all of its vars that they may see.
	var vars: Dictionary:
		get: return Fields.map(fields, "vars")
	## For players: what is switched off, as in `snapshot`.
	var disabled: Array[Dictionary]:
		get: return Fields.rows(fields, "disabled")
	## For players: the descendants that are seen with it.
	var children: Array[Dictionary]:
		get: return Fields.rows(fields, "children")
	## For players: its descendants' vars, by entity.
	var child_vars: Dictionary:
		get: return Fields.map(fields, "child_vars")
	## For players: its interactables that are used up.
	var used: Array[String]:
		get: return Fields.texts(fields, "used")
	## The triggers that it is in, as in `snapshot`.
	var inside: Array[Dictionary]:
		get: return Fields.rows(fields, "inside")
	## As in `snapshot`.
	var inside_ids: Array:
		get: return Fields.list(fields, "inside_ids")
	## What it has in focus, as in `snapshot`.
	var focused: Array[Dictionary]:
		get: return Fields.rows(fields, "focused")


## For players: an object has gone out of view. This ends every `enter` and `focus` that has it as
## `object`. It has no `seq`.
class Disappeared:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## For players: the descendants that go with it.
	var children: Array[String]:
		get: return Fields.texts(fields, "children")


## For players: an interactable was used up. It replaces an `interact` that the player may not hear,
## and has its `seq`.
class Used:
	extends Event
	## The interactable.
	var target: String:
		get: return Fields.text(fields, "target")


## An entity has begun to ride on another.
class Attached:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Where it is, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## Which way it faces, in degrees.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## Its rotation, unless that is only its `yaw`.
	var rot: Quaternion:
		get: return Fields.rotation(fields, "rot")
	## The carrier, if it is seen.
	var carrier: String:
		get: return Fields.text(fields, "carrier")
	## `seat`, `walk` or `drive`.
	var mode: String:
		get: return Fields.text(fields, "mode")
	## The `epoch` that its player's moves must carry from now on.
	var epoch: int:
		get: return Fields.integer(fields, "epoch")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")
	## While it drives: the position that its moves start from.
	var carrier_pos: Vector3:
		get: return Fields.vector(fields, "carrier_pos")
	## The yaw that goes with `carrier_pos`.
	var carrier_yaw: float:
		get: return Fields.number(fields, "carrier_yaw")


## An entity has stopped riding.
class Detached:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Where it is, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## Which way it faces, in degrees.
	var yaw: float:
		get: return Fields.number(fields, "yaw")
	## Its rotation, unless that is only its `yaw`.
	var rot: Quaternion:
		get: return Fields.rotation(fields, "rot")
	## The carrier, if it is seen.
	var carrier: String:
		get: return Fields.text(fields, "carrier")
	## The `epoch` that its player's moves must carry from now on.
	var epoch: int:
		get: return Fields.integer(fields, "epoch")
	## Its position relative to its carrier or else its parent, if that is seen.
	var local_pos: Vector3:
		get: return Fields.vector(fields, "local_pos")
	## The yaw that goes with `local_pos`.
	var local_yaw: float:
		get: return Fields.number(fields, "local_yaw")
	## Its relative rotation, unless that is only `local_yaw`.
	var local_rot: Quaternion:
		get: return Fields.rotation(fields, "local_rot")


## An entity's `motion` has reached a point of its `path`, or its `scale_to`.
class Arrived:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Which point, counting from 1. It is absent for `scale_to`.
	var point: int:
		get: return Fields.integer(fields, "point")
	## When in the tick, from 0 to 1.
	var at: float:
		get: return Fields.number(fields, "at")


## An entity has begun one of its `actions`.
class Act:
	extends Event
	## The entity.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The action's name.
	var name: String:
		get: return Fields.text(fields, "name")
	## Where the entity looks from, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The direction of the action, of length 1.
	var dir: Vector3:
		get: return Fields.vector(fields, "dir")
	## How many seconds in the past the actor saw the room.
	var rewind: float:
		get: return Fields.number(fields, "rewind")


## An action's `sweep` has hit a solid or, with `on_hit`, a collider.
class Hit:
	extends Event
	## The entity that acted.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The sweep's `name`.
	var name: String:
		get: return Fields.text(fields, "name")
	## The object that was hit.
	var target: String:
		get: return Fields.text(fields, "target")
	## Which of the object's colliders.
	var collider: String:
		get: return Fields.text(fields, "collider")
	## Where the sweep was at that moment, in world space.
	var pos: Vector3:
		get: return Fields.vector(fields, "pos")
	## The direction of the sweep, of length 1.
	var dir: Vector3:
		get: return Fields.vector(fields, "dir")
	## How many seconds in the past the actor saw the room.
	var rewind: float:
		get: return Fields.number(fields, "rewind")


## For backends: some of an object's denials were beyond `--max-denials`.
class DenialsOmitted:
	extends Event
	## The object that was denied.
	var object: String:
		get: return Fields.text(fields, "object")
	## How many were left out in the last 10 s.
	var count: int:
		get: return Fields.integer(fields, "count")


## For backends: a player or an observer was kicked. A player's exits and `left` follow.
class Kicked:
	extends Event
	## Its entity, or its account if the room knows of none.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## Its account. A guest has none.
	var account: String:
		get: return Fields.text(fields, "account")
	## The `reason` of the `kick`, if it had one.
	var reason: String:
		get: return Fields.text(fields, "reason")
	## With a `ban`: when that ends, in Unix time.
	var banned_until: float:
		get: return Fields.number(fields, "banned_until")


## For backends: `unban` has lifted a ban. One that runs out has no event.
class Unbanned:
	extends Event
	## The account's entity, or the account if the room knew of none.
	var entity: String:
		get: return Fields.text(fields, "entity")
	## The account.
	var account: String:
		get: return Fields.text(fields, "account")
