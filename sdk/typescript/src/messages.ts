// Made from the tables in proto/schema by: cmake --build build --target docs

export type Scalar = string | number | boolean;
export type Vec3 = readonly [x: number, y: number, z: number];
export type Quat = readonly [x: number, y: number, z: number, w: number];
export type EventKind = ServerEvent["ev"];

export interface Stamped {
  tick: number;
  /** Absent from replies, and from events that the client generated itself. */
  seq?: number;
  /** Seconds since 1970. Only backends get it, with a `seq`. */
  unix_time?: number;
}

export type ServerEvent =
  EnterEvent | StayEvent | ExitEvent | ColliderEnterEvent | ColliderStayEvent | ColliderExitEvent |
  EmptyEvent | ActivateEvent | DeactivateEvent | FocusEvent | UnfocusEvent | HoldEvent |
  HoldEndEvent | InteractEvent | DeniedEvent | SpawnedEvent | ConfiguredEvent | DespawnedEvent |
  EnabledEvent | DisabledEvent | RestartedEvent | TaggedEvent | UntaggedEvent | TeleportedEvent |
  ChangedEvent | GateEvent | RunEvent | EmitEvent | OkEvent | ResultEvent | ErrorEvent |
  WelcomeEvent | SnapshotEvent | PongEvent | MovedEvent | RedirectEvent | LeftEvent | EvictedEvent |
  AppearedEvent | DisappearedEvent | UsedEvent | AttachedEvent | DetachedEvent | ArrivedEvent |
  ActEvent | HitEvent | DenialsOmittedEvent | KickedEvent | UnbannedEvent;

export type Command =
  SpawnCommand | DespawnCommand | MoveCommand | MovesCommand | TeleportCommand | SweepCommand |
  AttachCommand | DetachCommand | EnableCommand | DisableCommand | ConfigureCommand | ResetCommand |
  RefreshCommand | StayCommand | ActivateCommand | DeactivateCommand | InteractCommand |
  ReleaseCommand | FocusCommand | UnfocusCommand | FocusNextCommand | DropCommand | RestartCommand |
  ActCommand | SetCommand | AddCommand | TagCommand | UntagCommand | ScriptCommand | EmitCommand |
  EvaluateCommand | ResetGateCommand | ForgetCommand | KickCommand | UnbanCommand | QueryCommand |
  WhyCommand | SurveyCommand | BansCommand | SubscribeCommand | PingCommand | HistoryCommand;

export const EVENT_KINDS: readonly string[] = [
  "enter", "stay", "exit", "collider_enter", "collider_stay", "collider_exit", "empty", "activate",
  "deactivate", "focus", "unfocus", "hold", "hold_end", "interact", "denied", "spawned",
  "configured", "despawned", "enabled", "disabled", "restarted", "tagged", "untagged", "teleported",
  "changed", "gate", "run", "emit", "ok", "result", "error", "welcome", "snapshot", "pong", "moved",
  "redirect", "left", "evicted", "appeared", "disappeared", "used", "attached", "detached",
  "arrived", "act", "hit", "denials_omitted", "kicked", "unbanned",
];

export const CODES_BY_NUMBER: readonly string[] = [
  "ok", "unknown", "memory", "malformed", "unknown_op", "unknown_entity", "duplicate_name",
  "bad_value", "static", "forbidden", "limit", "unsupported", "script", "reaction_loop",
  "stale_epoch", "version", "full", "timeout", "slow", "shutdown", "resume_expired", "replaced",
  "unauthorized", "network", "storage", "not_found", "redirect", "deleted", "blocked", "kicked",
  "banned",
];

/** An object's first collider has come into a trigger. */
export interface EnterEvent extends Stamped {
  ev: "enter";
  /** The trigger's entity. */
  trigger: string;
  /** The trigger's `id`. */
  id: number;
  /** The object that is in, or was in, the trigger. */
  object: string;
  /** When in the tick, from 0 to 1. */
  at: number;
  /** The object's position at that moment, in world space. */
  pos: Vec3;
  /** The object's velocity at that moment, in metres a second. */
  velocity: Vec3;
}

/** An object is still inside. */
export interface StayEvent extends Stamped {
  ev: "stay";
  /** The trigger's entity. */
  trigger: string;
  /** The trigger's `id`. */
  id: number;
  /** The object that is in, or was in, the trigger. */
  object: string;
}

/** An object's last collider has gone out of a trigger. */
export interface ExitEvent extends Stamped {
  ev: "exit";
  /** The trigger's entity. */
  trigger: string;
  /** The trigger's `id`. */
  id: number;
  /** The object that is in, or was in, the trigger. */
  object: string;
  /** `left`, `teleported`, `disabled`, `despawned`, `disconnected`, `filtered`, `trigger_disabled`,
   * `trigger_despawned`, `restart` or `unseen`. */
  reason?: string;
  /** When in the tick, from 0 to 1. */
  at: number;
  /** The object's position at that moment, in world space. */
  pos: Vec3;
  /** The object's velocity at that moment, in metres a second. */
  velocity: Vec3;
}

/** A collider has come into a trigger. */
export interface ColliderEnterEvent extends Stamped {
  ev: "collider_enter";
  /** The trigger's entity. */
  trigger: string;
  /** The trigger's `id`. */
  id: number;
  /** The object that is in, or was in, the trigger. */
  object: string;
  /** Which of the object's colliders. */
  collider: string;
  /** When in the tick, from 0 to 1. */
  at: number;
  /** The object's position at that moment, in world space. */
  pos: Vec3;
  /** The object's velocity at that moment, in metres a second. */
  velocity: Vec3;
}

/** A collider is still inside. */
export interface ColliderStayEvent extends Stamped {
  ev: "collider_stay";
  /** The trigger's entity. */
  trigger: string;
  /** The trigger's `id`. */
  id: number;
  /** The object that is in, or was in, the trigger. */
  object: string;
  /** Which of the object's colliders. */
  collider: string;
}

/** A collider has gone out of a trigger. */
export interface ColliderExitEvent extends Stamped {
  ev: "collider_exit";
  /** The trigger's entity. */
  trigger: string;
  /** The trigger's `id`. */
  id: number;
  /** The object that is in, or was in, the trigger. */
  object: string;
  /** Which of the object's colliders. */
  collider: string;
  /** `left`, `teleported`, `disabled`, `despawned`, `disconnected`, `filtered`, `trigger_disabled`,
   * `trigger_despawned`, `restart` or `unseen`. */
  reason?: string;
  /** When in the tick, from 0 to 1. */
  at: number;
  /** The object's position at that moment, in world space. */
  pos: Vec3;
  /** The object's velocity at that moment, in metres a second. */
  velocity: Vec3;
}

/** Nothing is left in a trigger. */
export interface EmptyEvent extends Stamped {
  ev: "empty";
  /** The trigger's entity. */
  trigger: string;
  /** The trigger's `id`. */
  id: number;
}

/** A controller was activated. */
export interface ActivateEvent extends Stamped {
  ev: "activate";
  /** The controller's entity. */
  controller: string;
  /** The trigger, unless a command caused the event or it is unseen. */
  trigger?: string;
  /** What touched the trigger. */
  object?: string;
}

/** A controller was deactivated. */
export interface DeactivateEvent extends Stamped {
  ev: "deactivate";
  /** The controller's entity. */
  controller: string;
  /** The trigger, unless a command caused the event or it is unseen. */
  trigger?: string;
}

/** An interactable has gained an interactor's focus. */
export interface FocusEvent extends Stamped {
  ev: "focus";
  /** The interactor's entity. */
  interactor: string;
  /** The interactor's `id`. */
  interactor_id: number;
  /** The actor: the interactor's object. */
  object: string;
  /** The interactable; null after `restart`, with `no_focus` and for an `act`. */
  target: string | null;
  /** The interactable's `index`. */
  index: number;
  /** Its `prompt`. */
  prompt?: string;
  /** Its `hold`. */
  hold?: number;
}

/** An interactable has lost an interactor's focus. */
export interface UnfocusEvent extends Stamped {
  ev: "unfocus";
  /** The interactor's entity. */
  interactor: string;
  /** The interactor's `id`. */
  interactor_id: number;
  /** The actor: the interactor's object. */
  object: string;
  /** The interactable; null after `restart`, with `no_focus` and for an `act`. */
  target: string | null;
  /** The interactable's `index`. */
  index: number;
  /** `left`, `replaced`, `used`, `disabled`, `despawned`, `disconnected`, `manual`, `restart` or
   * `unseen`. */
  reason?: string;
}

