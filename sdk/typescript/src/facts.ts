// What a client has heard begin and not end, from which it makes up what no server can tell it.
import type {
  Attention, EnterEvent, FocusEvent, HoldEvent, ServerEvent, SnapshotEvent,
} from "./messages.js";

type Beginning = EnterEvent | FocusEvent | HoldEvent;
type Kind = Beginning["ev"];

const KINDS: readonly Kind[] = ["hold", "focus", "enter"]; // in the order in which they end
const NOWHERE = { at: 0, pos: [0, 0, 0], velocity: [0, 0, 0] } as const;

function keyOf(fact: Beginning): [subject: string | null, party: string] {
  return fact.ev === "enter" ? [fact.trigger, fact.object] : [fact.target, fact.interactor];
}

function endOf(fact: Beginning, tick: number, reason: string): ServerEvent {
  if (fact.ev === "enter")
    return { ev: "exit", tick, trigger: fact.trigger, id: fact.id, object: fact.object, reason,
             ...NOWHERE };
  const { interactor, interactor_id, object, target, index } = fact;
  const fields = { tick, interactor, interactor_id, object, target, index };
  return fact.ev === "hold" ? { ev: "hold_end", ...fields } : { ev: "unfocus", reason, ...fields };
}

export class Facts {
  // By kind, then by trigger or target, then by visitor or interactor.
  #all = this.#none();
  #count = 0;

  /** @param limit Past it, only facts about the client's own object are added. */
  constructor(private limit: number) {}

  apply(event: ServerEvent, own: string | undefined): void {
    switch (event.ev) {
      case "snapshot": return this.#load(event, own);
      case "enter": case "focus": case "hold": return this.#begin({ ...event }, own);
      case "exit": return this.#end("enter", event.trigger, event.object);
      case "empty": return this.#end("enter", event.trigger);
      case "unfocus": return this.#endFor("focus", event);
      case "hold_end": case "interact": return this.#endFor("hold", event);
      case "disabled": if (event.component === "trigger") this.#end("enter", event.entity);
    }
  }

  /** Ends what the snapshot lacks, and then begins what is new in it. */
  reconcile(snapshot: SnapshotEvent, own: string | undefined, reason: string): ServerEvent[] {
    const now = new Facts(this.limit);
    now.apply(snapshot, own);
    return [...this.#without(now).map((fact) => endOf(fact, snapshot.tick, reason)),
            ...now.#without(this)];
  }

  /** Ends all that is about one object. */
  part(object: string | undefined, tick: number): ServerEvent[] {
    return this.#without(new Facts(0)).filter((fact) => fact.object === object)
      .map((fact) => endOf(fact, tick, "disconnected"));
  }

  #none(): Record<Kind, Map<string | null, Map<string, Beginning>>> {
    return { hold: new Map(), focus: new Map(), enter: new Map() };
  }

  #load({ tick, inside, inside_ids, focused }: SnapshotEvent, own: string | undefined): void {
    this.#all = this.#none();
    this.#count = 0;
    inside.forEach((row, at) =>
      this.#begin({ ev: "enter", tick, ...row, id: inside_ids?.[at] ?? -1, ...NOWHERE }, own));
    for (const row of focused) this.#begin({ ev: "focus", tick, ...row }, own);
  }

  #begin(fact: Beginning, own: string | undefined): void {
    const [subject, party] = keyOf(fact);
    // No snapshot tells whether another's hold goes on, but one's own ends with the link.
    const optional = fact.ev === "hold" || this.#count >= this.limit;
    if (!subject || (optional && fact.object !== own)) return;
    const parties = this.#all[fact.ev].get(subject) ?? new Map<string, Beginning>();
    if (!parties.has(party)) this.#count++;
    this.#all[fact.ev].set(subject, parties.set(party, fact));
  }

  #endFor(kind: Kind, { target, interactor }: Attention): void {
    this.#end(kind, target, interactor);
  }

  #end(kind: Kind, subject: string | null, party?: string): void {
    const parties = this.#all[kind].get(subject);
    if (!parties) return;
    this.#count -= parties.size;
    if (party === undefined) parties.clear();
    else parties.delete(party);
    this.#count += parties.size;
    if (parties.size === 0) this.#all[kind].delete(subject);
  }

  #without(others: Facts): Beginning[] {
    return KINDS.flatMap((kind) => [...this.#all[kind]].flatMap(([subject, parties]) =>
      [...parties].filter(([party]) => !others.#all[kind].get(subject)?.has(party))
        .map(([, fact]) => fact)));
  }
}
