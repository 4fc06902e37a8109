// Remembers what the game has subscribed to, because a server forgets that with the connection. It
// also filters the events that the server has not filtered.
import {
  EVENT_KINDS, type Command, type ServerEvent, type SubscribeCommand,
} from "./messages.js";

const ENTITY_FIELDS =
  ["entity", "object", "collider", "trigger", "controller", "interactor", "target"];
const REPLIES = ["ok", "result", "pong", "denied", "error", "welcome", "snapshot"];
const MAX_HERTZ = 240;

/** A reply arrives whatever the game has subscribed to. */
export function isReply(event: ServerEvent): boolean {
  return REPLIES.includes(event.ev);
}

function listOf(given: unknown): unknown[] | undefined {
  return given === undefined || given === null ? undefined : [given].flat();
}

export class Subscriptions {
  /** The event kinds, which the next hello carries. */
  events: unknown[] | undefined;
  #entities = new Set<unknown>();
  #positions = 0;

  /** Ignores any command except a valid `subscribe`, since an invalid one would fail the hello. */
  record(command: Command): void {
    if (command.op !== "subscribe") return;
    const events = listOf(command.events), entities = listOf(command.entities);
    const positions = command.positions ?? this.#positions;
    const isValid = Object.keys(command).every(
      (key) => ["op", "ref", "key", "events", "entities", "positions"].includes(key)) &&
      (events ?? []).every((kind) => EVENT_KINDS.includes(kind as string)) &&
      (entities ?? []).every((name) => typeof name === "string" && name !== "") &&
      typeof positions === "number" && positions >= 0 && positions <= MAX_HERTZ;
    if (!isValid) return;
    this.events = events ?? this.events;
    this.#entities = entities ? new Set(entities) : this.#entities;
    this.#positions = positions;
  }

  matchKind(event: ServerEvent): boolean {
    return this.events?.includes(event.ev) ?? true;
  }

  matchEntities(event: ServerEvent): boolean {
    return this.#entities.size === 0 ||
      ENTITY_FIELDS.some((field) => this.#entities.has(Reflect.get(event, field)));
  }

  /** Returns a `subscribe` for the entities and the position rate, which a hello cannot carry. */
  renewCommand(): SubscribeCommand | undefined {
    if (this.#entities.size === 0 && this.#positions === 0) return undefined;
    const entities = [...this.#entities] as string[];
    return { op: "subscribe", entities, positions: this.#positions };
  }
}