/** A press has begun that must be held. */
export interface HoldEvent extends Stamped {
  ev: "hold";
  /** The interactor's entity. */
  interactor: string;
  /** The interactor's `id`. */
  interactor_id: number;
  /** The actor: the interactor's object. */
  object: string;
  /** The interactable; null after `restart`, with `no_focus` and for an `act`. */
  target: string | null;
  /** The interactable's `index`. */
  index: number;
  /** How many seconds the press must be held. */
  seconds: number;
}

/** A hold ended before it was complete. */
export interface HoldEndEvent extends Stamped {
  ev: "hold_end";
  /** The interactor's entity. */
  interactor: string;
  /** The interactor's `id`. */
  interactor_id: number;
  /** The actor: the interactor's object. */
  object: string;
  /** The interactable; null after `restart`, with `no_focus` and for an `act`. */
  target: string | null;
  /** The interactable's `index`. */
  index: number;
}

/** A press has taken effect. */
export interface InteractEvent extends Stamped {
  ev: "interact";
  /** The interactor's entity. */
  interactor: string;
  /** The interactor's `id`. */
  interactor_id: number;
  /** The actor: the interactor's object. */
  object: string;
  /** The interactable; null after `restart`, with `no_focus` and for an `act`. */
  target: string | null;
  /** The interactable's `index`. */
  index: number;
  /** True if the target is now used up for everyone. */
  used?: boolean;
}

/** A reply: the press or the `act` was refused. Backends also get a copy with a `seq`. */
export interface DeniedEvent extends Stamped {
  ev: "denied";
  /** The interactor's entity. */
  interactor: string;
  /** The interactor's `id`. */
  interactor_id: number;
  /** The actor: the interactor's object. */
  object: string;
  /** The interactable; null after `restart`, with `no_focus` and for an `act`. */
  target: string | null;
  /** The interactable's `index`. */
  index: number;
  /** For an `act`: the action's name. */
  action?: string;
  /** The first that applies of `no_focus`, `disabled`, `used`, `out_of_range`, `blocked`,
   * `wrong_interactor`, `busy`, `cooldown` and `condition`; or `cancelled`. */
  reason?: string;
  /** For backends: the `when` or `focus_when` that failed. */
  condition?: string;
  /** For backends: how much of the cooldown is left. */
  seconds?: number;
  /** For backends: what is in the way, or the object that holds the target. */
  by?: string;
  /** The command's `ref`. */
  ref?: unknown;
}

/** An entity was spawned. Its descendants get no event of their own. */
export interface SpawnedEvent extends Stamped {
  ev: "spawned";
  /** The entity. */
  entity: string;
  /** The prefab that it was made from. */
  prefab?: string;
  /** Its parent. */
  parent?: string;
  /** Its position, unless it is nowhere. */
  pos?: Vec3;
  /** Its rotation. */
  rot?: Quat;
  /** Which way it faces, in degrees. */
  yaw?: number;
  /** Its tags. */
  tags?: ReadonlyArray<string>;
  /** The entity that it rides on, if that is seen. */
  carrier?: string;
  /** While it rides: `seat`, `walk` or `drive`. */
  mode?: string;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** While it drives: the position that its moves start from. */
  carrier_pos?: Vec3;
  /** The yaw that goes with `carrier_pos`. */
  carrier_yaw?: number;
  /** How it moves by itself from now on. */
  motion?: Trajectory;
  /** True if it is a solid, with or without conditions. */
  solid?: boolean;
  /** Its shape. The event also has the shape's other keys, such as `radius`. */
  shape?: string;
  /** For players: all of its vars that they may see. */
  vars?: Record<string, Scalar>;
  /** For players: what is switched off, as in `snapshot`. */
  disabled?: ReadonlyArray<Outage>;
  /** For players: the descendants that are seen with it. */
  children?: ReadonlyArray<Appearance>;
  /** For players: its descendants' vars, by entity. */
  child_vars?: Record<string, Record<string, Scalar>>;
  /** For players: its interactables that are used up. */
  used?: ReadonlyArray<string>;
}

/** An entity's keys were changed, or its motion was interrupted. */
export interface ConfiguredEvent extends Stamped {
  ev: "configured";
  /** The entity. */
  entity: string;
  /** The prefab that it was made from. */
  prefab?: string;
  /** Its parent. */
  parent?: string;
  /** Its position, unless it is nowhere. */
  pos?: Vec3;
  /** Its rotation. */
  rot?: Quat;
  /** Which way it faces, in degrees. */
  yaw?: number;
  /** Its tags. */
  tags?: ReadonlyArray<string>;
  /** The entity that it rides on, if that is seen. */
  carrier?: string;
  /** While it rides: `seat`, `walk` or `drive`. */
  mode?: string;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** While it drives: the position that its moves start from. */
  carrier_pos?: Vec3;
  /** The yaw that goes with `carrier_pos`. */
  carrier_yaw?: number;
  /** How it moves by itself from now on. */
  motion?: Trajectory;
  /** True if it is a solid, with or without conditions. */
  solid?: boolean;
  /** Its shape. The event also has the shape's other keys, such as `radius`. */
  shape?: string;
  /** For players: all of its vars that they may see. */
  vars?: Record<string, Scalar>;
  /** For players: what is switched off, as in `snapshot`. */
  disabled?: ReadonlyArray<Outage>;
}

/** An entity was removed. Its exits come first. */
export interface DespawnedEvent extends Stamped {
  ev: "despawned";
  /** The entity. */
  entity: string;
  /** For players: the descendants that go with it. */
  children?: ReadonlyArray<string>;
}

/** An entity or component was switched on. */
export interface EnabledEvent extends Stamped {
  ev: "enabled";
  /** The entity. */
  entity: string;
  /** The component, if just one is meant. */
  component?: string;
  /** Without `component`: any components that stay off. */
  disabled?: ReadonlyArray<Outage>;
}

/** An entity or component was switched off. Its exits follow. */
export interface DisabledEvent extends Stamped {
  ev: "disabled";
  /** The entity. */
  entity: string;
  /** The component, if just one is meant. */
  component?: string;
}

/** An interactable can be used again. */
export interface RestartedEvent extends Stamped {
  ev: "restarted";
  /** The entity. */
  entity: string;
  /** The component, if just one is meant. */
  component?: string;
}

/** An entity has gained a tag. */
export interface TaggedEvent extends Stamped {
  ev: "tagged";
  /** The entity. */
  entity: string;
  /** The tag. */
  tag: string;
}

/** An entity has lost a tag. */
export interface UntaggedEvent extends Stamped {
  ev: "untagged";
  /** The entity. */
  entity: string;
  /** The tag. */
  tag: string;
}

/** An entity was teleported. */
export interface TeleportedEvent extends Stamped {
  ev: "teleported";
  /** The entity. */
  entity: string;
  /** Where it is, in world space. */
  pos: Vec3;
  /** Which way it faces, in degrees. */
  yaw: number;
  /** Its rotation, unless that is only its `yaw`. */
  rot?: Quat;
  /** The `epoch` that its player's moves must carry from now on. */
  epoch: number;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** While it drives: the position that its moves start from. */
  carrier_pos?: Vec3;
  /** The yaw that goes with `carrier_pos`. */
  carrier_yaw?: number;
  /** `teleport`, or else `too_fast` or `blocked` if a player was put back. */
  reason?: string;
  /** With `blocked`: the solid that was in the way, if seen, or `$bounds`. */
  by?: string;
}

/** A var has a new value. */
export interface ChangedEvent extends Stamped {
  ev: "changed";
  /** The entity that has the var, or `$world`. */
  entity: string;
  /** The var. */
  var: string;
  /** Its value; null if it was unset. */
  value: unknown;
}

/** A gate was triggered or reset. */
export interface GateEvent extends Stamped {
  ev: "gate";
  /** The graph. */
  graph: string;
  /** The object, if the graph has `per`. */
  entity?: string;
  /** The gate. */
  gate: string;
  /** Its new state. */
  triggered: boolean;
}

/** A root is about to run. */
export interface RunEvent extends Stamped {
  ev: "run";
  /** The graph. */
  graph: string;
  /** The object, if the graph has `per`. */
  entity?: string;
  /** The root. */
  root: string;
}

/** A custom event, from the `emit` command. */
export interface EmitEvent extends Stamped {
  ev: "emit";
  /** The game's own name for the event. */
  name: string;
  /** The command's `data`. */
  data?: unknown;
  /** The entity that the event is about. */
  entity?: string;
}

/** A reply: the command was carried out. */
export interface OkEvent extends Stamped {
  ev: "ok";
  /** For `moves`: the names that no entity has, and seated riders. */
  skipped?: ReadonlyArray<string>;
  /** The command's `ref`. */
  ref?: unknown;
}

/** A reply to `query`, `why`, `survey`, `bans` or `history`. The reply to `query` also has the
 * entity's keys. */
