# Made from the tables in proto/schema by: cmake --build build --target docs
"""A function for each command, which makes it for sending."""
from typing import Any, Literal, Mapping, Sequence, TypedDict

from ._values import ABSENT, Command, Scalar, compose

Kind = Literal[
    "enter", "stay", "exit", "collider_enter", "collider_stay", "collider_exit", "empty",
    "activate", "deactivate", "focus", "unfocus", "hold", "hold_end", "interact", "denied",
    "spawned", "configured", "despawned", "enabled", "disabled", "restarted", "tagged", "untagged",
    "teleported", "changed", "gate", "run", "emit", "ok", "result", "error", "welcome", "snapshot",
    "pong", "moved", "redirect", "left", "evicted", "appeared", "disappeared", "used", "attached",
    "detached", "arrived", "act", "hit", "denials_omitted", "kicked", "unbanned",
]

# Makes a shape block players' own moves, and sight.
SolidKeys = TypedDict("SolidKeys", {
    "when": "Sequence[str] | None",
    "transparent": "bool | None",
}, total=False)

# The ball in a player's body that solids stop.
CoreKeys = TypedDict("CoreKeys", {
    "shape": "Literal['sphere'] | None",
    "radius": "float | None",
    "offset": "Sequence[float] | None",
}, total=False)

# Makes an entity follow a path, spin, or change its size.
MotionKeys = TypedDict("MotionKeys", {
    "path": "Sequence[Sequence[float]] | None",
    "speed": "float | None",
    "wait": "Sequence[float] | None",
    "repeat": "Literal['once', 'loop', 'bounce'] | None",
    "face": "bool | None",
    "spin": "float | None",
    "scale_to": "float | Sequence[float] | None",
    "scale_seconds": "float | None",
    "on_arrive": "Sequence[Mapping[str, Any]] | None",
}, total=False)

# Something that `act` can make an entity do.
PlayerActionKeys = TypedDict("PlayerActionKeys", {
    "cooldown": "float | None",
    "clock": "Literal['game', 'real'] | None",
    "when": "Sequence[str] | None",
    "do": "Sequence[Mapping[str, Any]] | None",
    "audience": "Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None",
}, total=False)

# A trigger's `area`, or one of a union's `parts`. It turns about its `offset`.
VolumeKeys = TypedDict("VolumeKeys", {
    "shape": "Literal['point', 'sphere', 'box', 'cylinder', 'capsule', 'prism', 'hull', 'union'] | None",  # noqa: E501
    "offset": "Sequence[float] | None",
    "radius": "float | None",
    "height": "float | None",
    "size": "Sequence[float] | None",
    "points": "Sequence[Sequence[float]] | None",
    "parts": "Sequence[VolumeKeys] | None",
    "yaw": "float | None",
    "rot": "Sequence[float] | None",
}, total=False)

# A volume that reports what enters and leaves it.
TriggerKeys = TypedDict("TriggerKeys", {
    "id": "int | None",
    "area": "VolumeKeys | None",
    "owner": "str | None",
    "layers": "Sequence[str] | None",
    "tags": "Sequence[str] | None",
    "hits_triggers": "bool | None",
    "ignore_static": "bool | None",
    "when": "Sequence[str] | None",
    "sight": "bool | None",
    "recheck": "bool | None",
    "stay": "bool | float | None",
    "sweep_interval": "float | None",
    "once": "bool | None",
    "continuous": "bool | None",
    "activates": "str | None",
    "deactivates": "str | None",
    "exit_margin": "float | None",
    "dwell": "float | None",
    "on_collider_enter": "Sequence[Mapping[str, Any]] | None",
    "on_collider_exit": "Sequence[Mapping[str, Any]] | None",
    "on_collider_stay": "Sequence[Mapping[str, Any]] | None",
    "on_enter": "Sequence[Mapping[str, Any]] | None",
    "on_exit": "Sequence[Mapping[str, Any]] | None",
    "on_stay": "Sequence[Mapping[str, Any]] | None",
    "on_empty": "Sequence[Mapping[str, Any]] | None",
    "enabled": "bool | None",
    "audience": "Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None",
    "debug": "bool | None",
    "on_enable": "Sequence[Mapping[str, Any]] | None",
}, total=False)

# An interactor's `area`.
ReachKeys = TypedDict("ReachKeys", {
    "shape": "Literal['point', 'sphere', 'box', 'cylinder', 'capsule', 'prism', 'hull', 'union'] | None",  # noqa: E501
    "offset": "Sequence[float] | None",
    "radius": "float | None",
    "height": "float | None",
    "size": "Sequence[float] | None",
    "points": "Sequence[Sequence[float]] | None",
    "parts": "Sequence[VolumeKeys] | None",
    "yaw": "float | None",
    "rot": "Sequence[float] | None",
    "exit_margin": "float | None",
}, total=False)

