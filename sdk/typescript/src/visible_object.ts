// One object in view: its last description, and the state that later events have changed.
import type { Focused, KnownState } from "./known_state.js";
import type { Appearance, Quat, Scalar, Vec3 } from "./messages.js";
import type { Placement } from "./placement.js";
import type { RideMode } from "./ride.js";

export type Vars = Record<string, Scalar>;

/** An object in view. The client changes it in place, so copy what you want to compare later. */
export interface VisibleObject {
  readonly entity: string;
  readonly prefab: string | undefined;
  readonly parent: string | undefined;
  /** In world space. It is undefined if the object is nowhere. */
  readonly pos: Vec3 | undefined;
  readonly rot: Quat;
  /** Degrees. */
  readonly yaw: number;
  readonly scale: Vec3;
  /** The tick that the pose is from. */
  readonly poseTick: number;
  /** It is undefined if the object does not ride. */
  readonly mode: RideMode | undefined;
  /** It is undefined too if the player may not see the carrier. */
  readonly carrier: string | undefined;
  /** Its pose relative to its carrier or else its parent, as last reported. */
  readonly localPos: Vec3 | undefined;
  readonly localYaw: number | undefined;
  readonly tags: readonly string[];
  readonly vars: Readonly<Vars>;
  readonly enabled: boolean;
  /** Whether its interactable is used up. */
  readonly used: boolean;
  /** The triggers that it is in, oldest first. */
  readonly inside: readonly string[];
  /** What it is focusing, newest first. */
  readonly focused: readonly Focused[];
  /** Its last description, with `shape` and the shape's keys, such as `radius`. */
  readonly description: Readonly<Appearance & Record<string, unknown>>;
}

const EVENT_FIELDS = new Set(["ev", "tick", "seq", "unix_time", "vars", "disabled", "used",
                              "child_vars", "children", "inside", "inside_ids", "focused"]);

// Without a prototype, `__proto__` and `constructor` are names like any other.
export function copyVars(vars?: Vars): Vars {
  return Object.assign(Object.create(null) as Vars, vars);
}

type PoseField =
  "pos" | "rot" | "yaw" | "scale" | "poseTick" | "mode" | "carrier" | "localPos" | "localYaw";

const POSE_FIELDS: { [Key in PoseField]: (placement: Placement) => VisibleObject[Key] } = {
  pos: ({ isPlaced, pose }) => (isPlaced ? pose.pos : undefined),
  rot: ({ pose }) => pose.rot,
  yaw: ({ pose }) => pose.yaw,
  scale: ({ pose }) => pose.scale,
  poseTick: ({ poseTick }) => poseTick,
  mode: ({ mode }) => mode,
  carrier: ({ carrier }) => carrier,
  localPos: ({ local }) => local?.pos,
  localYaw: ({ local }) => local?.yaw,
};

// A pose is computed when it is read. A class's getters would be missing from `{ ...object }`.
const POSE_GETTERS = Object.fromEntries(Object.entries(POSE_FIELDS).map(([key, read]) =>
  [key, { enumerable: true, get(this: TrackedObject) { return read(this.placement); } }]));

export class TrackedObject implements VisibleObject {
  declare readonly pos: Vec3 | undefined;
  declare readonly rot: Quat;
  declare readonly yaw: number;
  declare readonly scale: Vec3;
  declare readonly poseTick: number;
  declare readonly mode: RideMode | undefined;
  declare readonly carrier: string | undefined;
  declare readonly localPos: Vec3 | undefined;
  declare readonly localYaw: number | undefined;
  prefab: string | undefined;
  parent: string | undefined;
  tags: readonly string[] = [];
  vars = copyVars();
  enabled = true;
  used = false;
  description: VisibleObject["description"];
  /** The bytes that it counts for in the view's limit. */
  size = 0;
  readonly #known: KnownState;
  readonly #placement: Placement;

  constructor(readonly entity: string, known: KnownState, placement: Placement) {
    this.description = { entity };
    this.#known = known;
    this.#placement = placement;
    Object.defineProperties(this, POSE_GETTERS);
  }

  get placement(): Placement { return this.#placement; }
  get inside(): readonly string[] { return this.#known.relationsOf(this.entity).inside; }
  get focused(): readonly Focused[] { return this.#known.relationsOf(this.entity).focused; }

  describe(appearance: Appearance & { scale?: number | Vec3 }, tick: number): void {
    const fields = Object.entries(appearance).filter(([key]) => !EVENT_FIELDS.has(key));
    this.description = { ...Object.fromEntries(fields), entity: this.entity };
    this.prefab = appearance.prefab;
    this.parent = appearance.parent;
    this.tags = [...appearance.tags ?? []];
    this.#placement.describe(appearance.parent, appearance.scale, appearance.motion);
    this.#placement.setRide(appearance);
    this.#placement.report(appearance, tick);
  }
}
