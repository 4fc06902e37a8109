# Made from the tables in proto/schema by: cmake --build build --target docs
"""A class for each kind of event."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Mapping, Sequence, TypedDict

from ._values import Event, Scalar, Vec3

# An object that is in a trigger.
Visit = TypedDict("Visit", {
    "trigger": "str",
    "object": "str",
})

# An interactable that has an interactor's focus.
Attention = TypedDict("Attention", {
    "interactor": "str",
    "interactor_id": "int",
    "object": "str",
    "target": "str | None",
    "index": "int",
    "prompt": "str",
    "hold": "float",
}, total=False)

# An account that is banned.
Ban = TypedDict("Ban", {
    "entity": "str",
    "account": "str",
    "reason": "str",
    "banned_until": "float",
}, total=False)

# An entity or component that is switched off.
Outage = TypedDict("Outage", {
    "entity": "str",
    "component": "str",
}, total=False)

# What a client needs to draw an entity.
Appearance = TypedDict("Appearance", {
    "entity": "str",
    "prefab": "str",
    "parent": "str",
    "pos": "Sequence[float]",
    "rot": "Sequence[float]",
    "yaw": "float",
    "tags": "Sequence[str]",
    "carrier": "str",
    "mode": "str",
    "local_pos": "Sequence[float]",
    "local_yaw": "float",
    "local_rot": "Sequence[float]",
    "carrier_pos": "Sequence[float]",
    "carrier_yaw": "float",
    "motion": "Trajectory",
    "solid": "bool",
    "shape": "str",
}, total=False)

# An entity's motion, from which a client computes its pose at any tick.
Trajectory = TypedDict("Trajectory", {
    "tick_rate": "float",
    "pos": "Sequence[float]",
    "rot": "Sequence[float]",
    "path": "Sequence[Sequence[float]]",
    "speed": "float",
    "wait": "Sequence[float]",
    "repeat": "str",
    "next": "int",
    "backward": "bool",
    "departs": "float",
    "yaw": "float",
    "spin": "float",
    "spin_tick": "float",
    "scale_from": "Sequence[float]",
    "scale_to": "Sequence[float]",
    "scale_start": "float",
    "scale_end": "float",
}, total=False)

# What a press would do.
Verdict = TypedDict("Verdict", {
    "interactor": "str",
    "target": "str",
    "accepted": "bool",
    "reason": "str",
    "condition": "str",
    "seconds": "float",
    "by": "str",
}, total=False)

# What a sensor's filters would say if the object arrived now.
Filtering = TypedDict("Filtering", {
    "passes": "bool",
    "cause": "str",
    "condition": "str",
    "by": "str",
}, total=False)


@dataclass(kw_only=True, slots=True)
class Enter(Event):
    """An object's first collider has come into a trigger.

    trigger: The trigger's entity.
    id: The trigger's `id`.
    object: The object that is in, or was in, the trigger.
    at: When in the tick, from 0 to 1.
    pos: The object's position at that moment, in world space.
    velocity: The object's velocity at that moment, in metres a second.
    """

    ev: str = field(default="enter", repr=False)
    trigger: str = ""
    id: int = 0
    object: str = ""
    at: float = 0.0
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    velocity: Vec3 = Vec3(0.0, 0.0, 0.0)


@dataclass(kw_only=True, slots=True)
class Stay(Event):
    """An object is still inside.

    trigger: The trigger's entity.
    id: The trigger's `id`.
    object: The object that is in, or was in, the trigger.
    """

    ev: str = field(default="stay", repr=False)
    trigger: str = ""
    id: int = 0
    object: str = ""


@dataclass(kw_only=True, slots=True)
class Exit(Event):
    """An object's last collider has gone out of a trigger.

    trigger: The trigger's entity.
    id: The trigger's `id`.
    object: The object that is in, or was in, the trigger.
    reason: `left`, `teleported`, `disabled`, `despawned`, `disconnected`, `filtered`,
        `trigger_disabled`, `trigger_despawned`, `restart` or `unseen`.
    at: When in the tick, from 0 to 1.
    pos: The object's position at that moment, in world space.
    velocity: The object's velocity at that moment, in metres a second.
    """

    ev: str = field(default="exit", repr=False)
    trigger: str = ""
    id: int = 0
    object: str = ""
    reason: str | None = None
    at: float = 0.0
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    velocity: Vec3 = Vec3(0.0, 0.0, 0.0)


@dataclass(kw_only=True, slots=True)
class ColliderEnter(Event):
    """A collider has come into a trigger.

    trigger: The trigger's entity.
    id: The trigger's `id`.
    object: The object that is in, or was in, the trigger.
    collider: Which of the object's colliders.
    at: When in the tick, from 0 to 1.
    pos: The object's position at that moment, in world space.
    velocity: The object's velocity at that moment, in metres a second.
    """

    ev: str = field(default="collider_enter", repr=False)
    trigger: str = ""
    id: int = 0
    object: str = ""
    collider: str = ""
    at: float = 0.0
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    velocity: Vec3 = Vec3(0.0, 0.0, 0.0)


@dataclass(kw_only=True, slots=True)
class ColliderStay(Event):
    """A collider is still inside.

    trigger: The trigger's entity.
    id: The trigger's `id`.
    object: The object that is in, or was in, the trigger.
    collider: Which of the object's colliders.
    """

    ev: str = field(default="collider_stay", repr=False)
    trigger: str = ""
    id: int = 0
    object: str = ""
    collider: str = ""


@dataclass(kw_only=True, slots=True)
class ColliderExit(Event):
    """A collider has gone out of a trigger.

    trigger: The trigger's entity.
    id: The trigger's `id`.
    object: The object that is in, or was in, the trigger.
    collider: Which of the object's colliders.
    reason: `left`, `teleported`, `disabled`, `despawned`, `disconnected`, `filtered`,
        `trigger_disabled`, `trigger_despawned`, `restart` or `unseen`.
    at: When in the tick, from 0 to 1.
    pos: The object's position at that moment, in world space.
    velocity: The object's velocity at that moment, in metres a second.
    """

    ev: str = field(default="collider_exit", repr=False)
    trigger: str = ""
    id: int = 0
    object: str = ""
    collider: str = ""
    reason: str | None = None
    at: float = 0.0
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    velocity: Vec3 = Vec3(0.0, 0.0, 0.0)


@dataclass(kw_only=True, slots=True)
class Empty(Event):
    """Nothing is left in a trigger.

    trigger: The trigger's entity.
    id: The trigger's `id`.
    """

    ev: str = field(default="empty", repr=False)
    trigger: str = ""
    id: int = 0


@dataclass(kw_only=True, slots=True)
class Activate(Event):
    """A controller was activated.

    controller: The controller's entity.
    trigger: The trigger, unless a command caused the event or it is unseen.
    object: What touched the trigger.
    """

    ev: str = field(default="activate", repr=False)
    controller: str = ""
    trigger: str | None = None
    object: str | None = None


@dataclass(kw_only=True, slots=True)
class Deactivate(Event):
    """A controller was deactivated.

    controller: The controller's entity.
    trigger: The trigger, unless a command caused the event or it is unseen.
    """

    ev: str = field(default="deactivate", repr=False)
    controller: str = ""
    trigger: str | None = None


@dataclass(kw_only=True, slots=True)
class Focus(Event):
    """An interactable has gained an interactor's focus.

    interactor: The interactor's entity.
    interactor_id: The interactor's `id`.
    object: The actor: the interactor's object.
    target: The interactable; null after `restart`, with `no_focus` and for an `act`.
    index: The interactable's `index`.
    prompt: Its `prompt`.
    hold: Its `hold`.
    """

    ev: str = field(default="focus", repr=False)
    interactor: str = ""
    interactor_id: int = 0
    object: str = ""
    target: str | None = None
    index: int = 0
    prompt: str | None = None
    hold: float = 0.0


@dataclass(kw_only=True, slots=True)
class Unfocus(Event):
    """An interactable has lost an interactor's focus.

    interactor: The interactor's entity.
    interactor_id: The interactor's `id`.
    object: The actor: the interactor's object.
    target: The interactable; null after `restart`, with `no_focus` and for an `act`.
    index: The interactable's `index`.
    reason: `left`, `replaced`, `used`, `disabled`, `despawned`, `disconnected`, `manual`, `restart`
        or `unseen`.
    """

    ev: str = field(default="unfocus", repr=False)
    interactor: str = ""
    interactor_id: int = 0
    object: str = ""
    target: str | None = None
    index: int = 0
    reason: str | None = None


@dataclass(kw_only=True, slots=True)
class Hold(Event):
    """A press has begun that must be held.

    interactor: The interactor's entity.
    interactor_id: The interactor's `id`.
    object: The actor: the interactor's object.
    target: The interactable; null after `restart`, with `no_focus` and for an `act`.
    index: The interactable's `index`.
    seconds: How many seconds the press must be held.
    """

    ev: str = field(default="hold", repr=False)
    interactor: str = ""
    interactor_id: int = 0
    object: str = ""
    target: str | None = None
    index: int = 0
    seconds: float = 0.0


@dataclass(kw_only=True, slots=True)
class HoldEnd(Event):
    """A hold ended before it was complete.

    interactor: The interactor's entity.
    interactor_id: The interactor's `id`.
    object: The actor: the interactor's object.
    target: The interactable; null after `restart`, with `no_focus` and for an `act`.
    index: The interactable's `index`.
    """

    ev: str = field(default="hold_end", repr=False)
    interactor: str = ""
    interactor_id: int = 0
    object: str = ""
    target: str | None = None
    index: int = 0


@dataclass(kw_only=True, slots=True)
class Interact(Event):
    """A press has taken effect.

    interactor: The interactor's entity.
    interactor_id: The interactor's `id`.
    object: The actor: the interactor's object.
    target: The interactable; null after `restart`, with `no_focus` and for an `act`.
    index: The interactable's `index`.
    used: True if the target is now used up for everyone.
    """

    ev: str = field(default="interact", repr=False)
    interactor: str = ""
    interactor_id: int = 0
    object: str = ""
    target: str | None = None
    index: int = 0
    used: bool = False


@dataclass(kw_only=True, slots=True)
class Denied(Event):
    """A reply: the press or the `act` was refused. Backends also get a copy with a `seq`.

    interactor: The interactor's entity.
    interactor_id: The interactor's `id`.
    object: The actor: the interactor's object.
    target: The interactable; null after `restart`, with `no_focus` and for an `act`.
    index: The interactable's `index`.
    action: For an `act`: the action's name.
    reason: The first that applies of `no_focus`, `disabled`, `used`, `out_of_range`, `blocked`,
        `wrong_interactor`, `busy`, `cooldown` and `condition`; or `cancelled`.
    condition: For backends: the `when` or `focus_when` that failed.
    seconds: For backends: how much of the cooldown is left.
    by: For backends: what is in the way, or the object that holds the target.
    ref: The command's `ref`.
    """

    ev: str = field(default="denied", repr=False)
    interactor: str = ""
    interactor_id: int = 0
    object: str = ""
    target: str | None = None
    index: int = 0
    action: str | None = None
    reason: str | None = None
    condition: str | None = None
    seconds: float = 0.0
    by: str | None = None
    ref: Any = None


@dataclass(kw_only=True, slots=True)
class Spawned(Event):
    """An entity was spawned. Its descendants get no event of their own.

    entity: The entity.
    prefab: The prefab that it was made from.
    parent: Its parent.
    pos: Its position, unless it is nowhere.
    rot: Its rotation.
    yaw: Which way it faces, in degrees.
    tags: Its tags.
    carrier: The entity that it rides on, if that is seen.
    mode: While it rides: `seat`, `walk` or `drive`.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    carrier_pos: While it drives: the position that its moves start from.
    carrier_yaw: The yaw that goes with `carrier_pos`.
    motion: How it moves by itself from now on.
    solid: True if it is a solid, with or without conditions.
    shape: Its shape. The event also has the shape's other keys, such as `radius`.
    vars: For players: all of its vars that they may see.
    disabled: For players: what is switched off, as in `snapshot`.
    children: For players: the descendants that are seen with it.
    child_vars: For players: its descendants' vars, by entity.
    used: For players: its interactables that are used up.
    """

    ev: str = field(default="spawned", repr=False)
    entity: str = ""
    prefab: str | None = None
    parent: str | None = None
    pos: Vec3 | None = None
    rot: Sequence[float] | None = None
    yaw: float = 0.0
    tags: Sequence[str] = ()
    carrier: str | None = None
    mode: str | None = None
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None
    carrier_pos: Vec3 | None = None
    carrier_yaw: float = 0.0
    motion: Trajectory | None = None
    solid: bool = False
    shape: str | None = None
    vars: Mapping[str, Scalar] = field(default_factory=dict)
    disabled: Sequence[Outage] = ()
    children: Sequence[Appearance] = ()
    child_vars: Mapping[str, Mapping[str, Scalar]] = field(default_factory=dict)
    used: Sequence[str] = ()


@dataclass(kw_only=True, slots=True)
class Configured(Event):
    """An entity's keys were changed, or its motion was interrupted.

    entity: The entity.
    prefab: The prefab that it was made from.
    parent: Its parent.
    pos: Its position, unless it is nowhere.
    rot: Its rotation.
    yaw: Which way it faces, in degrees.
    tags: Its tags.
    carrier: The entity that it rides on, if that is seen.
    mode: While it rides: `seat`, `walk` or `drive`.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    carrier_pos: While it drives: the position that its moves start from.
    carrier_yaw: The yaw that goes with `carrier_pos`.
    motion: How it moves by itself from now on.
    solid: True if it is a solid, with or without conditions.
    shape: Its shape. The event also has the shape's other keys, such as `radius`.
    vars: For players: all of its vars that they may see.
    disabled: For players: what is switched off, as in `snapshot`.
    """

    ev: str = field(default="configured", repr=False)
    entity: str = ""
    prefab: str | None = None
    parent: str | None = None
    pos: Vec3 | None = None
    rot: Sequence[float] | None = None
    yaw: float = 0.0
    tags: Sequence[str] = ()
    carrier: str | None = None
    mode: str | None = None
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None
    carrier_pos: Vec3 | None = None
    carrier_yaw: float = 0.0
    motion: Trajectory | None = None
    solid: bool = False
    shape: str | None = None
    vars: Mapping[str, Scalar] = field(default_factory=dict)
    disabled: Sequence[Outage] = ()


@dataclass(kw_only=True, slots=True)
class Despawned(Event):
    """An entity was removed. Its exits come first.

    entity: The entity.
    children: For players: the descendants that go with it.
    """

    ev: str = field(default="despawned", repr=False)
    entity: str = ""
    children: Sequence[str] = ()


@dataclass(kw_only=True, slots=True)
class Enabled(Event):
    """An entity or component was switched on.

    entity: The entity.
    component: The component, if just one is meant.
    disabled: Without `component`: any components that stay off.
    """

    ev: str = field(default="enabled", repr=False)
    entity: str = ""
    component: str | None = None
    disabled: Sequence[Outage] = ()


@dataclass(kw_only=True, slots=True)
class Disabled(Event):
    """An entity or component was switched off. Its exits follow.

    entity: The entity.
    component: The component, if just one is meant.
    """

    ev: str = field(default="disabled", repr=False)
    entity: str = ""
    component: str | None = None


@dataclass(kw_only=True, slots=True)
class Restarted(Event):
    """An interactable can be used again.

    entity: The entity.
    component: The component, if just one is meant.
    """

    ev: str = field(default="restarted", repr=False)
    entity: str = ""
    component: str | None = None


@dataclass(kw_only=True, slots=True)
class Tagged(Event):
    """An entity has gained a tag.

    entity: The entity.
    tag: The tag.
    """

    ev: str = field(default="tagged", repr=False)
    entity: str = ""
    tag: str = ""


@dataclass(kw_only=True, slots=True)
class Untagged(Event):
    """An entity has lost a tag.

    entity: The entity.
    tag: The tag.
    """

    ev: str = field(default="untagged", repr=False)
    entity: str = ""
    tag: str = ""


@dataclass(kw_only=True, slots=True)
class Teleported(Event):
    """An entity was teleported.

    entity: The entity.
    pos: Where it is, in world space.
    yaw: Which way it faces, in degrees.
    rot: Its rotation, unless that is only its `yaw`.
    epoch: The `epoch` that its player's moves must carry from now on.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    carrier_pos: While it drives: the position that its moves start from.
    carrier_yaw: The yaw that goes with `carrier_pos`.
    reason: `teleport`, or else `too_fast` or `blocked` if a player was put back.
    by: With `blocked`: the solid that was in the way, if seen, or `$bounds`.
    """

    ev: str = field(default="teleported", repr=False)
    entity: str = ""
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    yaw: float = 0.0
    rot: Sequence[float] | None = None
    epoch: int = 0
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None
    carrier_pos: Vec3 | None = None
    carrier_yaw: float = 0.0
    reason: str | None = None
    by: str | None = None


@dataclass(kw_only=True, slots=True)
class Changed(Event):
    """A var has a new value.

    entity: The entity that has the var, or `$world`.
    var: The var.
    value: Its value; null if it was unset.
    """

    ev: str = field(default="changed", repr=False)
    entity: str = ""
    var: str = ""
    value: Any = None


@dataclass(kw_only=True, slots=True)
class Gate(Event):
    """A gate was triggered or reset.

    graph: The graph.
    entity: The object, if the graph has `per`.
    gate: The gate.
    triggered: Its new state.
    """

    ev: str = field(default="gate", repr=False)
    graph: str = ""
    entity: str | None = None
    gate: str = ""
    triggered: bool = False


@dataclass(kw_only=True, slots=True)
class Run(Event):
    """A root is about to run.

    graph: The graph.
    entity: The object, if the graph has `per`.
    root: The root.
    """

    ev: str = field(default="run", repr=False)
    graph: str = ""
    entity: str | None = None
    root: str = ""


@dataclass(kw_only=True, slots=True)
class Emit(Event):
    """A custom event, from the `emit` command.

    name: The game's own name for the event.
    data: The command's `data`.
    entity: The entity that the event is about.
    """

    ev: str = field(default="emit", repr=False)
    name: str = ""
    data: Any = None
    entity: str | None = None


@dataclass(kw_only=True, slots=True)
class Ok(Event):
    """A reply: the command was carried out.

    skipped: For `moves`: the names that no entity has, and seated riders.
    ref: The command's `ref`.
    """

    ev: str = field(default="ok", repr=False)
    skipped: Sequence[str] = ()
    ref: Any = None


@dataclass(kw_only=True, slots=True)
class Result(Event):
    """A reply to `query`, `why`, `survey`, `bans` or `history`. The reply to `query` also has the
    entity's keys.

    entity: The entity that was asked about.
    inside: The objects in its trigger.
    colliders: The colliders in its trigger.
    focused: What its interactor has in focus.
    candidates: What its interactor could focus.
    within: The triggers that it is in.
    cause: The answer to `why`.
    by: For `why`: the entity that is in the way, or has the focus.
    which: For `why`: the entity that is disabled, nowhere or shapeless.
    metres: For `why`: the distance between the two.
    too_high: For `why`: how many metres lower they would touch.
    too_low: For `why`: how many metres higher they would touch.
    condition: For `why`: the condition that failed.
    seconds: For `why`: how much of the `dwell` is left.
    error: For `why`: the first error that a condition has raised.
    now: For `why`: what the filters say now, if that has changed.
    press: For `why`: what a press would do.
    entities: A page of a `survey`.
    bans: A page of the room's `bans`.
    events: A page of `history`, oldest first.
    from_seq: For `history`: the `seq` back to which it has searched.
    from_time: The `unix_time` of the oldest event that it has read.
    cursor: The `cursor` for the next page. It is absent on the last page.
    ref: The command's `ref`.
    """

    ev: str = field(default="result", repr=False)
    entity: str | None = None
    inside: Sequence[str] = ()
    colliders: Sequence[str] = ()
    focused: Sequence[str] = ()
    candidates: Sequence[str] = ()
    within: Sequence[str] = ()
    cause: str | None = None
    by: str | None = None
    which: str | None = None
    metres: float = 0.0
    too_high: float = 0.0
    too_low: float = 0.0
    condition: str | None = None
    seconds: float = 0.0
    error: str | None = None
    now: Filtering | None = None
    press: Verdict | None = None
    entities: Sequence[Any] = ()
    bans: Sequence[Ban] = ()
    events: Sequence[Any] = ()
    from_seq: int = 0
    from_time: float = 0.0
    cursor: int = 0
    ref: Any = None


@dataclass(kw_only=True, slots=True)
class Error(Event):
    """A reply: the command changed nothing. Also sent when a reaction fails.

    code: One of the error codes.
    message: The cause, for a person to read.
    entity: The entity that it concerns.
    reason: With `kicked` and `banned`: the `reason` of the `kick`, if it had one.
    ban: With `kicked` and `banned`: the seconds that are left of any ban.
    ref: The command's `ref`.
    """

    ev: str = field(default="error", repr=False)
    code: str = ""
    message: str = ""
    entity: str | None = None
    reason: str | None = None
    ban: float = 0.0
    ref: Any = None


@dataclass(kw_only=True, slots=True)
class Welcome(Event):
    """The answer to `hello`.

    entity: The player's entity. Its name is the account's, unless that is taken.
    epoch: The `epoch` that the player's moves must carry.
    room: The room's name.
    incarnation: Changes whenever the room's `seq` starts again.
    tick_rate: Ticks in a second.
    up: The world's up axis: `y` or `z`.
    resume: The resume key for the player's next `hello`.
    resumed: True if a player has got its entity back, or if a backend has missed no event.
    pos: Where the player starts or resumes, unless it is nowhere.
    yaw: The yaw that goes with `pos`.
    carrier: The entity that it rides on, if that is seen.
    mode: While it rides: `seat`, `walk` or `drive`.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    carrier_pos: While it drives: the position that its moves start from.
    carrier_yaw: The yaw that goes with `carrier_pos`.
    ref: The command's `ref`.
    """

    ev: str = field(default="welcome", repr=False)
    entity: str | None = None
    epoch: int = 0
    room: str = ""
    incarnation: str = ""
    tick_rate: float = 0.0
    up: str = ""
    resume: str | None = None
    resumed: bool = False
    pos: Vec3 | None = None
    yaw: float = 0.0
    carrier: str | None = None
    mode: str | None = None
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None
    carrier_pos: Vec3 | None = None
    carrier_yaw: float = 0.0
    ref: Any = None


@dataclass(kw_only=True, slots=True)
class Snapshot(Event):
    """The room's state as of `seq`, limited to what this client sees.

    inside: Maps of `trigger` and `object`.
    inside_ids: The trigger's `id` for each item of `inside`. It is absent if all are -1.
    focused: Maps of `interactor`, `object`, `target`, `index`, and any `prompt` and `hold`.
    disabled: Maps of `entity` and any `component`.
    used: Interactables that are used up.
    vars: Vars, under their entity's name or `$world`.
    entities: Each described as in `spawned`: the spawned and configured entities, and for a player
        every other object in view that the file alone does not tell it of.
    despawned: The world file's entities that have been despawned. A player is told only of those
        that the file shows to all.
    disappeared: Entities that the file shows to all, but that this player no longer sees.
    """

    ev: str = field(default="snapshot", repr=False)
    inside: Sequence[Visit] = ()
    inside_ids: Sequence[int] = ()
    focused: Sequence[Attention] = ()
    disabled: Sequence[Outage] = ()
    used: Sequence[str] = ()
    vars: Mapping[str, Mapping[str, Scalar]] = field(default_factory=dict)
    entities: Sequence[Appearance] = ()
    despawned: Sequence[str] = ()
    disappeared: Sequence[str] = ()


@dataclass(kw_only=True, slots=True)
class Pong(Event):
    """A reply to `ping`.

    ref: The command's `ref`.
    """

    ev: str = field(default="pong", repr=False)
    ref: Any = None


@dataclass(kw_only=True, slots=True)
class Moved(Event):
    """An object's position, for clients that `subscribe` to positions. It has no `seq`.

    entity: The entity.
    pos: Where it is, in world space.
    yaw: Which way it faces, in degrees.
    rot: Its rotation, unless that is only its `yaw`.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    epoch: Its `epoch`.
    """

    ev: str = field(default="moved", repr=False)
    entity: str = ""
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    yaw: float = 0.0
    rot: Sequence[float] | None = None
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None
    epoch: int = 0


@dataclass(kw_only=True, slots=True)
class Redirect(Event):
    """Another node has the room: send `hello` there. The connection ends.

    address: That node's `HOST:PORT` for ENet. An IPv6 address is in brackets.
    http: Its `http://HOST:PORT` or `https://HOST:PORT`, if it has one.
    node: That node's name.
    token: A handover token, which admits the player to that node once.
    ref: The command's `ref`.
    """

    ev: str = field(default="redirect", repr=False)
    address: str = ""
    http: str | None = None
    node: str = ""
    token: str | None = None
    ref: Any = None


@dataclass(kw_only=True, slots=True)
class Left(Event):
    """For backends: a player has left. It comes between its exits and its `despawned`.

    entity: The player's entity.
    account: Its token's `sub`, or else its `hello`'s `name`. A guest has none.
    vars: Its vars.
    tags: Its tags.
    pos: Where it was, unless it was nowhere.
    yaw: The yaw that goes with `pos`.
    reason: `disconnected`, `restart`, or `despawned` if its parent was despawned.
    """

    ev: str = field(default="left", repr=False)
    entity: str = ""
    account: str | None = None
    vars: Mapping[str, Scalar] = field(default_factory=dict)
    tags: Sequence[str] = ()
    pos: Vec3 | None = None
    yaw: float = 0.0
    reason: str | None = None


@dataclass(kw_only=True, slots=True)
class Evicted(Event):
    """For backends: the room has forgotten the player that was absent for longest, to stay within
    `--max-remembered`.

    entity: The player's entity.
    account: Its token's `sub`, or else its `hello`'s `name`. A guest has none.
    vars: Its vars.
    tags: Its tags.
    pos: Where it was, unless it was nowhere.
    yaw: The yaw that goes with `pos`.
    """

    ev: str = field(default="evicted", repr=False)
    entity: str = ""
    account: str | None = None
    vars: Mapping[str, Scalar] = field(default_factory=dict)
    tags: Sequence[str] = ()
    pos: Vec3 | None = None
    yaw: float = 0.0


@dataclass(kw_only=True, slots=True)
class Appeared(Event):
    """For players: an object has come into view. It has no `seq`.

    entity: The entity.
    prefab: The prefab that it was made from.
    parent: Its parent.
    pos: Its position, unless it is nowhere.
    rot: Its rotation.
    yaw: Which way it faces, in degrees.
    tags: Its tags.
    carrier: The entity that it rides on, if that is seen.
    mode: While it rides: `seat`, `walk` or `drive`.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    carrier_pos: While it drives: the position that its moves start from.
    carrier_yaw: The yaw that goes with `carrier_pos`.
    motion: How it moves by itself from now on.
    solid: True if it is a solid, with or without conditions.
    shape: Its shape. The event also has the shape's other keys, such as `radius`.
    vars: For players: all of its vars that they may see.
    disabled: For players: what is switched off, as in `snapshot`.
    children: For players: the descendants that are seen with it.
    child_vars: For players: its descendants' vars, by entity.
    used: For players: its interactables that are used up.
    inside: The triggers that it is in, as in `snapshot`.
    inside_ids: As in `snapshot`.
    focused: What it has in focus, as in `snapshot`.
    """

    ev: str = field(default="appeared", repr=False)
    entity: str = ""
    prefab: str | None = None
    parent: str | None = None
    pos: Vec3 | None = None
    rot: Sequence[float] | None = None
    yaw: float = 0.0
    tags: Sequence[str] = ()
    carrier: str | None = None
    mode: str | None = None
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None
    carrier_pos: Vec3 | None = None
    carrier_yaw: float = 0.0
    motion: Trajectory | None = None
    solid: bool = False
    shape: str | None = None
    vars: Mapping[str, Scalar] = field(default_factory=dict)
    disabled: Sequence[Outage] = ()
    children: Sequence[Appearance] = ()
    child_vars: Mapping[str, Mapping[str, Scalar]] = field(default_factory=dict)
    used: Sequence[str] = ()
    inside: Sequence[Visit] = ()
    inside_ids: Sequence[int] = ()
    focused: Sequence[Attention] = ()


@dataclass(kw_only=True, slots=True)
class Disappeared(Event):
    """For players: an object has gone out of view. This ends every `enter` and `focus` that has it
    as `object`. It has no `seq`.

    entity: The entity.
    children: For players: the descendants that go with it.
    """

    ev: str = field(default="disappeared", repr=False)
    entity: str = ""
    children: Sequence[str] = ()


@dataclass(kw_only=True, slots=True)
class Used(Event):
    """For players: an interactable was used up. It replaces an `interact` that the player may not
    hear, and has its `seq`.

    target: The interactable.
    """

    ev: str = field(default="used", repr=False)
    target: str = ""


@dataclass(kw_only=True, slots=True)
class Attached(Event):
    """An entity has begun to ride on another.

    entity: The entity.
    pos: Where it is, in world space.
    yaw: Which way it faces, in degrees.
    rot: Its rotation, unless that is only its `yaw`.
    carrier: The carrier, if it is seen.
    mode: `seat`, `walk` or `drive`.
    epoch: The `epoch` that its player's moves must carry from now on.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    carrier_pos: While it drives: the position that its moves start from.
    carrier_yaw: The yaw that goes with `carrier_pos`.
    """

    ev: str = field(default="attached", repr=False)
    entity: str = ""
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    yaw: float = 0.0
    rot: Sequence[float] | None = None
    carrier: str | None = None
    mode: str = ""
    epoch: int = 0
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None
    carrier_pos: Vec3 | None = None
    carrier_yaw: float = 0.0


@dataclass(kw_only=True, slots=True)
class Detached(Event):
    """An entity has stopped riding.

    entity: The entity.
    pos: Where it is, in world space.
    yaw: Which way it faces, in degrees.
    rot: Its rotation, unless that is only its `yaw`.
    carrier: The carrier, if it is seen.
    epoch: The `epoch` that its player's moves must carry from now on.
    local_pos: Its position relative to its carrier or else its parent, if that is seen.
    local_yaw: The yaw that goes with `local_pos`.
    local_rot: Its relative rotation, unless that is only `local_yaw`.
    """

    ev: str = field(default="detached", repr=False)
    entity: str = ""
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    yaw: float = 0.0
    rot: Sequence[float] | None = None
    carrier: str | None = None
    epoch: int = 0
    local_pos: Vec3 | None = None
    local_yaw: float = 0.0
    local_rot: Sequence[float] | None = None


@dataclass(kw_only=True, slots=True)
class Arrived(Event):
    """An entity's `motion` has reached a point of its `path`, or its `scale_to`.

    entity: The entity.
    point: Which point, counting from 1. It is absent for `scale_to`.
    at: When in the tick, from 0 to 1.
    """

    ev: str = field(default="arrived", repr=False)
    entity: str = ""
    point: int = 0
    at: float = 0.0


@dataclass(kw_only=True, slots=True)
class Act(Event):
    """An entity has begun one of its `actions`.

    entity: The entity.
    name: The action's name.
    pos: Where the entity looks from, in world space.
    dir: The direction of the action, of length 1.
    rewind: How many seconds in the past the actor saw the room.
    """

    ev: str = field(default="act", repr=False)
    entity: str = ""
    name: str = ""
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    dir: Vec3 = Vec3(0.0, 0.0, 0.0)
    rewind: float = 0.0


@dataclass(kw_only=True, slots=True)
class Hit(Event):
    """An action's `sweep` has hit a solid or, with `on_hit`, a collider.

    entity: The entity that acted.
    name: The sweep's `name`.
    target: The object that was hit.
    collider: Which of the object's colliders.
    pos: Where the sweep was at that moment, in world space.
    dir: The direction of the sweep, of length 1.
    rewind: How many seconds in the past the actor saw the room.
    """

    ev: str = field(default="hit", repr=False)
    entity: str = ""
    name: str = ""
    target: str = ""
    collider: str = ""
    pos: Vec3 = Vec3(0.0, 0.0, 0.0)
    dir: Vec3 = Vec3(0.0, 0.0, 0.0)
    rewind: float = 0.0


@dataclass(kw_only=True, slots=True)
class DenialsOmitted(Event):
    """For backends: some of an object's denials were beyond `--max-denials`.

    object: The object that was denied.
    count: How many were left out in the last 10 s.
    """

    ev: str = field(default="denials_omitted", repr=False)
    object: str = ""
    count: int = 0


@dataclass(kw_only=True, slots=True)
class Kicked(Event):
    """For backends: a player or an observer was kicked. A player's exits and `left` follow.

    entity: Its entity, or its account if the room knows of none.
    account: Its account. A guest has none.
    reason: The `reason` of the `kick`, if it had one.
    banned_until: With a `ban`: when that ends, in Unix time.
    """

    ev: str = field(default="kicked", repr=False)
    entity: str = ""
    account: str | None = None
    reason: str | None = None
    banned_until: float = 0.0


@dataclass(kw_only=True, slots=True)
class Unbanned(Event):
    """For backends: `unban` has lifted a ban. One that runs out has no event.

    entity: The account's entity, or the account if the room knew of none.
    account: The account.
    """

    ev: str = field(default="unbanned", repr=False)
    entity: str = ""
    account: str = ""


BY_KIND: dict[str, type[Event]] = {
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
    "error": Error,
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