# One of an interactor's `reactions`.
PressRowKeys = TypedDict("PressRowKeys", {
    "description": "str | None",
    "is": "Literal['eq', 'ne', 'gt', 'lt', 'ge', 'le'] | None",
    "index": "int | None",
    "do": "Sequence[Mapping[str, Any]] | None",
}, total=False)

# One of an interactor's `focus_reactions`.
FocusRowKeys = TypedDict("FocusRowKeys", {
    "description": "str | None",
    "is": "Literal['eq', 'ne', 'gt', 'lt', 'ge', 'le'] | None",
    "index": "int | None",
    "on_focus": "Sequence[Mapping[str, Any]] | None",
    "on_unfocus": "Sequence[Mapping[str, Any]] | None",
}, total=False)

# Finds interactables within reach, focuses them and presses them.
InteractorKeys = TypedDict("InteractorKeys", {
    "id": "int | None",
    "area": "ReachKeys | None",
    "layers": "Sequence[str] | None",
    "tags": "Sequence[str] | None",
    "hits_triggers": "bool | None",
    "single_focus": "bool | None",
    "prefer": "Literal['newest', 'nearest'] | None",
    "max_angle": "float | None",
    "blocked_by": "Sequence[str] | None",
    "reactions": "Sequence[PressRowKeys] | None",
    "focus_reactions": "Sequence[FocusRowKeys] | None",
    "enabled": "bool | None",
    "audience": "Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None",
    "debug": "bool | None",
    "on_enable": "Sequence[Mapping[str, Any]] | None",
}, total=False)

# Something to focus and press, such as a door, lever or pickup.
InteractableKeys = TypedDict("InteractableKeys", {
    "index": "int | None",
    "interactor_id": "int | None",
    "auto": "bool | None",
    "single_use": "bool | None",
    "once_per_object": "bool | None",
    "destroy": "bool | None",
    "cooldown": "float | None",
    "cooldown_per_object": "bool | None",
    "clock": "Literal['game', 'real'] | None",
    "delay": "float | None",
    "hold": "float | None",
    "priority": "float | None",
    "prompt": "str | None",
    "when": "Sequence[str] | None",
    "focus_when": "Sequence[str] | None",
    "on_interact": "Sequence[Mapping[str, Any]] | None",
    "on_focus": "Sequence[Mapping[str, Any]] | None",
    "on_unfocus": "Sequence[Mapping[str, Any]] | None",
    "enabled": "bool | None",
    "audience": "Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None",
    "debug": "bool | None",
    "on_enable": "Sequence[Mapping[str, Any]] | None",
}, total=False)

# Acts when a trigger, or a command, activates or deactivates it.
ControllerKeys = TypedDict("ControllerKeys", {
    "on_activate": "Sequence[Mapping[str, Any]] | None",
    "on_deactivate": "Sequence[Mapping[str, Any]] | None",
    "script": "str | None",
    "handles": "Sequence[Literal['activate', 'deactivate']] | None",
    "enabled": "bool | None",
    "audience": "Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None",
    "debug": "bool | None",
    "on_enable": "Sequence[Mapping[str, Any]] | None",
}, total=False)

# A thing in the room. With a shape it is a collider, and it may have any of the four components.
EntityKeys = TypedDict("EntityKeys", {
    "name": "str",
    "prefab": "str | None",
    "children": "Sequence[EntityKeys] | None",
    "root": "bool | None",
    "pos": "Sequence[float] | None",
    "yaw": "float | None",
    "rot": "Sequence[float] | None",
    "scale": "float | Sequence[float] | None",
    "static": "bool | None",
    "enabled": "bool | None",
    "layer": "str | None",
    "tags": "Sequence[str] | None",
    "vars": "Mapping[str, Scalar] | None",
    "audience": "Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None",
    "team": "str | None",
    "solid": "bool | SolidKeys | None",
    "spawn_point": "bool | str | None",
    "max_speed": "bool | float | None",
    "core": "CoreKeys | None",
    "tilt": "bool | None",
    "motion": "MotionKeys | None",
    "actions": "Mapping[str, PlayerActionKeys] | None",
    "shape": "Literal['point', 'sphere', 'box', 'cylinder', 'capsule', 'prism', 'hull', 'union'] | None",  # noqa: E501
    "offset": "Sequence[float] | None",
    "radius": "float | None",
    "height": "float | None",
    "size": "Sequence[float] | None",
    "points": "Sequence[Sequence[float]] | None",
    "parts": "Sequence[VolumeKeys] | None",
    "trigger": "TriggerKeys | None",
    "interactor": "InteractorKeys | None",
    "interactable": "InteractableKeys | None",
    "controller": "ControllerKeys | None",
    "connectors": "Mapping[str, str] | None",
}, total=False)


