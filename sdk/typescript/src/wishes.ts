// What the game has subscribed to, which a server forgets with the connection.
import {
  EVENT_KINDS, type Command, type ServerEvent, type SubscribeCommand,
} from "./messages.js";

const NAMED_BY = ["entity", "object", "collider", "trigger", "controller", "interactor", "target"];
const MAX_HERTZ = 240;

function listOf(given: unknown): unknown[] | undefined {
  return given === undefined || given === null ? undefined : [given].flat();
}

export class Wishes {
  /** For the next hello. */
  events: unknown[] | undefined;
  #entities = new Set<unknown>();
  #positions = 0;

  /** Passes over all but a sound `subscribe`, since a hello with a bad one would be refused. */
  note(command: Command): void {
    if (command.op !== "subscribe") return;
    const events = listOf(command.events), entities = listOf(command.entities);
    const positions = command.positions ?? this.#positions;
    const sound = Object.keys(command).every(
      (key) => ["op", "ref", "key", "events", "entities", "positions"].includes(key)) &&
      (events ?? []).every((kind) => EVENT_KINDS.includes(kind as string)) &&
      (entities ?? []).every((name) => typeof name === "string" && name !== "") &&
      typeof positions === "number" && positions >= 0 && positions <= MAX_HERTZ;
    if (!sound) return;
    this.events = events ?? this.events;
    this.#entities = entities ? new Set(entities) : this.#entities;
    this.#positions = positions;
  }

  coversKind(event: ServerEvent): boolean {
    return this.events?.includes(event.ev) ?? true;
  }

  coversNames(event: ServerEvent): boolean {
    return this.#entities.size === 0 ||
      NAMED_BY.some((field) => this.#entities.has(Reflect.get(event, field)));
  }

  /** What a hello cannot say. */
  renewal(): SubscribeCommand | undefined {
    if (this.#entities.size === 0 && this.#positions === 0) return undefined;
    const entities = [...this.#entities] as string[];
    return { op: "subscribe", entities, positions: this.#positions };
  }
}