export interface ResultEvent extends Stamped {
  ev: "result";
  /** The entity that was asked about. */
  entity?: string;
  /** The objects in its trigger. */
  inside?: ReadonlyArray<string>;
  /** The colliders in its trigger. */
  colliders?: ReadonlyArray<string>;
  /** What its interactor has in focus. */
  focused?: ReadonlyArray<string>;
  /** What its interactor could focus. */
  candidates?: ReadonlyArray<string>;
  /** The triggers that it is in. */
  within?: ReadonlyArray<string>;
  /** The answer to `why`. */
  cause?: string;
  /** For `why`: the entity that is in the way, or has the focus. */
  by?: string;
  /** For `why`: the entity that is disabled, nowhere or shapeless. */
  which?: string;
  /** For `why`: the distance between the two. */
  metres?: number;
  /** For `why`: how many metres lower they would touch. */
  too_high?: number;
  /** For `why`: how many metres higher they would touch. */
  too_low?: number;
  /** For `why`: the condition that failed. */
  condition?: string;
  /** For `why`: how much of the `dwell` is left. */
  seconds?: number;
  /** For `why`: the first error that a condition has raised. */
  error?: string;
  /** For `why`: what the filters say now, if that has changed. */
  now?: Filtering;
  /** For `why`: what a press would do. */
  press?: Verdict;
  /** A page of a `survey`. */
  entities?: ReadonlyArray<unknown>;
  /** A page of the room's `bans`. */
  bans?: ReadonlyArray<Ban>;
  /** A page of `history`, oldest first. */
  events?: ReadonlyArray<unknown>;
  /** For `history`: the `seq` back to which it has searched. */
  from_seq?: number;
  /** The `unix_time` of the oldest event that it has read. */
  from_time?: number;
  /** The `cursor` for the next page. It is absent on the last page. */
  cursor?: number;
  /** The command's `ref`. */
  ref?: unknown;
}

/** A reply: the command changed nothing. Also sent when a reaction fails. */
export interface ErrorEvent extends Stamped {
  ev: "error";
  /** One of the error codes. */
  code: string;
  /** The cause, for a person to read. */
  message: string;
  /** The entity that it concerns. */
  entity?: string;
  /** With `kicked` and `banned`: the `reason` of the `kick`, if it had one. */
  reason?: string;
  /** With `kicked` and `banned`: the seconds that are left of any ban. */
  ban?: number;
  /** The command's `ref`. */
  ref?: unknown;
}

/** The answer to `hello`. */
export interface WelcomeEvent extends Stamped {
  ev: "welcome";
  /** The player's entity. Its name is the account's, unless that is taken. */
  entity?: string;
  /** The `epoch` that the player's moves must carry. */
  epoch: number;
  /** The room's name. */
  room: string;
  /** Changes whenever the room's `seq` starts again. */
  incarnation: string;
  /** Ticks in a second. */
  tick_rate: number;
  /** The world's up axis: `y` or `z`. */
  up: string;
  /** The resume key for the player's next `hello`. */
  resume?: string;
  /** True if a player has got its entity back, or if a backend has missed no event. */
  resumed?: boolean;
  /** Where the player starts or resumes, unless it is nowhere. */
  pos?: Vec3;
  /** The yaw that goes with `pos`. */
  yaw?: number;
  /** The entity that it rides on, if that is seen. */
  carrier?: string;
  /** While it rides: `seat`, `walk` or `drive`. */
  mode?: string;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** While it drives: the position that its moves start from. */
  carrier_pos?: Vec3;
  /** The yaw that goes with `carrier_pos`. */
  carrier_yaw?: number;
  /** The command's `ref`. */
  ref?: unknown;
}

/** The room's state as of `seq`, limited to what this client sees. */
export interface SnapshotEvent extends Stamped {
  ev: "snapshot";
  /** Maps of `trigger` and `object`. */
  inside: ReadonlyArray<Visit>;
  /** The trigger's `id` for each item of `inside`. It is absent if all are -1. */
  inside_ids?: ReadonlyArray<number>;
  /** Maps of `interactor`, `object`, `target`, `index`, and any `prompt` and `hold`. */
  focused: ReadonlyArray<Attention>;
  /** Maps of `entity` and any `component`. */
  disabled: ReadonlyArray<Outage>;
  /** Interactables that are used up. */
  used: ReadonlyArray<string>;
  /** Vars, under their entity's name or `$world`. */
  vars: Record<string, Record<string, Scalar>>;
  /** Each described as in `spawned`: the spawned and configured entities, and for a player every
   * other object in view that the file alone does not tell it of. */
  entities: ReadonlyArray<Appearance>;
  /** The world file's entities that have been despawned. A player is told only of those that the
   * file shows to all. */
  despawned: ReadonlyArray<string>;
  /** Entities that the file shows to all, but that this player no longer sees. */
  disappeared?: ReadonlyArray<string>;
}

/** A reply to `ping`. */
export interface PongEvent extends Stamped {
  ev: "pong";
  /** The command's `ref`. */
  ref?: unknown;
}

/** An object's position, for clients that `subscribe` to positions. It has no `seq`. */
export interface MovedEvent extends Stamped {
  ev: "moved";
  /** The entity. */
  entity: string;
  /** Where it is, in world space. */
  pos: Vec3;
  /** Which way it faces, in degrees. */
  yaw: number;
  /** Its rotation, unless that is only its `yaw`. */
  rot?: Quat;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** Its `epoch`. */
  epoch?: number;
}

/** Another node has the room: send `hello` there. The connection ends. */
export interface RedirectEvent extends Stamped {
  ev: "redirect";
  /** That node's `HOST:PORT` for ENet. An IPv6 address is in brackets. */
  address: string;
  /** Its `http://HOST:PORT` or `https://HOST:PORT`, if it has one. */
  http?: string;
  /** That node's name. */
  node: string;
  /** A handover token, which admits the player to that node once. */
  token?: string;
  /** The command's `ref`. */
  ref?: unknown;
}

/** For backends: a player has left. It comes between its exits and its `despawned`. */
export interface LeftEvent extends Stamped {
  ev: "left";
  /** The player's entity. */
  entity: string;
  /** Its token's `sub`, or else its `hello`'s `name`. A guest has none. */
  account?: string;
  /** Its vars. */
  vars: Record<string, Scalar>;
  /** Its tags. */
  tags: ReadonlyArray<string>;
  /** Where it was, unless it was nowhere. */
  pos?: Vec3;
  /** The yaw that goes with `pos`. */
  yaw?: number;
  /** `disconnected`, `restart`, or `despawned` if its parent was despawned. */
  reason?: string;
}

/** For backends: the room has forgotten the player that was absent for longest, to stay within
 * `--max-remembered`. */
export interface EvictedEvent extends Stamped {
  ev: "evicted";
  /** The player's entity. */
  entity: string;
  /** Its token's `sub`, or else its `hello`'s `name`. A guest has none. */
  account?: string;
  /** Its vars. */
  vars: Record<string, Scalar>;
  /** Its tags. */
  tags: ReadonlyArray<string>;
  /** Where it was, unless it was nowhere. */
  pos?: Vec3;
  /** The yaw that goes with `pos`. */
  yaw?: number;
}

/** For players: an object has come into view. It has no `seq`. */
export interface AppearedEvent extends Stamped {
  ev: "appeared";
  /** The entity. */
  entity: string;
  /** The prefab that it was made from. */
  prefab?: string;
  /** Its parent. */
  parent?: string;
  /** Its position, unless it is nowhere. */
  pos?: Vec3;
  /** Its rotation. */
  rot?: Quat;
  /** Which way it faces, in degrees. */
  yaw?: number;
  /** Its tags. */
  tags?: ReadonlyArray<string>;
  /** The entity that it rides on, if that is seen. */
  carrier?: string;
  /** While it rides: `seat`, `walk` or `drive`. */
  mode?: string;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** While it drives: the position that its moves start from. */
  carrier_pos?: Vec3;
  /** The yaw that goes with `carrier_pos`. */
  carrier_yaw?: number;
  /** How it moves by itself from now on. */
  motion?: Trajectory;
  /** True if it is a solid, with or without conditions. */
  solid?: boolean;
  /** Its shape. The event also has the shape's other keys, such as `radius`. */
  shape?: string;
  /** For players: all of its vars that they may see. */
  vars?: Record<string, Scalar>;
  /** For players: what is switched off, as in `snapshot`. */
  disabled?: ReadonlyArray<Outage>;
  /** For players: the descendants that are seen with it. */
  children?: ReadonlyArray<Appearance>;
  /** For players: its descendants' vars, by entity. */
  child_vars?: Record<string, Record<string, Scalar>>;
  /** For players: its interactables that are used up. */
  used?: ReadonlyArray<string>;
  /** The triggers that it is in, as in `snapshot`. */
  inside: ReadonlyArray<Visit>;
  /** As in `snapshot`. */
  inside_ids?: ReadonlyArray<number>;
  /** What it has in focus, as in `snapshot`. */
  focused: ReadonlyArray<Attention>;
}