def spawn(
    *,
    name: str,
    prefab: str | None = ABSENT,
    parent: str | None = ABSENT,
    children: Sequence[EntityKeys] | None = ABSENT,
    root: bool | None = ABSENT,
    pos: Sequence[float] | None = ABSENT,
    yaw: float | None = ABSENT,
    rot: Sequence[float] | None = ABSENT,
    scale: float | Sequence[float] | None = ABSENT,
    static: bool | None = ABSENT,
    enabled: bool | None = ABSENT,
    layer: str | None = ABSENT,
    tags: Sequence[str] | None = ABSENT,
    vars: Mapping[str, Scalar] | None = ABSENT,
    audience: Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None = ABSENT,  # noqa: E501
    team: str | None = ABSENT,
    solid: bool | SolidKeys | None = ABSENT,
    spawn_point: bool | str | None = ABSENT,
    max_speed: bool | float | None = ABSENT,
    core: CoreKeys | None = ABSENT,
    tilt: bool | None = ABSENT,
    motion: MotionKeys | None = ABSENT,
    actions: Mapping[str, PlayerActionKeys] | None = ABSENT,
    transient: bool | None = ABSENT,
    shape: Literal['point', 'sphere', 'box', 'cylinder', 'capsule', 'prism', 'hull', 'union'] | None = ABSENT,  # noqa: E501
    offset: Sequence[float] | None = ABSENT,
    radius: float | None = ABSENT,
    height: float | None = ABSENT,
    size: Sequence[float] | None = ABSENT,
    points: Sequence[Sequence[float]] | None = ABSENT,
    parts: Sequence[VolumeKeys] | None = ABSENT,
    trigger: TriggerKeys | None = ABSENT,
    interactor: InteractorKeys | None = ABSENT,
    interactable: InteractableKeys | None = ABSENT,
    controller: ControllerKeys | None = ABSENT,
    connectors: Mapping[str, str] | None = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Creates an entity.

    name: Unique in the room. It cannot start with `$`.
    prefab: A prefab whose keys to start from. Maps are merged, and all other values are replaced.
    parent: The entity that it is part of, and moves with.
    children: Entities that have this one as parent. A child `hand` of `ann` is called `ann/hand`.
    root: Counts as an object of its own, even below a parent.
    pos: The position in metres, relative to its parent. An entity that is spawned with neither
        `pos` nor a parent is nowhere until it moves.
    yaw: Degrees about the up axis. With Y up, 90 turns +Z into +X.
    rot: A quaternion [x, y, z, w], in place of `yaw`.
    scale: Scales its shapes and children. A radius is scaled by the largest factor of the axes that
        it spans.
    static: It cannot be moved or teleported.
    enabled: False takes it and its descendants out of play.
    layer: The layer, which the filters `layers` and `blocked_by` select.
    tags: Labels for filters and conditions. Case matters.
    vars: The entity's own state, for reactions and conditions.
    audience: Which players see it. On a child, it narrows who sees that part of the object.
    team: Its team, for the audience `team` and for `team_vars`. Players are not told it.
    solid: Its shape blocks players' own moves, and sight. Children do not inherit this key.
    spawn_point: Players may start at its position and yaw. A name is a tag that they must have.
    max_speed: The fastest, in metres a second, that a player may move it. False lifts the limit.
    core: For a player: the ball that solids stop.
    tilt: A player may turn it about any axis. Otherwise only the yaw of a `rot` is used.
    motion: Makes it move by itself.
    actions: What its player can do with `act`, by name.
    transient: In `spawn` only: it despawns when its sender disconnects.
    shape: The kind of shape.
    offset: The shape's centre, relative to what holds it.
    radius: Metres, for a sphere, cylinder or capsule.
    height: The full height of a cylinder, capsule or prism.
    size: The full lengths of a box's sides.
    points: Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a
        hull's [x, y, z] corners.
    parts: The shapes of a union.
    trigger: Makes it report what enters and leaves.
    interactor: Lets it focus and press things.
    interactable: Lets it be focused and pressed.
    controller: Lets it be activated and deactivated.
    connectors: Entities under keys of your choice, for a trigger's `activates` and `deactivates`.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("spawn", {
        "name": name,
        "prefab": prefab,
        "parent": parent,
        "children": children,
        "root": root,
        "pos": pos,
        "yaw": yaw,
        "rot": rot,
        "scale": scale,
        "static": static,
        "enabled": enabled,
        "layer": layer,
        "tags": tags,
        "vars": vars,
        "audience": audience,
        "team": team,
        "solid": solid,
        "spawn_point": spawn_point,
        "max_speed": max_speed,
        "core": core,
        "tilt": tilt,
        "motion": motion,
        "actions": actions,
        "transient": transient,
        "shape": shape,
        "offset": offset,
        "radius": radius,
        "height": height,
        "size": size,
        "points": points,
        "parts": parts,
        "trigger": trigger,
        "interactor": interactor,
        "interactable": interactable,
        "controller": controller,
        "connectors": connectors,
        "ref": ref,
        "key": key,
    })


