// Commands that wait for a link, and those with a `key` that wait for their reply.
import { TriplineError } from "./error.js";
import type { Command, Scalar, ServerEvent } from "./messages.js";

const MAX_COMMAND = 16 << 20, MAX_UNSENT = 64 << 20;
const MAX_KEYED = 65536; // with more, the room could forget the first keys before their repeats

interface Keyed {
  text: string; // with a `ref` of ours, since the game's may be absent or used twice
  ref: Scalar | undefined;
  wasSent: boolean;
}

/** JSON, but NaN does not turn into null, nor a typed array into a map. */
export function encode(message: unknown): string {
  return JSON.stringify(message, (key, value: unknown) => {
    if (typeof value === "number" && !Number.isFinite(value))
      throw new TriplineError("bad_value", `a command has ${value} at "${key}", must be finite`);
    return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
  });
}

export class Outbox {
  #waiting: string[] = [];
  #waitingSize = 0;
  readonly #keyed = new Map<unknown, Keyed>();
  #keyedSize = 0;
  #serial = 0;

  /** The text to send. Nothing is kept if it throws. `backlog` is what the link has not sent. */
  prepare(commands: readonly Command[], backlog: number): string {
    const added = new Map<string, Keyed>();
    const texts = commands.map((command) => {
      if (command.key === undefined || command.key === null) return encode(command);
      const ref = `$key:${++this.#serial}`, text = encode({ ...command, ref });
      added.set(ref, { text, ref: command.ref ?? undefined, wasSent: false });
      return text;
    });
    const text = texts.length === 1 ? texts.join() : `[${texts.join()}]`;
    if (text.length > MAX_COMMAND)
      throw new TriplineError("limit", `the command has ${text.length} bytes, the limit is 16 MiB`);
    if (backlog + this.#waitingSize + text.length > MAX_UNSENT)
      throw new TriplineError("limit", "the server has yet to take 64 MiB of commands");
    if (added.size > 0 &&
        (this.#keyed.size + added.size > MAX_KEYED || this.#keyedSize > MAX_UNSENT))
      throw new TriplineError(
        "limit", `${MAX_KEYED} commands with a key, or 64 MiB of them, await replies`);
    for (const [ref, keyed] of added) {
      this.#keyed.set(ref, keyed);
      this.#keyedSize += keyed.text.length;
    }
    return text;
  }

  hold(text: string): void {
    this.#waiting.push(text);
    this.#waitingSize += text.length;
  }

  /** The link that took all so far is lost. */
  doubt(): void {
    for (const keyed of this.#keyed.values()) keyed.wasSent = true;
  }

  /** What a new link must take, in order. */
  flush(): string[] {
    const repeats = [...this.#keyed.values()].filter((keyed) => keyed.wasSent);
    this.#waitingSize = 0;
    return [...repeats.map((keyed) => keyed.text), ...this.#waiting.splice(0)];
  }

  /** Puts the game's own `ref` back. False if that leaves an `ok` that nobody has asked for. */
  settle(event: ServerEvent): boolean {
    if (!("ref" in event)) return true;
    const keyed = this.#keyed.get(event.ref);
    if (!keyed) return true;
    this.#keyed.delete(event.ref);
    this.#keyedSize -= keyed.text.length;
    if (keyed.ref === undefined) delete event.ref;
    else event.ref = keyed.ref;
    return keyed.ref !== undefined || event.ev !== "ok";
  }

  clear(): void {
    this.#keyed.clear();
    this.#waiting = [];
  }
}
