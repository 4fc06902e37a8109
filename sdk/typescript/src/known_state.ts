// The overlaps, focuses and holds that the client has seen begin and has not yet seen end. They
// yield the synthetic events after a reconnect, and when the client closes.
import type {
  Attention, EnterEvent, FocusEvent, HoldEvent, ServerEvent, SnapshotEvent,
} from "./messages.js";

type Entry = EnterEvent | FocusEvent | HoldEvent;
type Kind = Entry["ev"];

const KINDS: readonly Kind[] = ["hold", "focus", "enter"]; // in the order in which they end
const NO_POSITION = { at: 0, pos: [0, 0, 0], velocity: [0, 0, 0] } as const;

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

export class KnownState {
  // Indexed by kind, then by trigger or target, then by object or interactor.
  #entries = this.#emptyIndex();
  #count = 0;

  /** @param limit Once there are this many entries, only the player's own are added. */
  constructor(private limit: number) {}

  apply(event: ServerEvent, player: string | undefined): void {
    switch (event.ev) {
      case "snapshot": return this.#load(event, player);
      case "enter": case "focus": case "hold": return this.#add({ ...event }, player);
      case "exit": return this.#remove("enter", event.trigger, event.object);
      case "empty": return this.#remove("enter", event.trigger);
      case "unfocus": return this.#removeFor("focus", event);
      case "hold_end": case "interact": return this.#removeFor("hold", event);
      case "disabled": if (event.component === "trigger") this.#remove("enter", event.entity);
    }
  }

  /** Returns end events for what the snapshot lacks, then begin events for what is new in it. */
  reconcile(snapshot: SnapshotEvent, player: string | undefined, reason: string): ServerEvent[] {
    const inSnapshot = new KnownState(this.limit);
    inSnapshot.apply(snapshot, player);
    return [...this.#subtract(inSnapshot).map((entry) => endOf(entry, snapshot.tick, reason)),
            ...inSnapshot.#subtract(this)];
  }

  /** Returns an end event for each entry of one object. */
  endObject(object: string | undefined, tick: number): ServerEvent[] {
    return this.#subtract(new KnownState(0)).filter((entry) => entry.object === object)
      .map((entry) => endOf(entry, tick, "disconnected"));
  }

  #emptyIndex(): Record<Kind, Map<string | null, Map<string, Entry>>> {
    return { hold: new Map(), focus: new Map(), enter: new Map() };
  }

  #load({ tick, inside, inside_ids, focused }: SnapshotEvent, player: string | undefined): void {
    this.#entries = this.#emptyIndex();
    this.#count = 0;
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
    const actors = this.#entries[entry.ev].get(subject) ?? new Map<string, Entry>();
    if (!actors.has(actor)) this.#count++;
    this.#entries[entry.ev].set(subject, actors.set(actor, entry));
  }

  #removeFor(kind: Kind, { target, interactor }: Attention): void {
    this.#remove(kind, target, interactor);
  }

  #remove(kind: Kind, subject: string | null, actor?: string): void {
    const actors = this.#entries[kind].get(subject);
    if (!actors) return;
    this.#count -= actors.size;
    if (actor === undefined) actors.clear();
    else actors.delete(actor);
    this.#count += actors.size;
    if (actors.size === 0) this.#entries[kind].delete(subject);
  }

  #subtract(others: KnownState): Entry[] {
    return KINDS.flatMap((kind) => [...this.#entries[kind]].flatMap(([subject, actors]) =>
      [...actors].filter(([actor]) => !others.#entries[kind].get(subject)?.has(actor))
        .map(([, entry]) => entry)));
  }
}
