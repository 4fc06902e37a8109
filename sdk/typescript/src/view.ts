// The objects that a player or an observer sees, by name.
import type { Focused, KnownState } from "./known_state.js";
import type {
  Appearance, AppearedEvent, ConfiguredEvent, Outage, Quat, Scalar, ServerEvent, SnapshotEvent,
  SpawnedEvent, Vec3,
} from "./messages.js";

type Vars = Record<string, Scalar>;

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

const MAX_OBJECTS = 1 << 16;
const EVENT_FIELDS = new Set(["ev", "tick", "seq", "vars", "disabled", "used", "child_vars",
                              "children", "inside", "inside_ids", "focused"]);

// Without a prototype, `__proto__` and `constructor` are names like any other.
function copyVars(vars?: Vars): Vars {
  return Object.assign(Object.create(null) as Vars, vars);
}

class TrackedObject implements VisibleObject {
  pos: Vec3 | undefined;
  yaw = 0;
  tags: readonly string[] = [];
  vars = copyVars();
  enabled = true;
  used = false;
  description: VisibleObject["description"];
  #poseTick = 0;
  readonly #known: KnownState;

  constructor(readonly entity: string, known: KnownState) {
    this.description = { entity };
    this.#known = known;
  }

  get prefab(): string | undefined { return this.description.prefab; }
  get parent(): string | undefined { return this.description.parent; }
  get rot(): Quat { return this.description.rot ?? [0, 0, 0, 1]; }
  get inside(): readonly string[] { return this.#known.relationsOf(this.entity).inside; }
  get focused(): readonly Focused[] { return this.#known.relationsOf(this.entity).focused; }

  describe(appearance: Appearance, tick: number): void {
    const fields = Object.entries(appearance).filter(([key]) => !EVENT_FIELDS.has(key));
    this.description = { ...Object.fromEntries(fields), entity: this.entity };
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

export class View {
  readonly objects = new Map<string, TrackedObject>();

  constructor(private known: KnownState) {}

  apply(event: ServerEvent, player: string | undefined): void {
    switch (event.ev) {
      case "snapshot": return this.#load(event, player);
      case "appeared": case "spawned": return this.#introduce(event, player);
      case "configured": return this.#configure(event, player);
      case "disappeared": case "despawned":
        for (const name of [event.entity, ...event.children ?? []]) this.objects.delete(name);
        return;
      case "used": return this.#markUsed([event.target]);
      default: return this.#change(event);
    }
  }

  /** Returns the synthetic events for the objects that the snapshot lacks, and for the new ones. */
  reconcile(snapshot: SnapshotEvent,
            player: string | undefined): { gone: ServerEvent[], come: ServerEvent[] } {
    const next = new View(this.known), { tick } = snapshot;
    next.apply(snapshot, player);
    const disabled = new Map<string, Outage[]>();
    for (const row of snapshot.disabled)
      disabled.set(row.entity, [...disabled.get(row.entity) ?? [], row]);
    return {
      gone: this.#subtract(next).reverse().map(({ entity }) => ({ ev: "disappeared", tick, entity })),
      come: next.#subtract(this).map(({ entity, description, vars, used }) => ({
        ...description, ev: "appeared", tick, inside: [], focused: [],
        ...(Object.keys(vars).length > 0 && { vars: { ...vars } }),
        ...(disabled.has(entity) && { disabled: disabled.get(entity) }),
        ...(used && { used: [entity] }),
      })),
    };
  }

  #subtract(others: View): TrackedObject[] {
    return [...this.objects.values()].filter(({ entity }) => !others.objects.has(entity));
  }

  #load(snapshot: SnapshotEvent, player: string | undefined): void {
    this.objects.clear();
    for (const row of snapshot.entities) this.#add(row, snapshot.tick, player);
    this.#setVars(Object.entries(snapshot.vars));
    this.#markDisabled(snapshot.disabled);
    this.#markUsed(snapshot.used);
  }

  #introduce(event: AppearedEvent | SpawnedEvent, player: string | undefined): void {
    const children = "children" in event ? event.children : undefined;
    for (const row of [event, ...children ?? []]) this.#add(row, event.tick, player);
    this.#setVars([[event.entity, event.vars], ...Object.entries(event.child_vars ?? {})]);
    this.#markDisabled(event.disabled);
    this.#markUsed(event.used);
  }

  #configure(event: ConfiguredEvent, player: string | undefined): void {
    const object = this.objects.get(event.entity) ?? this.#add(event, event.tick, player);
    if (!object) return;
    object.describe(event, event.tick);
    object.vars = copyVars(event.vars);
    object.enabled = true;
    this.#markDisabled(event.disabled);
  }

  #add(row: Appearance, tick: number, player: string | undefined): TrackedObject | undefined {
    const { entity } = row;
    if (this.objects.size >= MAX_OBJECTS && entity !== player && !this.objects.has(entity))
      return undefined;
    const object = new TrackedObject(entity, this.known);
    object.describe(row, tick);
    this.objects.set(entity, object);
    return object;
  }

  #setVars(rows: readonly (readonly [string, Vars | undefined])[]): void {
    for (const [name, vars] of rows) {
      const object = this.objects.get(name);
      if (object) object.vars = copyVars(vars);
    }
  }

  #markDisabled(rows: readonly Outage[] = []): void {
    for (const { entity, component } of rows) {
      const object = this.objects.get(entity);
      if (object && !component) object.enabled = false;
    }
  }

  #markUsed(names: readonly string[] = []): void {
    for (const name of names) {
      const object = this.objects.get(name);
      if (object) object.used = true;
    }
  }

  #change(event: ServerEvent): void {
    const object = "entity" in event && event.entity && this.objects.get(event.entity);
    if (!object) return;
    switch (event.ev) {
      case "moved": case "teleported":
        return object.place(event, event.tick);
      case "changed":
        if (event.value === null) Reflect.deleteProperty(object.vars, event.var);
        else object.vars[event.var] = event.value as Scalar;
        return;
      case "tagged": case "untagged":
        object.tags = object.tags.filter((tag) => tag !== event.tag)
          .concat(event.ev === "tagged" ? [event.tag] : []);
        return;
      case "enabled": case "disabled":
        if (!event.component) object.enabled = event.ev === "enabled";
        return;
      case "restarted":
        object.used = false;
    }
  }
}
