// Remembers what the game has subscribed to, because a server forgets that with the connection. It
// also filters the events that the server has not filtered, such as those that only the view needs.
import {
  EVENT_KINDS, type Command, type EventKind, type ServerEvent, type SubscribeCommand,
} from "./messages.js";

const ENTITY_FIELDS =
  ["entity", "object", "collider", "trigger", "controller", "interactor", "target"];
// These arrive whatever the game has subscribed to, except a backend's copy of a `denied`.
const REPLIES = ["ok", "result", "pong", "denied", "error", "welcome", "snapshot"];
// `moved` and `denied` arrive whatever the kinds are.
const VIEW_KINDS: readonly EventKind[] = [
  "appeared", "disappeared", "spawned", "despawned", "configured", "teleported", "enter", "exit",
  "empty", "focus", "unfocus", "hold", "hold_end", "interact", "used", "restarted", "changed",
  "tagged", "untagged", "enabled", "disabled", "attached", "detached",
];
const MAX_HERTZ = 240;

function listOf<Item>(given: Item | readonly Item[] | undefined | null): Item[] | undefined {
  return given === undefined || given === null ? undefined : [given].flat() as Item[];
}

// An invalid one is sent as it is, so that the server reports what is wrong.
function isValidSubscribe(command: Command): command is SubscribeCommand {
  if (command.op !== "subscribe") return false;
  const positions = command.positions ?? 0;
  return Object.keys(command).every(
    (key) => ["op", "ref", "key", "events", "entities", "positions"].includes(key)) &&
    (listOf(command.events) ?? []).every((kind) => EVENT_KINDS.includes(kind)) &&
    (listOf(command.entities) ?? []).every((name) => typeof name === "string" && name !== "") &&
    typeof positions === "number" && positions >= 0 && positions <= MAX_HERTZ;
}

export class Subscriptions {
  #events: EventKind[] | undefined;
  #entities = new Set<string>();
  #positions = 0;

  /**
   * @param isWidened A view needs more events than the game may want. The server is then asked for
   * those kinds too and for all entities, and the client does the filtering.
   */
  constructor(private isWidened: boolean) {}

  /** The event kinds that the next hello asks for. */
  get events(): EventKind[] | undefined { return this.#kindsForServer(this.#events); }

  get hasPositions(): boolean { return this.#positions > 0; }

  /** Returns the command to send in place of the game's. */
  widen(command: Command): Command {
    if (!this.isWidened || !isValidSubscribe(command)) return command;
    // An empty list still makes the server report all positions, as any `entities` does.
    return { ...command, events: this.#kindsForServer(listOf(command.events)),
             entities: command.entities && [] };
  }

  record(command: Command): void {
    if (!isValidSubscribe(command)) return;
    this.#events = listOf(command.events) ?? this.#events;
    this.#entities = new Set(listOf(command.entities) ?? this.#entities);
    this.#positions = command.positions ?? this.#positions;
  }

  /** Whether the game wants an event that the client has generated. */
  match(event: ServerEvent): boolean {
    return this.#matchKind(event) && this.#matchEntities(event);
  }

  /** Whether the game wants an event from the server. */
  matchReceived(event: ServerEvent, hasRejoined: boolean): boolean {
    const isDenialCopy = event.ev === "denied" && event.seq !== undefined;
    if (REPLIES.includes(event.ev) && !isDenialCopy) return true;
    if (this.isWidened && VIEW_KINDS.includes(event.ev)) return this.match(event);
    // After a rejoin the server does not filter by entity until the subscription is renewed.
    return !(this.isWidened || hasRejoined) || this.#matchEntities(event);
  }

  /** Returns a `subscribe` for the entities and the position rate, which a hello cannot carry. */
  renewCommand(): SubscribeCommand | undefined {
    const entities = this.#entitiesForServer();
    if (entities.length === 0 && this.#positions === 0) return undefined;
    return { op: "subscribe", entities, positions: this.#positions };
  }

  /** A token may overrule the game's role. Returns a `subscribe` if the server must be told. */
  setWidened(isWidened: boolean): SubscribeCommand | undefined {
    if (isWidened === this.isWidened) return undefined;
    this.isWidened = isWidened;
    if (!this.#events && this.#entities.size === 0) return undefined;
    return { op: "subscribe", events: this.events, entities: this.#entitiesForServer() };
  }

  #kindsForServer(wanted: EventKind[] | undefined): EventKind[] | undefined {
    return wanted && this.isWidened ? [...new Set([...wanted, ...VIEW_KINDS])] : wanted;
  }

  #entitiesForServer(): string[] {
    return this.isWidened ? [] : [...this.#entities];
  }

  #matchKind(event: ServerEvent): boolean {
    return this.#events?.includes(event.ev) ?? true;
  }

  #matchEntities(event: ServerEvent): boolean {
    return this.#entities.size === 0 ||
      ENTITY_FIELDS.some((field) => this.#entities.has(Reflect.get(event, field)));
  }
}
