// The overlaps, focuses and holds that the client has seen begin and has not yet seen end. They
// answer the game's queries, and yield the synthetic events after a reconnect or a close.
import type {
  AppearedEvent, Attention, EnterEvent, FocusEvent, HoldEvent, ServerEvent, SnapshotEvent,
} from "./messages.js";

/** Everything that is needed to draw a "Press E" prompt. */
export interface Focused {
  readonly target: string;
  readonly interactor: string;
  readonly prompt?: string;
  /** Seconds for which the key must stay down. */
  readonly hold: number;
  readonly index: number;
}

/** One object's visits and focuses. The lists are never modified, so the game may keep them. */
interface Relations {
  readonly inside: readonly string[];
  readonly focused: readonly Focused[];
}

type Entry = EnterEvent | FocusEvent | HoldEvent;
type Kind = Entry["ev"];

const KINDS: readonly Kind[] = ["hold", "focus", "enter"]; // in the order in which they end
const NO_POSITION = { at: 0, pos: [0, 0, 0], velocity: [0, 0, 0] } as const;
const NO_RELATIONS: Relations = { inside: [], focused: [] };

function keyOf(entry: Entry): [subject: string | null, actor: string] {
  return entry.ev === "enter" ? [entry.trigger, entry.object] : [entry.target, entry.interactor];
}

function endOf(entry: Entry, tick: number, reason: string): ServerEvent {
  if (entry.ev === "enter")
    return { ev: "exit", tick, trigger: entry.trigger, id: entry.id, object: entry.object, reason,
             ...NO_POSITION };
  const { interactor, interactor_id, object, target, index } = entry;
  const fields = { tick, interactor, interactor_id, object, target, index };
  return entry.ev === "hold" ? { ev: "hold_end", ...fields } : { ev: "unfocus", reason, ...fields };
}

function listRelations(entries: Iterable<Entry>): Relations {
  const inside: string[] = [], focused: Focused[] = [];
  for (const entry of entries) {
    if (entry.ev === "enter") inside.push(entry.trigger);
    if (entry.ev !== "focus" || !entry.target) continue;
    const { target, interactor, prompt, hold = 0, index } = entry;
    focused.push({ target, interactor, prompt, hold, index });
  }
  return { inside, focused: focused.reverse() };
}

export class KnownState {
  // Indexed by kind, then by trigger or target, then by object or interactor.
  #entries = this.#emptyIndex();
  // The same entries by object, oldest first. `relations` is made when the game asks for it.
  readonly #byObject = new Map<string, { entries: Set<Entry>, relations?: Relations }>();
  #count = 0;

  /** @param limit Once there are this many entries, only the player's own are added. */
  constructor(private limit: number) {}

  apply(event: ServerEvent, player: string | undefined): void {
    switch (event.ev) {
      case "snapshot":
        this.clear();
        return this.#addRows(event, player);
      case "appeared": return this.#addRows(event, player);
      case "disappeared": return this.#removeObject(event.entity);
      case "enter": case "focus": case "hold": return this.#add({ ...event }, player);
      case "exit": return this.#remove("enter", event.trigger, event.object);
      case "empty": return this.#remove("enter", event.trigger);
      case "unfocus": return this.#removeFor("focus", event);
      case "hold_end": case "interact": return this.#removeFor("hold", event);
      case "disabled": if (event.component === "trigger") this.#remove("enter", event.entity);
    }
  }

  clear(): void {
    this.#entries = this.#emptyIndex();
    this.#byObject.clear();
    this.#count = 0;
  }

  relationsOf(object: string | undefined): Relations {
    const found = object && this.#byObject.get(object);
    return found ? (found.relations ??= listRelations(found.entries)) : NO_RELATIONS;
  }

  /** Returns end events for what the snapshot lacks, and begin events for what is new in it. */
  reconcile(snapshot: SnapshotEvent, player: string | undefined,
            reason: string): { ends: ServerEvent[], begins: ServerEvent[] } {
    const inSnapshot = new KnownState(this.limit);
    inSnapshot.apply(snapshot, player);
    return { ends: this.#subtract(inSnapshot).map((entry) => endOf(entry, snapshot.tick, reason)),
             begins: inSnapshot.#subtract(this) };
  }

  /** Returns an end event for each entry of one object. */
  endObject(object: string | undefined, tick: number): ServerEvent[] {
    return this.#subtract(new KnownState(0)).filter((entry) => entry.object === object)
      .map((entry) => endOf(entry, tick, "disconnected"));
  }

  #emptyIndex(): Record<Kind, Map<string | null, Map<string, Entry>>> {
    return { hold: new Map(), focus: new Map(), enter: new Map() };
  }

  #addRows({ tick, inside, inside_ids, focused }: SnapshotEvent | AppearedEvent,
           player: string | undefined): void {
    inside.forEach((row, at) =>
      this.#add({ ev: "enter", tick, ...row, id: inside_ids?.[at] ?? -1, ...NO_POSITION }, player));
    for (const row of focused) this.#add({ ev: "focus", tick, ...row }, player);
  }

  #add(entry: Entry, player: string | undefined): void {
    const [subject, actor] = keyOf(entry);
    // Other objects' holds are not tracked, because no snapshot says whether they still go on. The
    // client's own hold is known to end with its connection.
    const optional = entry.ev === "hold" || this.#count >= this.limit;
    if (!subject || (optional && entry.object !== player)) return;
    this.#remove(entry.ev, subject, actor);
    const actors = this.#entries[entry.ev].get(subject) ?? new Map<string, Entry>();
    this.#entries[entry.ev].set(subject, actors.set(actor, entry));
    const entries = this.#byObject.get(entry.object)?.entries ?? new Set();
    this.#byObject.set(entry.object, { entries: entries.add(entry) });
    this.#count++;
  }

  #removeObject(object: string): void {
    for (const entry of this.#byObject.get(object)?.entries ?? [])
      this.#remove(entry.ev, ...keyOf(entry));
  }

  #removeFor(kind: Kind, { target, interactor }: Attention): void {
    this.#remove(kind, target, interactor);
  }

  #remove(kind: Kind, subject: string | null, actor?: string): void {
    const actors = this.#entries[kind].get(subject);
    if (!actors) return;
    for (const name of actor === undefined ? actors.keys() : [actor]) {
      const entry = actors.get(name), entries = entry && this.#byObject.get(entry.object)?.entries;
      if (!entries) continue;
      actors.delete(name);
      entries.delete(entry);
      if (entries.size > 0) this.#byObject.set(entry.object, { entries });
      else this.#byObject.delete(entry.object);
      this.#count--;
    }
    if (actors.size === 0) this.#entries[kind].delete(subject);
  }

  #subtract(others: KnownState): Entry[] {
    return KINDS.flatMap((kind) => [...this.#entries[kind]].flatMap(([subject, actors]) =>
      [...actors].filter(([actor]) => !others.#entries[kind].get(subject)?.has(actor))
        .map(([, entry]) => entry)));
  }
}
