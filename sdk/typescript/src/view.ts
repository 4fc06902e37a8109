// The objects that a player or an observer sees, by name. It follows the table under "Views" in
// docs/protocol.md, apart from the visits and focuses, which known_state.ts keeps.
import type { DrawClock } from "./clock.js";
import type { KnownState } from "./known_state.js";
import type {
  Appearance, AppearedEvent, ConfiguredEvent, Outage, Scalar, ServerEvent, SnapshotEvent,
  SpawnedEvent,
} from "./messages.js";
import { Placement, type Scene } from "./placement.js";
import type { UpAxis } from "./pose.js";
import { copyVars, TrackedObject, type Vars } from "./visible_object.js";

const MAX_BYTES = 256 << 20;
const OWN_RESERVE_BYTES = 16 << 20; // beyond MAX_BYTES, so that others cannot crowd the player out
const BYTES_PER_VALUE = 32;

function estimateSize(value: unknown): number {
  if (typeof value === "string") return BYTES_PER_VALUE + value.length;
  let size = BYTES_PER_VALUE;
  if (typeof value === "object" && value !== null)
    for (const [key, item] of Object.entries(value)) size += key.length + estimateSize(item);
  return size;
}

export class View implements Scene {
  readonly objects = new Map<string, TrackedObject>();
  up: UpAxis = "y";
  revision = 0;
  readonly #withMotion = new Set<string>();
  // It has names that are out of view too, because a `configured` may bring one into view.
  readonly #used = new Set<string>();
  #size = 0;
  #player = "";

  constructor(private known: KnownState, readonly clock: DrawClock) {}

  get hasMotion(): boolean { return this.#withMotion.size > 0; }

  placementOf(name: string | undefined): Placement | undefined {
    return name === undefined ? undefined : this.objects.get(name)?.placement;
  }

  clear(): void {
    this.objects.clear();
    this.#withMotion.clear();
    this.#used.clear();
    this.#size = 0;
  }

  apply(event: ServerEvent, player: string): void {
    this.#player = player;
    this.revision++;
    switch (event.ev) {
      case "snapshot": return this.#load(event);
      case "appeared": case "spawned": return this.#introduce(event);
      case "configured": return this.#configure(event);
      case "disappeared": case "despawned":
        for (const name of [event.entity, ...event.children ?? []]) this.#remove(name);
        return;
      case "used": return this.#setUsed(event.target, true);
      case "restarted": return this.#setUsed(event.entity, false);
      case "interact":
        if (event.used && event.target) this.#setUsed(event.target, true);
        return;
      // This reason holds only for its own object, because the target may be `once_per_object`.
      case "unfocus": case "denied":
        if (event.reason === "used" && event.object === player && event.target)
          this.#setUsed(event.target, true);
        return;
      default: return this.#change(event);
    }
  }

  /** Returns the synthetic events for the objects that the snapshot lacks, and for the new ones. */
  reconcile(snapshot: SnapshotEvent, player: string): { gone: ServerEvent[], come: ServerEvent[] } {
    const next = new View(this.known, this.clock), { tick } = snapshot;
    next.apply(snapshot, player);
    const disabled = new Map<string, Outage[]>();
    for (const row of snapshot.disabled)
      disabled.set(row.entity, [...disabled.get(row.entity) ?? [], row]);
    return {
      gone: this.#subtract(next).reverse()
        .map(({ entity }) => ({ ev: "disappeared", tick, entity })),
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

  #load({ entities, tick, vars, disabled, used }: SnapshotEvent): void {
    this.clear();
    for (const row of entities) this.#add(row, tick);
    this.#setState(vars, disabled, used);
  }

  #introduce(event: AppearedEvent | SpawnedEvent): void {
    const children = "children" in event ? event.children : undefined;
    for (const row of [event, ...children ?? []]) {
      this.#remove(row.entity);
      this.#add(row, event.tick);
    }
    this.#setState(event.child_vars, event.disabled, event.used);
  }

  #configure(event: ConfiguredEvent): void {
    this.#add(event, event.tick);
    this.#setState({}, event.disabled);
  }

  #add(row: Appearance & { vars?: Vars }, tick: number): void {
    const object = this.objects.get(row.entity) ??
      new TrackedObject(row.entity, this.known, new Placement(this));
    object.describe(row, tick);
    this.#noteMotion(object);
    object.vars = copyVars(row.vars);
    object.enabled = true;
    object.used = this.#used.has(row.entity);
    this.objects.set(row.entity, object);
    this.#measure(object);
  }

  #noteMotion({ entity, placement }: TrackedObject): void {
    if (placement.motion) this.#withMotion.add(entity);
    else this.#withMotion.delete(entity);
  }

  #remove(name: string): void {
    this.#withMotion.delete(name);
    this.#setUsed(name, false);
    this.#size -= this.objects.get(name)?.size ?? 0;
    this.objects.delete(name);
  }

  // An object that no longer fits is dropped whole, so that the view never has a part out of date.
  #measure(object: TrackedObject): void {
    const size = estimateSize([object.description, object.tags, object.vars]);
    this.#size += size - object.size;
    object.size = size;
    const reserve = object.entity === this.#player ? OWN_RESERVE_BYTES : 0;
    if (this.#size > MAX_BYTES + reserve) this.#remove(object.entity);
  }

  #setState(vars: Record<string, Vars> = {}, disabled: readonly Outage[] = [],
            used: readonly string[] = []): void {
    for (const [name, itsVars] of Object.entries(vars)) {
      const object = this.objects.get(name);
      if (!object) continue;
      object.vars = copyVars(itsVars);
      this.#measure(object);
    }
    for (const { entity, component } of disabled) {
      const object = this.objects.get(entity);
      if (object && !component) object.enabled = false;
    }
    for (const name of used) this.#setUsed(name, true);
  }

  #setUsed(name: string, used: boolean): void {
    const object = this.objects.get(name);
    if (object) object.used = used;
    if (this.#used.delete(name)) this.#size -= estimateSize(name);
    if (!used || (!object && this.#size > MAX_BYTES)) return;
    this.#used.add(name);
    this.#size += estimateSize(name);
  }

  #change(event: ServerEvent): void {
    const object = "entity" in event && event.entity && this.objects.get(event.entity);
    if (!object) return;
    switch (event.ev) {
      case "moved": case "teleported":
        return object.placement.report(event, event.tick);
      case "attached": case "detached":
        object.placement.setRide(event);
        this.#noteMotion(object);
        return object.placement.report(event, event.tick);
      case "changed":
        if (event.value === null) Reflect.deleteProperty(object.vars, event.var);
        else object.vars[event.var] = event.value as Scalar;
        return this.#measure(object);
      case "tagged": case "untagged":
        object.tags = object.tags.filter((tag) => tag !== event.tag)
          .concat(event.ev === "tagged" ? [event.tag] : []);
        return this.#measure(object);
      case "enabled": case "disabled":
        if (!event.component) object.enabled = event.ev === "enabled";
    }
  }
}