def despawn(
    *,
    entity: str = ABSENT,
    disconnected: bool = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Removes an entity and its descendants. A player's remembered state is removed too, even if
    the player is absent.

    entity: The entity.
    disconnected: Gives the entity's exits the reason `disconnected` instead of `despawned`.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("despawn", {
        "entity": entity,
        "disconnected": disconnected,
        "ref": ref,
        "key": key,
    })


def move(
    *,
    entity: str = ABSENT,
    pos: Sequence[float] = ABSENT,
    yaw: float = ABSENT,
    rot: Sequence[float] = ABSENT,
    epoch: int = ABSENT,
    as_player: bool = ABSENT,
    from_: Sequence[float] = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Moves an entity in a straight line, crossing every trigger on the way.

    entity: The entity to move.
    pos: The destination. Without it, the entity only turns.
    yaw: Degrees about the up axis. With Y up, 90 turns +Z into +X.
    rot: A quaternion [x, y, z, w], in place of `yaw`.
    epoch: The last `epoch` that the player was told.
    as_player: Judge it as a player's own move, by `max_speed`, solids and bounds.
    from: Drop the move as `stale_epoch` unless it starts within 1 mm of here.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("move", {
        "entity": entity,
        "pos": pos,
        "yaw": yaw,
        "rot": rot,
        "epoch": epoch,
        "as_player": as_player,
        "from": from_,
        "ref": ref,
        "key": key,
    })


def moves(
    *,
    entities: Sequence[str],
    pos: Sequence[float] | bytes,
    yaw: Sequence[float] | bytes = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Moves many entities.

    entities: The entities to move. The reply lists unknown names and seated riders in `skipped`.
    pos: x, y and z for each entity: one flat list, or bytes of little-endian float32 or float64.
    yaw: A yaw in degrees for each entity, as a list or as bytes, like `pos`.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("moves", {
        "entities": entities,
        "pos": pos,
        "yaw": yaw,
        "ref": ref,
        "key": key,
    })


def teleport(
    *,
    entity: str = ABSENT,
    pos: Sequence[float] = ABSENT,
    yaw: float = ABSENT,
    rot: Sequence[float] = ABSENT,
    epoch: int = ABSENT,
    reason: Literal['teleport', 'too_fast'] = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Moves an entity instantly, crossing nothing on the way. A rider is detached.

    entity: The entity to move.
    pos: The destination. Without it, the entity only turns.
    yaw: Degrees about the up axis. With Y up, 90 turns +Z into +X.
    rot: A quaternion [x, y, z, w], in place of `yaw`.
    epoch: The last `epoch` that the player was told.
    reason: The `reason` of the `teleported` event. The server uses `too_fast` when it moves a
        speeding player back.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("teleport", {
        "entity": entity,
        "pos": pos,
        "yaw": yaw,
        "rot": rot,
        "epoch": epoch,
        "reason": reason,
        "ref": ref,
        "key": key,
    })


def sweep(
    *,
    from_: Sequence[float] = ABSENT,
    to: Sequence[float] = ABSENT,
    range: float = ABSENT,
    on_hit: Sequence[Mapping[str, Any]] = ABSENT,
    pierce: bool = ABSENT,
    layers: Sequence[str] = ABSENT,
    name: str,
    yaw: float | None = ABSENT,
    rot: Sequence[float] | None = ABSENT,
    layer: str | None = ABSENT,
    tags: Sequence[str] | None = ABSENT,
    audience: Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None = ABSENT,  # noqa: E501
    team: str | None = ABSENT,
    shape: Literal['point', 'sphere', 'box', 'cylinder', 'capsule', 'prism', 'hull', 'union'] | None = ABSENT,  # noqa: E501
    offset: Sequence[float] | None = ABSENT,
    radius: float | None = ABSENT,
    height: float | None = ABSENT,
    size: Sequence[float] | None = ABSENT,
    points: Sequence[Sequence[float]] | None = ABSENT,
    parts: Sequence[VolumeKeys] | None = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Moves a temporary shape along one line segment, as for a shot. The shape exists only during
    the sweep.

    from: Where the sweep starts. With `range`, the default is where the actor looks from.
    to: Where the sweep ends. It is required unless there is a `range`.
    range: In an action only: how many metres it goes in the action's `dir`.
    on_hit: In an action only: makes it stop at the first object too, and runs with each `hit`.
    pierce: With `on_hit`: it hits every object up to the first solid.
    layers: With `on_hit`: apart from solids, it hits only colliders on these layers.
    name: Unique in the room. It cannot start with `$`.
    yaw: Degrees about the up axis. With Y up, 90 turns +Z into +X.
    rot: A quaternion [x, y, z, w], in place of `yaw`.
    layer: The layer, which the filters `layers` and `blocked_by` select.
    tags: Labels for filters and conditions. Case matters.
    audience: Which players see it. On a child, it narrows who sees that part of the object.
    team: Its team, for the audience `team` and for `team_vars`. Players are not told it.
    shape: The kind of shape.
    offset: The shape's centre, relative to what holds it.
    radius: Metres, for a sphere, cylinder or capsule.
    height: The full height of a cylinder, capsule or prism.
    size: The full lengths of a box's sides.
    points: Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a
        hull's [x, y, z] corners.
    parts: The shapes of a union.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("sweep", {
        "from": from_,
        "to": to,
        "range": range,
        "on_hit": on_hit,
        "pierce": pierce,
        "layers": layers,
        "name": name,
        "yaw": yaw,
        "rot": rot,
        "layer": layer,
        "tags": tags,
        "audience": audience,
        "team": team,
        "shape": shape,
        "offset": offset,
        "radius": radius,
        "height": height,
        "size": size,
        "points": points,
        "parts": parts,
        "ref": ref,
        "key": key,
    })


def attach(
    *,
    entity: str = ABSENT,
    to: str,
    pos: Sequence[float] = ABSENT,
    mode: Literal['seat', 'walk', 'drive'] = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Lets an entity ride on another. The rider remains a separate object.

    entity: The rider.
    to: The carrier.
    pos: The rider's position, relative to the carrier.
    mode: What the rider's own moves do: only turn it, move it in the carrier's frame, or move the
        carrier.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("attach", {
        "entity": entity,
        "to": to,
        "pos": pos,
        "mode": mode,
        "ref": ref,
        "key": key,
    })


def detach(
    *,
    entity: str = ABSENT,
    from_: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Ends a ride, leaving the rider where it is.

    entity: The rider.
    from: Ends the ride only if this is the carrier.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("detach", {
        "entity": entity,
        "from": from_,
        "ref": ref,
        "key": key,
    })


def enable(
    *,
    entity: str = ABSENT,
    component: Literal['trigger', 'interactor', 'interactable', 'controller'] = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Switches on an entity with all its components, or one component.

    entity: The entity.
    component: Switches only this component, and not the whole entity.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("enable", {
        "entity": entity,
        "component": component,
        "ref": ref,
        "key": key,
    })


def disable(
    *,
    entity: str = ABSENT,
    component: Literal['trigger', 'interactor', 'interactable', 'controller'] = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Switches off an entity, or one component.

    entity: The entity.
    component: Switches only this component, and not the whole entity.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("disable", {
        "entity": entity,
        "component": component,
        "ref": ref,
        "key": key,
    })


def configure(
    *,
    entity: str = ABSENT,
    parent: str | None = ABSENT,
    root: bool | None = ABSENT,
    pos: Sequence[float] | None = ABSENT,
    yaw: float | None = ABSENT,
    rot: Sequence[float] | None = ABSENT,
    scale: float | Sequence[float] | None = ABSENT,
    static: bool | None = ABSENT,
    enabled: bool | None = ABSENT,
    layer: str | None = ABSENT,
    tags: Sequence[str] | None = ABSENT,
    vars: Mapping[str, Scalar] | None = ABSENT,
    audience: Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] | None = ABSENT,  # noqa: E501
    team: str | None = ABSENT,
    solid: bool | SolidKeys | None = ABSENT,
    spawn_point: bool | str | None = ABSENT,
    max_speed: bool | float | None = ABSENT,
    core: CoreKeys | None = ABSENT,
    tilt: bool | None = ABSENT,
    motion: MotionKeys | None = ABSENT,
    actions: Mapping[str, PlayerActionKeys] | None = ABSENT,
    shape: Literal['point', 'sphere', 'box', 'cylinder', 'capsule', 'prism', 'hull', 'union'] | None = ABSENT,  # noqa: E501
    offset: Sequence[float] | None = ABSENT,
    radius: float | None = ABSENT,
    height: float | None = ABSENT,
    size: Sequence[float] | None = ABSENT,
    points: Sequence[Sequence[float]] | None = ABSENT,
    parts: Sequence[VolumeKeys] | None = ABSENT,
    trigger: TriggerKeys | None = ABSENT,
    interactor: InteractorKeys | None = ABSENT,
    interactable: InteractableKeys | None = ABSENT,
    controller: ControllerKeys | None = ABSENT,
    connectors: Mapping[str, str] | None = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Changes an entity's keys. Maps are merged, and null removes a key.

    entity: The entity to change.
    parent: The entity that it is part of, and moves with.
    root: Counts as an object of its own, even below a parent.
    pos: The position in metres, relative to its parent. An entity that is spawned with neither
        `pos` nor a parent is nowhere until it moves.
    yaw: Degrees about the up axis. With Y up, 90 turns +Z into +X.
    rot: A quaternion [x, y, z, w], in place of `yaw`.
    scale: Scales its shapes and children. A radius is scaled by the largest factor of the axes that
        it spans.
    static: It cannot be moved or teleported.
    enabled: False takes it and its descendants out of play.
    layer: The layer, which the filters `layers` and `blocked_by` select.
    tags: Labels for filters and conditions. Case matters.
    vars: The entity's own state, for reactions and conditions.
    audience: Which players see it. On a child, it narrows who sees that part of the object.
    team: Its team, for the audience `team` and for `team_vars`. Players are not told it.
    solid: Its shape blocks players' own moves, and sight. Children do not inherit this key.
    spawn_point: Players may start at its position and yaw. A name is a tag that they must have.
    max_speed: The fastest, in metres a second, that a player may move it. False lifts the limit.
    core: For a player: the ball that solids stop.
    tilt: A player may turn it about any axis. Otherwise only the yaw of a `rot` is used.
    motion: Makes it move by itself.
    actions: What its player can do with `act`, by name.
    shape: The kind of shape.
    offset: The shape's centre, relative to what holds it.
    radius: Metres, for a sphere, cylinder or capsule.
    height: The full height of a cylinder, capsule or prism.
    size: The full lengths of a box's sides.
    points: Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a
        hull's [x, y, z] corners.
    parts: The shapes of a union.
    trigger: Makes it report what enters and leaves.
    interactor: Lets it focus and press things.
    interactable: Lets it be focused and pressed.
    controller: Lets it be activated and deactivated.
    connectors: Entities under keys of your choice, for a trigger's `activates` and `deactivates`.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("configure", {
        "entity": entity,
        "parent": parent,
        "root": root,
        "pos": pos,
        "yaw": yaw,
        "rot": rot,
        "scale": scale,
        "static": static,
        "enabled": enabled,
        "layer": layer,
        "tags": tags,
        "vars": vars,
        "audience": audience,
        "team": team,
        "solid": solid,
        "spawn_point": spawn_point,
        "max_speed": max_speed,
        "core": core,
        "tilt": tilt,
        "motion": motion,
        "actions": actions,
        "shape": shape,
        "offset": offset,
        "radius": radius,
        "height": height,
        "size": size,
        "points": points,
        "parts": parts,
        "trigger": trigger,
        "interactor": interactor,
        "interactable": interactable,
        "controller": controller,
        "connectors": connectors,
        "ref": ref,
        "key": key,
    })


def reset(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Empties a trigger without exits. What was inside must leave before it can enter again.

    entity: The trigger.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("reset", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def refresh(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Releases a trigger's disabled and despawned colliders now.

    entity: The trigger.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("refresh", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def stay(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Sends one round of stay events now.

    entity: The trigger.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("stay", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def activate(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Activates a controller, without a trigger.

    entity: The controller.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("activate", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def deactivate(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Deactivates a controller, without a trigger.

    entity: The controller.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("deactivate", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def interact(
    *,
    entity: str = ABSENT,
    target: str = ABSENT,
    force: bool = ABSENT,
    pos: Sequence[float] = ABSENT,
    yaw: float = ABSENT,
    epoch: int = ABSENT,
    seen_tick: float = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Presses an interactable.

    entity: The interactor.
    target: The interactable.
    force: Press even if the target is not a candidate.
    pos: A move to make just before the press.
    yaw: The yaw of that move.
    epoch: The last `epoch` that the player was told.
    seen_tick: The tick that the player was drawing, which may have a fraction.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("interact", {
        "entity": entity,
        "target": target,
        "force": force,
        "pos": pos,
        "yaw": yaw,
        "epoch": epoch,
        "seen_tick": seen_tick,
        "ref": ref,
        "key": key,
    })


def release(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Stops holding a press.

    entity: The interactor.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("release", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def focus(
    *,
    entity: str = ABSENT,
    target: str,
    force: bool = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Chooses what is focused.

    entity: The interactor.
    target: The candidate to focus.
    force: Focus the target even if it is not a candidate.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("focus", {
        "entity": entity,
        "target": target,
        "force": force,
        "ref": ref,
        "key": key,
    })


def unfocus(
    *,
    entity: str = ABSENT,
    target: str,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Takes the focus off an interactable, without moving it to another.

    entity: The interactor.
    target: The interactable.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("unfocus", {
        "entity": entity,
        "target": target,
        "ref": ref,
        "key": key,
    })


def focus_next(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Focuses the best candidate, if nothing is focused.

    entity: The interactor.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("focus_next", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def drop(
    *,
    entity: str = ABSENT,
    target: str,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Excludes a candidate until it has left the area and come back. The focus moves to the next
    candidate.

    entity: The interactor.
    target: The interactable.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("drop", {
        "entity": entity,
        "target": target,
        "ref": ref,
        "key": key,
    })


def restart(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Makes an interactor drop all candidates, or makes an interactable usable again.

    entity: An interactor or an interactable.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("restart", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def act(
    *,
    entity: str = ABSENT,
    name: str,
    dir: Sequence[float] = ABSENT,
    pos: Sequence[float] = ABSENT,
    yaw: float = ABSENT,
    epoch: int = ABSENT,
    seen_tick: float = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Performs one of an entity's `actions`.

    entity: The entity that has the action.
    name: A key of the entity's `actions`.
    dir: The direction to act in, in world space. Its length does not matter.
    pos: A move to make just before the press.
    yaw: The yaw of that move.
    epoch: The last `epoch` that the player was told.
    seen_tick: The tick that the player was drawing, which may have a fraction.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("act", {
        "entity": entity,
        "name": name,
        "dir": dir,
        "pos": pos,
        "yaw": yaw,
        "epoch": epoch,
        "seen_tick": seen_tick,
        "ref": ref,
        "key": key,
    })


def set(
    *,
    entity: str = ABSENT,
    var: str,
    value: Scalar | None,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Sets a var.

    entity: The entity that has the var, or `$world` for a var of the room.
    var: The var's name.
    value: The new value. Null unsets the var.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("set", {
        "entity": entity,
        "var": var,
        "value": value,
        "ref": ref,
        "key": key,
    })


def add(
    *,
    entity: str = ABSENT,
    var: str,
    value: float,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Adds to a var. An unset one counts as 0.

    entity: The entity that has the var, or `$world` for a var of the room.
    var: The var's name.
    value: How much to add; it may be negative.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("add", {
        "entity": entity,
        "var": var,
        "value": value,
        "ref": ref,
        "key": key,
    })


def tag(
    *,
    entity: str = ABSENT,
    tag: str,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Gives an entity a tag.

    entity: The entity.
    tag: The tag to give.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("tag", {
        "entity": entity,
        "tag": tag,
        "ref": ref,
        "key": key,
    })


def untag(
    *,
    entity: str = ABSENT,
    tag: str,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Removes a tag from an entity.

    entity: The entity.
    tag: The tag to take away.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("untag", {
        "entity": entity,
        "tag": tag,
        "ref": ref,
        "key": key,
    })


def script(
    *,
    lua: str,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Runs Lua.

    lua: The script.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("script", {
        "lua": lua,
        "ref": ref,
        "key": key,
    })


def emit(
    *,
    name: str,
    data: Any = ABSENT,
    entity: str = ABSENT,
    audience: Sequence[Literal['all', 'near', 'team', 'inside', 'actor', 'backend']] = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Sends a custom event.

    name: The game's own name for the event.
    data: Any data, which the event carries unchanged.
    entity: The entity that the event is about.
    audience: Which players hear it, in place of the room's `audience`.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("emit", {
        "name": name,
        "data": data,
        "entity": entity,
        "audience": audience,
        "ref": ref,
        "key": key,
    })


def evaluate(
    *,
    graph: str,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Evaluates a graph now.

    graph: The graph's name.
    entity: The object, if the graph has `per`.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("evaluate", {
        "graph": graph,
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def reset_gate(
    *,
    graph: str,
    entity: str = ABSENT,
    gate: str,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Resets a gate.

    graph: The graph's name.
    entity: The object, if the graph has `per`.
    gate: The gate's name.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("reset_gate", {
        "graph": graph,
        "entity": entity,
        "gate": gate,
        "ref": ref,
        "key": key,
    })


def forget(
    *,
    entity: str = ABSENT,
    graph: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Deletes the state that the room keeps for an absent player, entity or graph.

    entity: A player, or an entity that the world file no longer has. `$world` forgets everything
        that the room keeps from earlier versions of the file.
    graph: A graph that the world file no longer has.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("forget", {
        "entity": entity,
        "graph": graph,
        "ref": ref,
        "key": key,
    })


def kick(
    *,
    entity: str = ABSENT,
    account: str = ABSENT,
    reason: str = ABSENT,
    ban: float = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Ends a player's or an observer's session for good, and may ban its account.

    entity: A player or an observer, by its entity's name or else its account's.
    account: An account, which is never taken for the name of another account's entity.
    reason: Up to 256 bytes for the kicked client and the backends.
    ban: Keeps the account out for this many seconds of real time, in place of any earlier ban,
        which a reaction can only lengthen. The account need not have joined yet.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("kick", {
        "entity": entity,
        "account": account,
        "reason": reason,
        "ban": ban,
        "ref": ref,
        "key": key,
    })


def unban(
    *,
    entity: str,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Lifts an account's ban.

    entity: The banned account, or else the name that its entity had.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("unban", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def query(
    *,
    entity: str = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Asks for an entity's keys and contacts, as they are at the end of the tick.

    entity: The entity.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("query", {
        "entity": entity,
        "ref": ref,
        "key": key,
    })


def why(
    *,
    entity: str = ABSENT,
    object: str = ABSENT,
    about: Literal['trigger', 'focus', 'solid'] = ABSENT,
    pos: Sequence[float] = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Asks why an object is, or is not, in a trigger, in focus or blocked, and what a press would
    do.

    entity: A trigger, an interactor, an interactable or a solid. With `pos`, a player.
    object: The object to ask about.
    about: What `cause` is about, if the two entities allow several questions.
    pos: Asks instead what would block the player's own move to this position.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("why", {
        "entity": entity,
        "object": object,
        "about": about,
        "pos": pos,
        "ref": ref,
        "key": key,
    })


def survey(
    *,
    entities: Sequence[str] = ABSENT,
    cursor: int = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Asks for a page of the room's entities and gates, for drawing a map, as the inspector does.

    entities: Lists only these entities. Unknown names are skipped.
    cursor: The `cursor` from the previous page's result.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("survey", {
        "entities": entities,
        "cursor": cursor,
        "ref": ref,
        "key": key,
    })


def bans(
    *,
    cursor: int = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Asks for a page of the room's bans, oldest first.

    cursor: The `cursor` from the previous page's result.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("bans", {
        "cursor": cursor,
        "ref": ref,
        "key": key,
    })


def subscribe(
    *,
    events: Sequence[Kind] = ABSENT,
    entities: Sequence[str] = ABSENT,
    positions: float = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Changes what this connection is sent.

    events: The kinds of event to send.
    entities: Send only events about these entities. An empty list removes the filter.
    positions: How many times a second to send `moved` events. 0 stops them.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("subscribe", {
        "events": events,
        "entities": entities,
        "positions": positions,
        "ref": ref,
        "key": key,
    })


def ping(
    *,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Asks for a `pong`.

    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("ping", {
        "ref": ref,
        "key": key,
    })


def history(
    *,
    entities: Sequence[str] = ABSENT,
    events: Sequence[Kind] = ABSENT,
    contains: Sequence[str] = ABSENT,
    before: int = ABSENT,
    after: int = ABSENT,
    limit: int = ABSENT,
    ref: Scalar = ABSENT,
    key: Scalar = ABSENT,
) -> Command:
    """Searches the room's past events, from the newest backwards. Only a server accepts it.

    entities: Only events about one of these entities.
    events: Only these kinds of event.
    contains: Only events that have each of these within one of their texts. The case of A to Z is
        ignored.
    before: Only events with a lower `seq`. Give the previous result's `cursor`.
    after: Only events with a higher `seq`.
    limit: The most events to return.
    ref: Asks for a reply, which will carry the same `ref`.
    key: An idempotency key. A command that repeats a recent key changes nothing, and gets the first
        reply again.
    """
    return compose("history", {
        "entities": entities,
        "events": events,
        "contains": contains,
        "before": before,
        "after": after,
        "limit": limit,
        "ref": ref,
        "key": key,
    })
