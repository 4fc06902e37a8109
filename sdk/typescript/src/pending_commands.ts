// Commands that wait for a connection, and "keyed" ones, which have an idempotency key and are kept
// until their reply so that they can be resent after a reconnect.
import { TriplineError } from "./error.js";
import type { Command, Scalar, ServerEvent } from "./messages.js";

const MAX_COMMAND = 16 << 20, MAX_UNSENT = 64 << 20;
const MAX_KEYED = 65536; // With more, the room could forget the first keys before a resend.

interface KeyedCommand {
  text: string; // with a unique `ref`, since the game's may be missing or repeated
  ref: Scalar | undefined;
  needsResend: boolean;
}

/** Like JSON.stringify, but it refuses NaN and infinity, and writes a typed array as a list. */
export function encode(message: unknown): string {
  return JSON.stringify(message, (key, value: unknown) => {
    if (typeof value === "number" && !Number.isFinite(value))
      throw new TriplineError("bad_value", `a command has ${value} at "${key}", must be finite`);
    return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
  });
}

export class PendingCommands {
  #queued: string[] = [];
  #queuedSize = 0;
  readonly #keyed = new Map<unknown, KeyedCommand>();
  #keyedSize = 0;
  #serial = 0;

  /**
   * Returns the text to send, and records the keyed commands unless it throws. `bufferedBytes` is
   * what the socket has yet to send.
   */
  prepare(commands: readonly Command[], bufferedBytes: number): string {
    const added = new Map<string, KeyedCommand>();
    const texts = commands.map((command) => {
      if (command.key === undefined || command.key === null) return encode(command);
      const ref = `$key:${++this.#serial}`, text = encode({ ...command, ref });
      added.set(ref, { text, ref: command.ref ?? undefined, needsResend: false });
      return text;
    });
    const text = texts.length === 1 ? texts.join() : `[${texts.join()}]`;
    if (text.length > MAX_COMMAND)
      throw new TriplineError("limit", `the command has ${text.length} bytes, the limit is 16 MiB`);
    if (bufferedBytes + this.#queuedSize + text.length > MAX_UNSENT)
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

  enqueue(text: string): void {
    this.#queued.push(text);
    this.#queuedSize += text.length;
  }

  /** Call this when the connection is lost: every keyed command so far must be sent again. */
  markForResend(): void {
    for (const keyed of this.#keyed.values()) keyed.needsResend = true;
  }

  /** Returns what must be sent on a new connection, in order. */
  flush(): string[] {
    const repeats = [...this.#keyed.values()].filter((keyed) => keyed.needsResend);
    this.#queuedSize = 0;
    return [...repeats.map((keyed) => keyed.text), ...this.#queued.splice(0)];
  }

  /** Restores the game's `ref` in a reply. Returns false for an `ok` it did not ask for. */
  resolve(event: ServerEvent): boolean {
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
    this.#queued = [];
  }
}