/** For players: an object has gone out of view. This ends every `enter` and `focus` that has it as
 * `object`. It has no `seq`. */
export interface DisappearedEvent extends Stamped {
  ev: "disappeared";
  /** The entity. */
  entity: string;
  /** For players: the descendants that go with it. */
  children?: ReadonlyArray<string>;
}

/** For players: an interactable was used up. It replaces an `interact` that the player may not
 * hear, and has its `seq`. */
export interface UsedEvent extends Stamped {
  ev: "used";
  /** The interactable. */
  target: string;
}

/** An entity has begun to ride on another. */
export interface AttachedEvent extends Stamped {
  ev: "attached";
  /** The entity. */
  entity: string;
  /** Where it is, in world space. */
  pos: Vec3;
  /** Which way it faces, in degrees. */
  yaw: number;
  /** Its rotation, unless that is only its `yaw`. */
  rot?: Quat;
  /** The carrier, if it is seen. */
  carrier?: string;
  /** `seat`, `walk` or `drive`. */
  mode: string;
  /** The `epoch` that its player's moves must carry from now on. */
  epoch: number;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** While it drives: the position that its moves start from. */
  carrier_pos?: Vec3;
  /** The yaw that goes with `carrier_pos`. */
  carrier_yaw?: number;
}

/** An entity has stopped riding. */
export interface DetachedEvent extends Stamped {
  ev: "detached";
  /** The entity. */
  entity: string;
  /** Where it is, in world space. */
  pos: Vec3;
  /** Which way it faces, in degrees. */
  yaw: number;
  /** Its rotation, unless that is only its `yaw`. */
  rot?: Quat;
  /** The carrier, if it is seen. */
  carrier?: string;
  /** The `epoch` that its player's moves must carry from now on. */
  epoch: number;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
}

/** An entity's `motion` has reached a point of its `path`, or its `scale_to`. */
export interface ArrivedEvent extends Stamped {
  ev: "arrived";
  /** The entity. */
  entity: string;
  /** Which point, counting from 1. It is absent for `scale_to`. */
  point?: number;
  /** When in the tick, from 0 to 1. */
  at: number;
}

/** An entity has begun one of its `actions`. */
export interface ActEvent extends Stamped {
  ev: "act";
  /** The entity. */
  entity: string;
  /** The action's name. */
  name: string;
  /** Where the entity looks from, in world space. */
  pos: Vec3;
  /** The direction of the action, of length 1. */
  dir: Vec3;
  /** How many seconds in the past the actor saw the room. */
  rewind?: number;
}

/** An action's `sweep` has hit a solid or, with `on_hit`, a collider. */
export interface HitEvent extends Stamped {
  ev: "hit";
  /** The entity that acted. */
  entity: string;
  /** The sweep's `name`. */
  name: string;
  /** The object that was hit. */
  target: string;
  /** Which of the object's colliders. */
  collider: string;
  /** Where the sweep was at that moment, in world space. */
  pos: Vec3;
  /** The direction of the sweep, of length 1. */
  dir: Vec3;
  /** How many seconds in the past the actor saw the room. */
  rewind?: number;
}

/** For backends: some of an object's denials were beyond `--max-denials`. */
export interface DenialsOmittedEvent extends Stamped {
  ev: "denials_omitted";
  /** The object that was denied. */
  object: string;
  /** How many were left out in the last 10 s. */
  count: number;
}

/** For backends: a player or an observer was kicked. A player's exits and `left` follow. */
export interface KickedEvent extends Stamped {
  ev: "kicked";
  /** Its entity, or its account if the room knows of none. */
  entity: string;
  /** Its account. A guest has none. */
  account?: string;
  /** The `reason` of the `kick`, if it had one. */
  reason?: string;
  /** With a `ban`: when that ends, in Unix time. */
  banned_until?: number;
}

/** For backends: `unban` has lifted a ban. One that runs out has no event. */
export interface UnbannedEvent extends Stamped {
  ev: "unbanned";
  /** The account's entity, or the account if the room knew of none. */
  entity: string;
  /** The account. */
  account: string;
}

