// One object in view: its last description, and the state that later events have changed.
import type { Focused, KnownState } from "./known_state.js";
import type { Appearance, Quat, Scalar, Vec3 } from "./messages.js";

export type Vars = Record<string, Scalar>;

/** An object in view. The client changes it in place, so copy what you want to compare later. */
export interface VisibleObject {
  readonly entity: string;
  readonly prefab: string | undefined;
  readonly parent: string | undefined;
  /** In world space. It is undefined if the object is nowhere. */
  readonly pos: Vec3 | undefined;
  /** As last described: `moved` and `teleported` carry only `yaw`. */
  readonly rot: Quat;
  /** Degrees. */
  readonly yaw: number;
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

const EVENT_FIELDS = new Set(["ev", "tick", "seq", "vars", "disabled", "used", "child_vars",
                              "children", "inside", "inside_ids", "focused"]);

// Without a prototype, `__proto__` and `constructor` are names like any other.
export function copyVars(vars?: Vars): Vars {
  return Object.assign(Object.create(null) as Vars, vars);
}

export class TrackedObject implements VisibleObject {
  prefab: string | undefined;
  parent: string | undefined;
  pos: Vec3 | undefined;
  rot: Quat = [0, 0, 0, 1];
  yaw = 0;
  tags: readonly string[] = [];
  vars = copyVars();
  enabled = true;
  used = false;
  description: VisibleObject["description"];
  /** The bytes that it counts for in the view's limit. */
  size = 0;
  #poseTick = 0;
  readonly #known: KnownState;

  constructor(readonly entity: string, known: KnownState) {
    this.description = { entity };
    this.#known = known;
  }

  get inside(): readonly string[] { return this.#known.relationsOf(this.entity).inside; }
  get focused(): readonly Focused[] { return this.#known.relationsOf(this.entity).focused; }

  describe(appearance: Appearance, tick: number): void {
    const fields = Object.entries(appearance).filter(([key]) => !EVENT_FIELDS.has(key));
    this.description = { ...Object.fromEntries(fields), entity: this.entity };
    this.prefab = appearance.prefab;
    this.parent = appearance.parent;
    this.rot = appearance.rot ?? this.rot;
    this.tags = [...appearance.tags ?? []];
    this.place(appearance, tick);
  }

  // `moved` is unreliable, so it may overtake or trail the other events.
  place({ pos, yaw = 0 }: Pick<Appearance, "pos" | "yaw">, tick: number): void {
    if (tick < this.#poseTick) return;
    this.pos = pos && [...pos];
    this.yaw = yaw;
    this.#poseTick = tick;
  }
}
