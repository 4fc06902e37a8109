// One WebSocket. It notices a silent server, which TCP takes minutes to do.
import { TriplineError } from "./error.js";
import { CODES_BY_NUMBER, type ServerEvent } from "./messages.js";

/** The browser's WebSocket class, or one like it, such as that of the package `ws`. */
export type SocketClass = new (url: string) => object;

export interface LinkOwner {
  opened(): void;
  heard(event: ServerEvent): void;
  /** `byServer`: it hung up, and its close frame had this error's code. */
  ended(cause: TriplineError, byServer: boolean): void;
}

/** How long a server may take to open the socket, to answer the hello, and to be heard again. */
export interface Patience {
  openingMs: number;
  answerMs: number;
  silenceMs: number;
}

const GOODBYE = 1000, WILL_RETURN = 3000, FIRST_STATUS = 4000;
const PROBE = "$alive";

function parse(data: unknown): ServerEvent[] | undefined {
  try {
    const events: unknown = JSON.parse(data as string);
    if (Array.isArray(events) && events.every((event) => typeof event?.ev === "string"))
      return events;
  } catch {
    // It is no JSON.
  }
  return undefined;
}

export class Link {
  readonly #socket: WebSocket & { terminate?(): void };
  readonly #watch: ReturnType<typeof setInterval>;
  #phase: "calling" | "answered" | "leaving" | "over" = "calling";
  #quietSince = performance.now();
  #askedAt: number | undefined = this.#quietSince; // for a sign of life that has not come yet
  #isOverdue = false;
  #roundTripMs = 0; // of the last probe
  #backlog = 0;

  constructor(url: string, Socket: SocketClass, private patience: Patience,
              private owner: LinkOwner) {
    this.#socket = new Socket(url) as WebSocket;
    this.#socket.onopen = () => owner.opened();
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ code }) => this.#closed(code);
    this.#socket.onerror = () => undefined; // a close follows
    const shortestMs = Math.min(patience.openingMs, patience.silenceMs);
    this.#watch = setInterval(() => this.#mindTheTime(), Math.min(shortestMs / 8, 1000));
  }

  /** Bytes that the network has yet to take. */
  get backlog(): number {
    return this.#socket.bufferedAmount;
  }

  send(text: string): void {
    if (this.#socket.readyState === this.#socket.OPEN) this.#socket.send(text);
  }

  /** Says goodbye behind all that was sent. The link ends when the server has answered. */
  leave(): void {
    this.#phase = "leaving";
    this.#askedAt = performance.now();
    this.#socket.close(GOODBYE);
  }

  /** Its owner hears no more of it. */
  hangUp(goodbye: boolean): void {
    const socket = this.#socket;
    if (this.#phase === "over") return;
    this.#phase = "over";
    clearInterval(this.#watch);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close(goodbye ? GOODBYE : WILL_RETURN);
    socket.terminate?.(); // or a dead connection keeps Node.js running for half a minute
  }

  #receive(data: unknown): void {
    if (this.#phase === "leaving") return;
    this.#quietSince = performance.now();
    if (this.#phase === "answered" && this.#askedAt !== undefined)
      this.#roundTripMs = this.#quietSince - this.#askedAt;
    this.#phase = "answered";
    this.#askedAt = undefined;
    const events = parse(data);
    if (!events) return this.#end("malformed", "a message must be an array of events");
    for (const event of events)
      if (this.#phase === "answered" && !("ref" in event && event.ref === PROBE))
        this.owner.heard(event);
  }

  #closed(code: number): void {
    if (code > FIRST_STATUS)
      this.#end(CODES_BY_NUMBER[code - FIRST_STATUS] ?? "unknown", "the server hung up", true);
    else if (this.#phase === "calling")
      this.#end("network", "cannot connect: no server is there, or it refuses this origin");
    else this.#end("network", "the connection was lost");
  }

  // The wait counts from the question, since a hidden tab's timers may fire once a minute.
  #mindTheTime(): void {
    const now = performance.now(), draining = this.backlog < this.#backlog;
    const wasOverdue = this.#isOverdue;
    this.#backlog = this.backlog;
    this.#isOverdue = false;
    if (this.#askedAt === undefined) {
      if (now - this.#quietSince < this.patience.silenceMs / 4) return;
      this.#askedAt = now;
      this.send(JSON.stringify({ op: "ping", ref: PROBE }));
    } else if (draining) {
      this.#askedAt = now; // the question may be behind a long command
    } else if (now - this.#askedAt > this.#allowedMs()) {
      // If it is the program that was held up, the answer is read before the next look.
      if (!wasOverdue) this.#isOverdue = true;
      else if (this.#phase === "calling") this.#end("timeout", "no server answered in time");
      else this.#end("network", "the server fell silent");
    }
  }

  #allowedMs(): number {
    const { openingMs, answerMs, silenceMs } = this.patience;
    if (this.#phase === "calling")
      return this.#socket.readyState === this.#socket.CONNECTING ? openingMs : answerMs;
    if (this.#phase === "leaving") return answerMs * 0.75;
    return Math.min(silenceMs + 4 * this.#roundTripMs, answerMs) * 0.75;
  }

  #end(code: string, what: string, byServer = false): void {
    const cause = new TriplineError(code, `${new URL(this.#socket.url).host}: ${what}`);
    this.hangUp(false);
    this.owner.ended(cause, byServer);
  }
}