/** Creates an entity. */
export interface SpawnCommand {
  op: "spawn";
  /** Unique in the room. It cannot start with `$`. */
  name: string;
  /** A prefab whose keys to start from. Maps are merged, and all other values are replaced. */
  prefab?: string | null;
  /** The entity that it is part of, and moves with. */
  parent?: string | null;
  /** Entities that have this one as parent. A child `hand` of `ann` is called `ann/hand`. */
  children?: ReadonlyArray<EntityKeys> | null;
  /** Counts as an object of its own, even below a parent. */
  root?: boolean | null;
  /** The position in metres, relative to its parent. An entity that is spawned with neither `pos`
   * nor a parent is nowhere until it moves. */
  pos?: Vec3 | null;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number | null;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat | null;
  /** Scales its shapes and children. A radius is scaled by the largest factor of the axes that it
   * spans. */
  scale?: number | Vec3 | null;
  /** It cannot be moved or teleported. */
  static?: boolean | null;
  /** False takes it and its descendants out of play. */
  enabled?: boolean | null;
  /** The layer, which the filters `layers` and `blocked_by` select. */
  layer?: string | null;
  /** Labels for filters and conditions. Case matters. */
  tags?: ReadonlyArray<string> | null;
  /** The entity's own state, for reactions and conditions. */
  vars?: Record<string, Scalar> | null;
  /** Which players see it. On a child, it narrows who sees that part of the object. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Its team, for the audience `team` and for `team_vars`. Players are not told it. */
  team?: string | null;
  /** Its shape blocks players' own moves, and sight. Children do not inherit this key. */
  solid?: boolean | SolidKeys | null;
  /** Players may start at its position and yaw. A name is a tag that they must have. */
  spawn_point?: boolean | string | null;
  /** The fastest, in metres a second, that a player may move it. False lifts the limit. */
  max_speed?: boolean | number | null;
  /** For a player: the ball that solids stop. */
  core?: CoreKeys | null;
  /** A player may turn it about any axis. Otherwise only the yaw of a `rot` is used. */
  tilt?: boolean | null;
  /** Makes it move by itself. */
  motion?: MotionKeys | null;
  /** What its player can do with `act`, by name. */
  actions?: Record<string, PlayerActionKeys> | null;
  /** In `spawn` only: it despawns when its sender disconnects. */
  transient?: boolean | null;
  /** The kind of shape. */
  shape?: "point" | "sphere" | "box" | "cylinder" | "capsule" | "prism" | "hull" | "union" | null;
  /** The shape's centre, relative to what holds it. */
  offset?: Vec3 | null;
  /** Metres, for a sphere, cylinder or capsule. */
  radius?: number | null;
  /** The full height of a cylinder, capsule or prism. */
  height?: number | null;
  /** The full lengths of a box's sides. */
  size?: Vec3 | null;
  /** Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a hull's [x,
   * y, z] corners. */
  points?: ReadonlyArray<ReadonlyArray<number>> | null;
  /** The shapes of a union. */
  parts?: ReadonlyArray<VolumeKeys> | null;
  /** Makes it report what enters and leaves. */
  trigger?: TriggerKeys | null;
  /** Lets it focus and press things. */
  interactor?: InteractorKeys | null;
  /** Lets it be focused and pressed. */
  interactable?: InteractableKeys | null;
  /** Lets it be activated and deactivated. */
  controller?: ControllerKeys | null;
  /** Entities under keys of your choice, for a trigger's `activates` and `deactivates`. */
  connectors?: Record<string, string> | null;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Removes an entity and its descendants. A player's remembered state is removed too, even if the
 * player is absent. */
export interface DespawnCommand {
  op: "despawn";
  /** The entity. */
  entity?: string;
  /** Gives the entity's exits the reason `disconnected` instead of `despawned`. */
  disconnected?: boolean;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Moves an entity in a straight line, crossing every trigger on the way. */
export interface MoveCommand {
  op: "move";
  /** The entity to move. */
  entity?: string;
  /** The destination. Without it, the entity only turns. */
  pos?: Vec3;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat;
  /** The last `epoch` that the player was told. */
  epoch?: number;
  /** Judge it as a player's own move, by `max_speed`, solids and bounds. */
  as_player?: boolean;
  /** Drop the move as `stale_epoch` unless it starts within 1 mm of here. */
  from?: Vec3;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Moves many entities. */
export interface MovesCommand {
  op: "moves";
  /** The entities to move. The reply lists unknown names and seated riders in `skipped`. */
  entities: ReadonlyArray<string>;
  /** x, y and z for each entity: one flat list, or bytes of little-endian float32 or float64. */
  pos: readonly number[] | Float32Array | Float64Array;
  /** A yaw in degrees for each entity, as a list or as bytes, like `pos`. */
  yaw?: readonly number[] | Float32Array | Float64Array;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Moves an entity instantly, crossing nothing on the way. A rider is detached. */
export interface TeleportCommand {
  op: "teleport";
  /** The entity to move. */
  entity?: string;
  /** The destination. Without it, the entity only turns. */
  pos?: Vec3;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat;
  /** The last `epoch` that the player was told. */
  epoch?: number;
  /** The `reason` of the `teleported` event. The server uses `too_fast` when it moves a speeding
   * player back. */
  reason?: "teleport" | "too_fast";
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Moves a temporary shape along one line segment, as for a shot. The shape exists only during the
 * sweep. */
export interface SweepCommand {
  op: "sweep";
  /** Where the sweep starts. With `range`, the default is where the actor looks from. */
  from?: Vec3;
  /** Where the sweep ends. It is required unless there is a `range`. */
  to?: Vec3;
  /** In an action only: how many metres it goes in the action's `dir`. */
  range?: number;
  /** In an action only: makes it stop at the first object too, and runs with each `hit`. */
  on_hit?: ReadonlyArray<Record<string, unknown>>;
  /** With `on_hit`: it hits every object up to the first solid. */
  pierce?: boolean;
  /** With `on_hit`: apart from solids, it hits only colliders on these layers. */
  layers?: ReadonlyArray<string>;
  /** Unique in the room. It cannot start with `$`. */
  name: string;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number | null;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat | null;
  /** The layer, which the filters `layers` and `blocked_by` select. */
  layer?: string | null;
  /** Labels for filters and conditions. Case matters. */
  tags?: ReadonlyArray<string> | null;
  /** Which players see it. On a child, it narrows who sees that part of the object. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Its team, for the audience `team` and for `team_vars`. Players are not told it. */
  team?: string | null;
  /** The kind of shape. */
  shape?: "point" | "sphere" | "box" | "cylinder" | "capsule" | "prism" | "hull" | "union" | null;
  /** The shape's centre, relative to what holds it. */
  offset?: Vec3 | null;
  /** Metres, for a sphere, cylinder or capsule. */
  radius?: number | null;
  /** The full height of a cylinder, capsule or prism. */
  height?: number | null;
  /** The full lengths of a box's sides. */
  size?: Vec3 | null;
  /** Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a hull's [x,
   * y, z] corners. */
  points?: ReadonlyArray<ReadonlyArray<number>> | null;
  /** The shapes of a union. */
  parts?: ReadonlyArray<VolumeKeys> | null;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Lets an entity ride on another. The rider remains a separate object. */
export interface AttachCommand {
  op: "attach";
  /** The rider. */
  entity?: string;
  /** The carrier. */
  to: string;
  /** The rider's position, relative to the carrier. */
  pos?: Vec3;
  /** What the rider's own moves do: only turn it, move it in the carrier's frame, or move the
   * carrier. */
  mode?: "seat" | "walk" | "drive";
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Ends a ride, leaving the rider where it is. */
export interface DetachCommand {
  op: "detach";
  /** The rider. */
  entity?: string;
  /** Ends the ride only if this is the carrier. */
  from?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Switches on an entity with all its components, or one component. */
export interface EnableCommand {
  op: "enable";
  /** The entity. */
  entity?: string;
  /** Switches only this component, and not the whole entity. */
  component?: "trigger" | "interactor" | "interactable" | "controller";
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Switches off an entity, or one component. */
export interface DisableCommand {
  op: "disable";
  /** The entity. */
  entity?: string;
  /** Switches only this component, and not the whole entity. */
  component?: "trigger" | "interactor" | "interactable" | "controller";
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Changes an entity's keys. Maps are merged, and null removes a key. */
export interface ConfigureCommand {
  op: "configure";
  /** The entity to change. */
  entity?: string;
  /** The entity that it is part of, and moves with. */
  parent?: string | null;
  /** Counts as an object of its own, even below a parent. */
  root?: boolean | null;
  /** The position in metres, relative to its parent. An entity that is spawned with neither `pos`
   * nor a parent is nowhere until it moves. */
  pos?: Vec3 | null;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number | null;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat | null;
  /** Scales its shapes and children. A radius is scaled by the largest factor of the axes that it
   * spans. */
  scale?: number | Vec3 | null;
  /** It cannot be moved or teleported. */
  static?: boolean | null;
  /** False takes it and its descendants out of play. */
  enabled?: boolean | null;
  /** The layer, which the filters `layers` and `blocked_by` select. */
  layer?: string | null;
  /** Labels for filters and conditions. Case matters. */
  tags?: ReadonlyArray<string> | null;
  /** The entity's own state, for reactions and conditions. */
  vars?: Record<string, Scalar> | null;
  /** Which players see it. On a child, it narrows who sees that part of the object. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Its team, for the audience `team` and for `team_vars`. Players are not told it. */
  team?: string | null;
  /** Its shape blocks players' own moves, and sight. Children do not inherit this key. */
  solid?: boolean | SolidKeys | null;
  /** Players may start at its position and yaw. A name is a tag that they must have. */
  spawn_point?: boolean | string | null;
  /** The fastest, in metres a second, that a player may move it. False lifts the limit. */
  max_speed?: boolean | number | null;
  /** For a player: the ball that solids stop. */
  core?: CoreKeys | null;
  /** A player may turn it about any axis. Otherwise only the yaw of a `rot` is used. */
  tilt?: boolean | null;
  /** Makes it move by itself. */
  motion?: MotionKeys | null;
  /** What its player can do with `act`, by name. */
  actions?: Record<string, PlayerActionKeys> | null;
  /** The kind of shape. */
  shape?: "point" | "sphere" | "box" | "cylinder" | "capsule" | "prism" | "hull" | "union" | null;
  /** The shape's centre, relative to what holds it. */
  offset?: Vec3 | null;
  /** Metres, for a sphere, cylinder or capsule. */
  radius?: number | null;
  /** The full height of a cylinder, capsule or prism. */
  height?: number | null;
  /** The full lengths of a box's sides. */
  size?: Vec3 | null;
  /** Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a hull's [x,
   * y, z] corners. */
  points?: ReadonlyArray<ReadonlyArray<number>> | null;
  /** The shapes of a union. */
  parts?: ReadonlyArray<VolumeKeys> | null;
  /** Makes it report what enters and leaves. */
  trigger?: TriggerKeys | null;
  /** Lets it focus and press things. */
  interactor?: InteractorKeys | null;
  /** Lets it be focused and pressed. */
  interactable?: InteractableKeys | null;
  /** Lets it be activated and deactivated. */
  controller?: ControllerKeys | null;
  /** Entities under keys of your choice, for a trigger's `activates` and `deactivates`. */
  connectors?: Record<string, string> | null;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Empties a trigger without exits. What was inside must leave before it can enter again. */
export interface ResetCommand {
  op: "reset";
  /** The trigger. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Releases a trigger's disabled and despawned colliders now. */
export interface RefreshCommand {
  op: "refresh";
  /** The trigger. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Sends one round of stay events now. */
export interface StayCommand {
  op: "stay";
  /** The trigger. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Activates a controller, without a trigger. */
export interface ActivateCommand {
  op: "activate";
  /** The controller. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Deactivates a controller, without a trigger. */
export interface DeactivateCommand {
  op: "deactivate";
  /** The controller. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Presses an interactable. */
export interface InteractCommand {
  op: "interact";
  /** The interactor. */
  entity?: string;
  /** The interactable. */
  target?: string;
  /** Press even if the target is not a candidate. */
  force?: boolean;
  /** A move to make just before the press. */
  pos?: Vec3;
  /** The yaw of that move. */
  yaw?: number;
  /** The last `epoch` that the player was told. */
  epoch?: number;
  /** The tick that the player was drawing, which may have a fraction. */
  seen_tick?: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Stops holding a press. */
export interface ReleaseCommand {
  op: "release";
  /** The interactor. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Chooses what is focused. */
export interface FocusCommand {
  op: "focus";
  /** The interactor. */
  entity?: string;
  /** The candidate to focus. */
  target: string;
  /** Focus the target even if it is not a candidate. */
  force?: boolean;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Takes the focus off an interactable, without moving it to another. */
export interface UnfocusCommand {
  op: "unfocus";
  /** The interactor. */
  entity?: string;
  /** The interactable. */
  target: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Focuses the best candidate, if nothing is focused. */
export interface FocusNextCommand {
  op: "focus_next";
  /** The interactor. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Excludes a candidate until it has left the area and come back. The focus moves to the next
 * candidate. */
export interface DropCommand {
  op: "drop";
  /** The interactor. */
  entity?: string;
  /** The interactable. */
  target: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Makes an interactor drop all candidates, or makes an interactable usable again. */
export interface RestartCommand {
  op: "restart";
  /** An interactor or an interactable. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Performs one of an entity's `actions`. */
export interface ActCommand {
  op: "act";
  /** The entity that has the action. */
  entity?: string;
  /** A key of the entity's `actions`. */
  name: string;
  /** The direction to act in, in world space. Its length does not matter. */
  dir?: Vec3;
  /** A move to make just before the press. */
  pos?: Vec3;
  /** The yaw of that move. */
  yaw?: number;
  /** The last `epoch` that the player was told. */
  epoch?: number;
  /** The tick that the player was drawing, which may have a fraction. */
  seen_tick?: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Sets a var. */
export interface SetCommand {
  op: "set";
  /** The entity that has the var, or `$world` for a var of the room. */
  entity?: string;
  /** The var's name. */
  var: string;
  /** The new value. Null unsets the var. */
  value: Scalar | null;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Adds to a var. An unset one counts as 0. */
export interface AddCommand {
  op: "add";
  /** The entity that has the var, or `$world` for a var of the room. */
  entity?: string;
  /** The var's name. */
  var: string;
  /** How much to add; it may be negative. */
  value: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Gives an entity a tag. */
export interface TagCommand {
  op: "tag";
  /** The entity. */
  entity?: string;
  /** The tag to give. */
  tag: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Removes a tag from an entity. */
export interface UntagCommand {
  op: "untag";
  /** The entity. */
  entity?: string;
  /** The tag to take away. */
  tag: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Runs Lua. */
export interface ScriptCommand {
  op: "script";
  /** The script. */
  lua: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Sends a custom event. */
export interface EmitCommand {
  op: "emit";
  /** The game's own name for the event. */
  name: string;
  /** Any data, which the event carries unchanged. */
  data?: unknown;
  /** The entity that the event is about. */
  entity?: string;
  /** Which players hear it, in place of the room's `audience`. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend">;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Evaluates a graph now. */
export interface EvaluateCommand {
  op: "evaluate";
  /** The graph's name. */
  graph: string;
  /** The object, if the graph has `per`. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Resets a gate. */
export interface ResetGateCommand {
  op: "reset_gate";
  /** The graph's name. */
  graph: string;
  /** The object, if the graph has `per`. */
  entity?: string;
  /** The gate's name. */
  gate: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Deletes the state that the room keeps for an absent player, entity or graph. */
export interface ForgetCommand {
  op: "forget";
  /** A player, or an entity that the world file no longer has. `$world` forgets everything that the
   * room keeps from earlier versions of the file. */
  entity?: string;
  /** A graph that the world file no longer has. */
  graph?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Ends a player's or an observer's session for good, and may ban its account. */
export interface KickCommand {
  op: "kick";
  /** A player or an observer, by its entity's name or else its account's. */
  entity?: string;
  /** An account, which is never taken for the name of another account's entity. */
  account?: string;
  /** Up to 256 bytes for the kicked client and the backends. */
  reason?: string;
  /** Keeps the account out for this many seconds of real time, in place of any earlier ban, which a
   * reaction can only lengthen. The account need not have joined yet. */
  ban?: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Lifts an account's ban. */
export interface UnbanCommand {
  op: "unban";
  /** The banned account, or else the name that its entity had. */
  entity: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Asks for an entity's keys and contacts, as they are at the end of the tick. */
export interface QueryCommand {
  op: "query";
  /** The entity. */
  entity?: string;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Asks why an object is, or is not, in a trigger, in focus or blocked, and what a press would do.
 * */
export interface WhyCommand {
  op: "why";
  /** A trigger, an interactor, an interactable or a solid. With `pos`, a player. */
  entity?: string;
  /** The object to ask about. */
  object?: string;
  /** What `cause` is about, if the two entities allow several questions. */
  about?: "trigger" | "focus" | "solid";
  /** Asks instead what would block the player's own move to this position. */
  pos?: Vec3;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Asks for a page of the room's entities and gates, for drawing a map, as the inspector does. */
export interface SurveyCommand {
  op: "survey";
  /** Lists only these entities. Unknown names are skipped. */
  entities?: ReadonlyArray<string>;
  /** The `cursor` from the previous page's result. */
  cursor?: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Asks for a page of the room's bans, oldest first. */
export interface BansCommand {
  op: "bans";
  /** The `cursor` from the previous page's result. */
  cursor?: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Changes what this connection is sent. */
export interface SubscribeCommand {
  op: "subscribe";
  /** The kinds of event to send. */
  events?: ReadonlyArray<EventKind>;
  /** Send only events about these entities. An empty list removes the filter. */
  entities?: ReadonlyArray<string>;
  /** How many times a second to send `moved` events. 0 stops them. */
  positions?: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Asks for a `pong`. */
export interface PingCommand {
  op: "ping";
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** Searches the room's past events, from the newest backwards. Only a server accepts it. */
export interface HistoryCommand {
  op: "history";
  /** Only events about one of these entities. */
  entities?: ReadonlyArray<string>;
  /** Only these kinds of event. */
  events?: ReadonlyArray<EventKind>;
  /** Only events that have each of these within one of their texts. The case of A to Z is ignored.
   * */
  contains?: ReadonlyArray<string>;
  /** Only events with a lower `seq`. Give the previous result's `cursor`. */
  before?: number;
  /** Only events with a higher `seq`. */
  after?: number;
  /** The most events to return. */
  limit?: number;
  /** Asks for a reply, which will carry the same `ref`. */
  ref?: Scalar;
  /** An idempotency key. A command that repeats a recent key changes nothing, and gets the first
   * reply again. */
  key?: Scalar;
}

/** An object that is in a trigger. */
export interface Visit {
  /** The trigger's entity. */
  trigger: string;
  /** The object that is in, or was in, the trigger. */
  object: string;
}

/** An interactable that has an interactor's focus. */
export interface Attention {
  /** The interactor's entity. */
  interactor: string;
  /** The interactor's `id`. */
  interactor_id: number;
  /** The actor: the interactor's object. */
  object: string;
  /** The interactable; null after `restart`, with `no_focus` and for an `act`. */
  target: string | null;
  /** The interactable's `index`. */
  index: number;
  /** Its `prompt`. */
  prompt?: string;
  /** Its `hold`. */
  hold?: number;
}

/** An account that is banned. */
export interface Ban {
  /** The account's entity, or the account if the room knew of none. */
  entity: string;
  /** The account. */
  account: string;
  /** The `reason` of the `kick`, if it had one. */
  reason?: string;
  /** When the ban ends, in Unix time. */
  banned_until: number;
}

/** An entity or component that is switched off. */
export interface Outage {
  /** The entity. */
  entity: string;
  /** The component, if just one is meant. */
  component?: string;
}

/** What a client needs to draw an entity. */
export interface Appearance {
  /** The entity. */
  entity: string;
  /** The prefab that it was made from. */
  prefab?: string;
  /** Its parent. */
  parent?: string;
  /** Its position, unless it is nowhere. */
  pos?: Vec3;
  /** Its rotation. */
  rot?: Quat;
  /** Which way it faces, in degrees. */
  yaw?: number;
  /** Its tags. */
  tags?: ReadonlyArray<string>;
  /** The entity that it rides on, if that is seen. */
  carrier?: string;
  /** While it rides: `seat`, `walk` or `drive`. */
  mode?: string;
  /** Its position relative to its carrier or else its parent, if that is seen. */
  local_pos?: Vec3;
  /** The yaw that goes with `local_pos`. */
  local_yaw?: number;
  /** Its relative rotation, unless that is only `local_yaw`. */
  local_rot?: Quat;
  /** While it drives: the position that its moves start from. */
  carrier_pos?: Vec3;
  /** The yaw that goes with `carrier_pos`. */
  carrier_yaw?: number;
  /** How it moves by itself from now on. */
  motion?: Trajectory;
  /** True if it is a solid, with or without conditions. */
  solid?: boolean;
  /** Its shape. The event also has the shape's other keys, such as `radius`. */
  shape?: string;
}

/** An entity's motion, from which a client computes its pose at any tick. */
export interface Trajectory {
  /** Ticks in a second. */
  tick_rate: number;
  /** Where it is until `departs`, relative to any parent. */
  pos: Vec3;
  /** Its rotation at `departs` or `spin_tick`, relative to any parent. */
  rot: Quat;
  /** Its points. This and the next seven are absent unless it is on its way. */
  path?: ReadonlyArray<Vec3>;
  /** Metres a second. */
  speed?: number;
  /** The seconds that it waits at each point. */
  wait?: ReadonlyArray<number>;
  /** `once`, `loop` or `bounce`. */
  repeat?: string;
  /** The index in `path`, from 0, of the point that it goes to. */
  next?: number;
  /** With `bounce`: true while it goes towards the first point. */
  backward?: boolean;
  /** The tick at which it leaves `pos`. */
  departs?: number;
  /** Only with `face`: its yaw at `departs`. */
  yaw?: number;
  /** Degrees a second about its own up axis. */
  spin?: number;
  /** The tick at which the spin starts from `rot`. */
  spin_tick?: number;
  /** Its own scale until `scale_start`. */
  scale_from?: Vec3;
  /** Its own scale from `scale_end` on. */
  scale_to?: Vec3;
  /** A tick. */
  scale_start?: number;
  /** A tick. */
  scale_end?: number;
}

/** What a press would do. */
export interface Verdict {
  /** The interactor that it would go through. */
  interactor: string;
  /** The interactable. */
  target: string;
  /** Whether it would be accepted, or begin a hold. */
  accepted: boolean;
  /** The `reason` with which it would be denied. */
  reason?: string;
  /** For backends: the `when` or `focus_when` that failed. */
  condition?: string;
  /** For backends: how much of the cooldown is left. */
  seconds?: number;
  /** For backends: what is in the way, or the object that holds the target. */
  by?: string;
}

/** What a sensor's filters would say if the object arrived now. */
export interface Filtering {
  /** Whether they would let it in. */
  passes: boolean;
  /** If not: `tags`, `condition` or another cause of `why`. */
  cause?: string;
  /** The condition that would fail. */
  condition?: string;
  /** The entity that would be in the way. */
  by?: string;
}

/** Makes a shape block players' own moves, and sight. */
export interface SolidKeys {
  /** It blocks only an `object` for which all of these hold. */
  when?: ReadonlyArray<string> | null;
  /** It blocks moves but not sight, so players can press things through it. */
  transparent?: boolean | null;
}

/** The ball in a player's body that solids stop. */
export interface CoreKeys {
  /** A core is always a ball. */
  shape?: "sphere" | null;
  /** Metres. */
  radius?: number | null;
  /** Its centre, relative to the entity. */
  offset?: Vec3 | null;
}

/** Makes an entity follow a path, spin, or change its size. */
export interface MotionKeys {
  /** The points to visit, in the same frame as `pos`. An entity without `pos` starts at the first.
   * */
  path?: ReadonlyArray<Vec3> | null;
  /** Metres a second, which `path` needs. With 0, the entity waits where it is. */
  speed?: number | null;
  /** Seconds to wait on arriving at a point: one number for all, or one for each. */
  wait?: ReadonlyArray<number> | null;
  /** After the last point: stop, go on to the first, or go back the same way. */
  repeat?: "once" | "loop" | "bounce" | null;
  /** It turns to face the way that it goes. */
  face?: boolean | null;
  /** Degrees a second about its own up axis. */
  spin?: number | null;
  /** Its `scale` changes evenly to this. */
  scale_to?: number | Vec3 | null;
  /** How long it takes to reach `scale_to`, which needs this key. */
  scale_seconds?: number | null;
  /** Runs with each `arrived`. */
  on_arrive?: ReadonlyArray<Record<string, unknown>> | null;
}

/** Something that `act` can make an entity do. */
export interface PlayerActionKeys {
  /** Seconds after an accepted `act` in which the next is denied. */
  cooldown?: number | null;
  /** With `real`, `cooldown` runs on while the room is closed or paused. */
  clock?: "game" | "real" | null;
  /** An `act` is accepted only if all of these hold. */
  when?: ReadonlyArray<string> | null;
  /** The commands to run, after the `act` event. */
  do?: ReadonlyArray<Record<string, unknown>> | null;
  /** Which players hear its `act`, `hit` and `emit` events. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
}

/** A trigger's `area`, or one of a union's `parts`. It turns about its `offset`. */
export interface VolumeKeys {
  /** The kind of shape. */
  shape?: "point" | "sphere" | "box" | "cylinder" | "capsule" | "prism" | "hull" | "union" | null;
  /** The shape's centre, relative to what holds it. */
  offset?: Vec3 | null;
  /** Metres, for a sphere, cylinder or capsule. */
  radius?: number | null;
  /** The full height of a cylinder, capsule or prism. */
  height?: number | null;
  /** The full lengths of a box's sides. */
  size?: Vec3 | null;
  /** Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a hull's [x,
   * y, z] corners. */
  points?: ReadonlyArray<ReadonlyArray<number>> | null;
  /** The shapes of a union. */
  parts?: ReadonlyArray<VolumeKeys> | null;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number | null;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat | null;
}

/** A volume that reports what enters and leaves it. */
export interface TriggerKeys {
  /** A number of your own, which its events carry. */
  id?: number | null;
  /** A separate volume, which other triggers do not see. The entity's shape then remains a plain
   * collider. */
  area?: VolumeKeys | null;
  /** An object that the trigger ignores, in addition to its own object. */
  owner?: string | null;
  /** Sees only colliders on these layers. With an empty list it sees nothing. */
  layers?: ReadonlyArray<string> | null;
  /** Sees a collider only if it, or an ancestor up to its object, has one of these. An empty list
   * accepts every collider. */
  tags?: ReadonlyArray<string> | null;
  /** Also sees colliders that are themselves triggers. */
  hits_triggers?: boolean | null;
  /** Sees no static colliders. A static trigger never does. */
  ignore_static?: boolean | null;
  /** A collider enters only if all of these hold. */
  when?: ReadonlyArray<string> | null;
  /** A collider is inside only while no solid hides it from the trigger. */
  sight?: boolean | null;
  /** Check the filters in every tick, and not only when a collider arrives. */
  recheck?: boolean | null;
  /** Send stay events: in every tick if true, or at this interval from each entry. */
  stay?: boolean | number | null;
  /** Release disabled and despawned colliders only at multiples of this many seconds; with 0, only
   * on `refresh`. Has no effect with `stay`. */
  sweep_interval?: number | null;
  /** Disable the trigger after its first entry, with no exit. `enable` turns it on again. */
  once?: boolean | null;
  /** Send `activate` in every tick in which something touches the trigger. */
  continuous?: boolean | null;
  /** The key in `connectors` to follow when it becomes active. */
  activates?: string | null;
  /** The key in `connectors` to follow when it becomes inactive. */
  deactivates?: string | null;
  /** A collider that is inside exits only when it is this many metres outside. */
  exit_margin?: number | null;
  /** Seconds of unbroken overlap before a collider enters. */
  dwell?: number | null;
  /** Runs for each collider that enters. */
  on_collider_enter?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs for each collider that exits. */
  on_collider_exit?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs with each `collider_stay`. */
  on_collider_stay?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs when an object's first collider enters. */
  on_enter?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs when an object's last collider exits. */
  on_exit?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs with each `stay`. */
  on_stay?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs when nothing is left inside. */
  on_empty?: ReadonlyArray<Record<string, unknown>> | null;
  /** False switches off this component and leaves the rest of the entity on. */
  enabled?: boolean | null;
  /** Which players hear this component's events, in place of the room's `audience`. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Log what this component does, and what it rejects. */
  debug?: boolean | null;
  /** Runs when it becomes enabled. */
  on_enable?: ReadonlyArray<Record<string, unknown>> | null;
}

/** An interactor's `area`. */
export interface ReachKeys {
  /** The kind of shape. */
  shape?: "point" | "sphere" | "box" | "cylinder" | "capsule" | "prism" | "hull" | "union" | null;
  /** The shape's centre, relative to what holds it. */
  offset?: Vec3 | null;
  /** Metres, for a sphere, cylinder or capsule. */
  radius?: number | null;
  /** The full height of a cylinder, capsule or prism. */
  height?: number | null;
  /** The full lengths of a box's sides. */
  size?: Vec3 | null;
  /** Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a hull's [x,
   * y, z] corners. */
  points?: ReadonlyArray<ReadonlyArray<number>> | null;
  /** The shapes of a union. */
  parts?: ReadonlyArray<VolumeKeys> | null;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number | null;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat | null;
  /** An interactable in the area leaves it only when it is this many metres outside. */
  exit_margin?: number | null;
}

/** One of an interactor's `reactions`. */
export interface PressRowKeys {
  /** A note for the reader. */
  description?: string | null;
  /** How the interactable's index must compare with this `index`. */
  is?: "eq" | "ne" | "gt" | "lt" | "ge" | "le" | null;
  /** With 0 or less, it matches every interactable. */
  index?: number | null;
  /** Runs on an `interact` that matches. */
  do?: ReadonlyArray<Record<string, unknown>> | null;
}

/** One of an interactor's `focus_reactions`. */
export interface FocusRowKeys {
  /** A note for the reader. */
  description?: string | null;
  /** How the interactable's index must compare with this `index`. */
  is?: "eq" | "ne" | "gt" | "lt" | "ge" | "le" | null;
  /** With 0 or less, it matches every interactable. */
  index?: number | null;
  /** Runs on a `focus` that matches. */
  on_focus?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs on an `unfocus` that matches. */
  on_unfocus?: ReadonlyArray<Record<string, unknown>> | null;
}

/** Finds interactables within reach, focuses them and presses them. */
export interface InteractorKeys {
  /** A number of your own, which an interactable's `interactor_id` can require. */
  id?: number | null;
  /** The volume in which it finds interactables. */
  area?: ReachKeys | null;
  /** Sees only colliders on these layers. With an empty list it sees nothing. */
  layers?: ReadonlyArray<string> | null;
  /** Sees a collider only if it, or an ancestor up to its object, has one of these. An empty list
   * accepts every collider. */
  tags?: ReadonlyArray<string> | null;
  /** Also sees colliders that are themselves triggers. */
  hits_triggers?: boolean | null;
  /** Focus one candidate at a time. If false, all are focused. */
  single_focus?: boolean | null;
  /** Which candidate has the single focus, among equal priorities. */
  prefer?: "newest" | "nearest" | null;
  /** How many degrees left or right of forward a candidate may be. */
  max_angle?: number | null;
  /** Colliders on these layers hide what is behind them, as solids do. With an empty list, not even
   * solids do. */
  blocked_by?: ReadonlyArray<string> | null;
  /** What to do on a press, by the interactable's index. */
  reactions?: ReadonlyArray<PressRowKeys> | null;
  /** What to do as the focus changes, by the interactable's index. */
  focus_reactions?: ReadonlyArray<FocusRowKeys> | null;
  /** False switches off this component and leaves the rest of the entity on. */
  enabled?: boolean | null;
  /** Which players hear this component's events, in place of the room's `audience`. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Log what this component does, and what it rejects. */
  debug?: boolean | null;
  /** Runs when it becomes enabled. */
  on_enable?: ReadonlyArray<Record<string, unknown>> | null;
}

/** Something to focus and press, such as a door, lever or pickup. */
export interface InteractableKeys {
  /** A number of your own, which events carry and an interactor's `reactions` match. */
  index?: number | null;
  /** If above 0, only an interactor with this `id` may press it. Any may focus it. */
  interactor_id?: number | null;
  /** It is pressed automatically when it gets the focus. */
  auto?: boolean | null;
  /** One accepted press uses it up for everyone. */
  single_use?: boolean | null;
  /** A press uses it up for that actor, who is remembered by name. */
  once_per_object?: boolean | null;
  /** Like `single_use`, and it despawns after the `interact`. */
  destroy?: boolean | null;
  /** Seconds after an accepted press in which all presses are denied. */
  cooldown?: number | null;
  /** Each actor has a `cooldown` of its own. A player's belongs to its account. */
  cooldown_per_object?: boolean | null;
  /** With `real`, `cooldown` and `delay` run on while the room is closed or paused. */
  clock?: "game" | "real" | null;
  /** Seconds from an accepted press to its `interact`. */
  delay?: number | null;
  /** Seconds for which a press must be held to be accepted. */
  hold?: number | null;
  /** Among candidates, the highest gets the focus. */
  priority?: number | null;
  /** Text for the player, which `focus` carries. */
  prompt?: string | null;
  /** A press is accepted only if all of these hold. */
  when?: ReadonlyArray<string> | null;
  /** It is a candidate only while all of these hold. */
  focus_when?: ReadonlyArray<string> | null;
  /** Runs on its `interact`, before the interactor's `reactions`. */
  on_interact?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs when an interactor focuses it. */
  on_focus?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs when it loses an interactor's focus. */
  on_unfocus?: ReadonlyArray<Record<string, unknown>> | null;
  /** False switches off this component and leaves the rest of the entity on. */
  enabled?: boolean | null;
  /** Which players hear this component's events, in place of the room's `audience`. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Log what this component does, and what it rejects. */
  debug?: boolean | null;
  /** Runs when it becomes enabled. */
  on_enable?: ReadonlyArray<Record<string, unknown>> | null;
}

/** Acts when a trigger, or a command, activates or deactivates it. */
export interface ControllerKeys {
  /** Runs when it is activated. */
  on_activate?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs when it is deactivated. */
  on_deactivate?: ReadonlyArray<Record<string, unknown>> | null;
  /** Runs after the reaction, for the events in `handles`. */
  script?: string | null;
  /** The events on which `script` runs. */
  handles?: ReadonlyArray<"activate" | "deactivate"> | null;
  /** False switches off this component and leaves the rest of the entity on. */
  enabled?: boolean | null;
  /** Which players hear this component's events, in place of the room's `audience`. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Log what this component does, and what it rejects. */
  debug?: boolean | null;
  /** Runs when it becomes enabled. */
  on_enable?: ReadonlyArray<Record<string, unknown>> | null;
}

/** A thing in the room. With a shape it is a collider, and it may have any of the four components.
 * */
export interface EntityKeys {
  /** Unique in the room. It cannot start with `$`. */
  name: string;
  /** A prefab whose keys to start from. Maps are merged, and all other values are replaced. */
  prefab?: string | null;
  /** Entities that have this one as parent. A child `hand` of `ann` is called `ann/hand`. */
  children?: ReadonlyArray<EntityKeys> | null;
  /** Counts as an object of its own, even below a parent. */
  root?: boolean | null;
  /** The position in metres, relative to its parent. An entity that is spawned with neither `pos`
   * nor a parent is nowhere until it moves. */
  pos?: Vec3 | null;
  /** Degrees about the up axis. With Y up, 90 turns +Z into +X. */
  yaw?: number | null;
  /** A quaternion [x, y, z, w], in place of `yaw`. */
  rot?: Quat | null;
  /** Scales its shapes and children. A radius is scaled by the largest factor of the axes that it
   * spans. */
  scale?: number | Vec3 | null;
  /** It cannot be moved or teleported. */
  static?: boolean | null;
  /** False takes it and its descendants out of play. */
  enabled?: boolean | null;
  /** The layer, which the filters `layers` and `blocked_by` select. */
  layer?: string | null;
  /** Labels for filters and conditions. Case matters. */
  tags?: ReadonlyArray<string> | null;
  /** The entity's own state, for reactions and conditions. */
  vars?: Record<string, Scalar> | null;
  /** Which players see it. On a child, it narrows who sees that part of the object. */
  audience?: ReadonlyArray<"all" | "near" | "team" | "inside" | "actor" | "backend"> | null;
  /** Its team, for the audience `team` and for `team_vars`. Players are not told it. */
  team?: string | null;
  /** Its shape blocks players' own moves, and sight. Children do not inherit this key. */
  solid?: boolean | SolidKeys | null;
  /** Players may start at its position and yaw. A name is a tag that they must have. */
  spawn_point?: boolean | string | null;
  /** The fastest, in metres a second, that a player may move it. False lifts the limit. */
  max_speed?: boolean | number | null;
  /** For a player: the ball that solids stop. */
  core?: CoreKeys | null;
  /** A player may turn it about any axis. Otherwise only the yaw of a `rot` is used. */
  tilt?: boolean | null;
  /** Makes it move by itself. */
  motion?: MotionKeys | null;
  /** What its player can do with `act`, by name. */
  actions?: Record<string, PlayerActionKeys> | null;
  /** The kind of shape. */
  shape?: "point" | "sphere" | "box" | "cylinder" | "capsule" | "prism" | "hull" | "union" | null;
  /** The shape's centre, relative to what holds it. */
  offset?: Vec3 | null;
  /** Metres, for a sphere, cylinder or capsule. */
  radius?: number | null;
  /** The full height of a cylinder, capsule or prism. */
  height?: number | null;
  /** The full lengths of a box's sides. */
  size?: Vec3 | null;
  /** Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a hull's [x,
   * y, z] corners. */
  points?: ReadonlyArray<ReadonlyArray<number>> | null;
  /** The shapes of a union. */
  parts?: ReadonlyArray<VolumeKeys> | null;
  /** Makes it report what enters and leaves. */
  trigger?: TriggerKeys | null;
  /** Lets it focus and press things. */
  interactor?: InteractorKeys | null;
  /** Lets it be focused and pressed. */
  interactable?: InteractableKeys | null;
  /** Lets it be activated and deactivated. */
  controller?: ControllerKeys | null;
  /** Entities under keys of your choice, for a trigger's `activates` and `deactivates`. */
  connectors?: Record<string, string> | null;
}
