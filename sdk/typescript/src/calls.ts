// Matches the replies to commands that were sent with `call` to their promises.
import { TriplineError } from "./error.js";
import type { Command, ServerEvent } from "./messages.js";

interface Call {
  keyed: boolean; // The command has an idempotency key, so it survives a reconnect.
  resolve(reply: ServerEvent): void;
  reject(error: TriplineError): void;
}

export class Calls {
  readonly #waiting = new Map<unknown, Call>();
  #count = 0;

  begin(command: Command, send: (command: Command) => void): Promise<ServerEvent> {
    return new Promise((resolve, reject) => {
      const ref = `$call:${++this.#count}`;
      send({ ...command, ref });
      this.#waiting.set(ref, { keyed: (command.key ?? null) !== null, resolve, reject });
    });
  }

  /** Settles the call that the event answers. Returns false if there is none. */
  settle(event: ServerEvent): boolean {
    const ref = "ref" in event ? event.ref : undefined, call = this.#waiting.get(ref);
    if (event.ev === "error") call?.reject(new TriplineError(event.code, event.message));
    else call?.resolve(event);
    return this.#waiting.delete(ref);
  }

  fail(error: TriplineError, keyedToo: boolean): void {
    for (const [ref, call] of this.#waiting) {
      if (call.keyed && !keyedToo) continue;
      this.#waiting.delete(ref);
      call.reject(error);
    }
  }
}
