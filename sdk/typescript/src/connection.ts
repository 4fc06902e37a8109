// Making a link, losing it, and trying again.
import { TriplineError } from "./error.js";
import { Link, type SocketClass } from "./link.js";
import { CODES_BY_NUMBER, type ServerEvent } from "./messages.js";

export type ClientState = "joining" | "joined" | "reconnecting" | "leaving" | "closed";

export interface Route {
  url: string;
  Socket: SocketClass;
  timeoutMs: number;
  reconnectMs: number;
}

export interface ConnectionOwner {
  hello(): string;
  heard(event: ServerEvent): void;
  /** A try has failed, or with `wasJoined` a link. Another follows. */
  setBack(cause: TriplineError, wasJoined: boolean): void;
  ended(failure: TriplineError | undefined): void;
}

const SHORTEST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 8000;
const LASTING_LINK_MS = 10000; // one that fails sooner does not start the back-off afresh
const FINAL = ["replaced", "version", "forbidden", "bad_value", "limit", "unknown", "malformed"];

export class Connection {
  state: ClientState = "joining";
  link: Link | undefined;
  #lastError: TriplineError | undefined; // of this link
  #setback: TriplineError | undefined;
  #openedAt: number | undefined;
  #tries = 0;
  #lostAt = 0;
  #pause: ReturnType<typeof setTimeout> | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(private route: Route, private owner: ConnectionOwner) {
    this.#dial();
  }

  leave(): void {
    if (this.state === "joined") {
      this.state = "leaving";
      this.link?.leave();
    } else if (this.state === "joining" || this.state === "reconnecting") {
      this.#end(undefined);
    }
  }

  #dial(): void {
    const { url, Socket, timeoutMs } = this.route;
    this.#lastError = this.#openedAt = undefined;
    this.link = new Link(url, Socket, timeoutMs, {
      opened: () => {
        this.#openedAt = performance.now();
        this.link?.send(this.owner.hello());
      },
      heard: (event) => this.#hear(event),
      ended: (cause, byServer) => this.#recover(this.#blame(cause, byServer)),
    });
  }

  #hear(event: ServerEvent): void {
    if (event.ev === "error") {
      const code = CODES_BY_NUMBER.includes(event.code) ? event.code : "unknown";
      this.#lastError = new TriplineError(code, event.message);
    } else if (event.ev === "welcome") {
      this.state = "joined";
      clearTimeout(this.#deadline);
    }
    this.owner.heard(event);
  }

  // A server that hangs up says why in an `error`, and in its close frame. Either may be lost.
  #blame(cause: TriplineError, byServer: boolean): TriplineError {
    const last = this.#lastError;
    const explains = this.state !== "joined" || last?.code === "replaced" ||
      (byServer && last?.code === cause.code);
    return last && explains ? last : cause;
  }

  #recover(cause: TriplineError): void {
    const { reconnectMs } = this.route, now = performance.now();
    const wasJoined = this.state === "joined";
    this.link = undefined;
    if (this.state === "leaving") return this.#end(undefined);
    if (wasJoined) this.#lostAt = now;
    if (this.state === "joining" || FINAL.includes(cause.code) || now - this.#lostAt >= reconnectMs)
      return this.#end(cause);

    if (wasJoined) {
      if (now - (this.#openedAt ?? now) >= LASTING_LINK_MS) this.#tries = 0;
      this.#deadline = setTimeout(() => this.#runOutOfTime(), reconnectMs);
    }
    this.state = "reconnecting";
    this.#setback = cause;
    this.#openedAt = undefined;
    // Between half of the step and all of it, so that a crowd which was cut off together spreads.
    const step = Math.min(SHORTEST_PAUSE_MS * 2 ** this.#tries++, LONGEST_PAUSE_MS);
    this.#pause = setTimeout(() => this.#dial(), step * (1 - Math.random() / 2));
    this.owner.setBack(cause, wasJoined);
  }

  // A try that a server has answered may run on.
  #runOutOfTime(): void {
    if (this.#openedAt === undefined) this.#end(this.#setback);
  }

  #end(failure: TriplineError | undefined): void {
    clearTimeout(this.#pause);
    clearTimeout(this.#deadline);
    this.link?.hangUp(true);
    this.link = undefined;
    this.state = "closed";
    this.owner.ended(failure);
  }
}
