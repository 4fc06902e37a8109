// One WebSocket connection. It pings the server to detect silence, which would take TCP minutes.
import { TriplineError } from "./error.js";
import { CODES_BY_NUMBER, type ServerEvent } from "./messages.js";

/** The browser's WebSocket class, or one like it, such as that of the package `ws`. */
export type SocketClass = new (url: string) => object;

export interface ConnectionOwner {
  onOpen(): void;
  onEvent(event: ServerEvent): void;
  /** An event of this tick has arrived. That may be the answer to a ping, which is no onEvent. */
  onTick(tick: number): void;
  /** Whether a quiet server should be pinged every second, to learn its tick. */
  needsTicks(): boolean;
  /** `byServer` is true if the error's code came from the server's close frame. */
  onClose(cause: TriplineError, byServer: boolean): void;
}

/** How long a server may take to open the socket and to answer the hello, and may stay silent. */
export interface Timeouts {
  connectMs: number;
  answerMs: number;
  silenceMs: number;
}

const GOODBYE = 1000, WILL_RETURN = 3000, FIRST_STATUS = 4000;
const PING_REF = "$alive";
const MAX_PROBE_INTERVAL_MS = 1000;
const UNKNOWN_CAUSE = "no server is there, its certificate is not trusted, or it refuses this " +
  "origin or unencrypted clients";

function parse(data: unknown): ServerEvent[] | undefined {
  try {
    const events: unknown = JSON.parse(data as string);
    if (Array.isArray(events) && events.every((event) => typeof event?.ev === "string"))
      return events;
  } catch {
    // It is not valid JSON.
  }
  return undefined;
}

export class Connection {
  readonly #socket: WebSocket & { terminate?(): void };
  readonly #livenessTimer: ReturnType<typeof setInterval>;
  #phase: "connecting" | "established" | "leaving" | "closed" = "connecting";
  #quietSince = performance.now();
  #awaitingSince: number | undefined = this.#quietSince; // when the unanswered request went out
  #isOverdue = false;
  #roundTripMs = 0; // of the last ping
  #lastBuffered = 0;
  #socketError: string | undefined;

  constructor(url: string, Socket: SocketClass, private timeouts: Timeouts,
              private owner: ConnectionOwner) {
    this.#socket = new Socket(url) as WebSocket;
    this.#socket.onopen = () => owner.onOpen();
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ code }) => this.#closed(code);
    // A close event follows. Node.js gives a cause, such as a bad certificate, but browsers do not.
    this.#socket.onerror = (event) => (this.#socketError = (event as ErrorEvent).message);
    const shortestMs = Math.min(timeouts.connectMs, timeouts.silenceMs);
    this.#livenessTimer =
      setInterval(() => this.#probe(), Math.min(shortestMs / 8, MAX_PROBE_INTERVAL_MS));
  }

  get bufferedBytes(): number {
    return this.#socket.bufferedAmount;
  }

  send(text: string): void {
    if (this.#socket.readyState === this.#socket.OPEN) this.#socket.send(text);
  }

  /** Flushes and closes. The connection ends when the server has confirmed the close. */
  leave(): void {
    this.#phase = "leaving";
    this.#awaitingSince = performance.now();
    this.#socket.close(GOODBYE);
  }

  /** Closes without notifying the owner. With `goodbye`, the player leaves the room at once. */
  disconnect(goodbye: boolean): void {
    const socket = this.#socket;
    if (this.#phase === "closed") return;
    this.#phase = "closed";
    clearInterval(this.#livenessTimer);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close(goodbye ? GOODBYE : WILL_RETURN);
    socket.terminate?.(); // Otherwise a dead connection keeps Node.js running for 30 seconds.
  }

  #receive(data: unknown): void {
    if (this.#phase === "leaving") return;
    this.#quietSince = performance.now();
    if (this.#phase === "established" && this.#awaitingSince !== undefined)
      this.#roundTripMs = this.#quietSince - this.#awaitingSince;
    this.#phase = "established";
    this.#awaitingSince = undefined;
    const events = parse(data);
    if (!events) return this.#end("malformed", "a message must be an array of events");
    for (const event of events) {
      if (this.#phase !== "established") return;
      this.owner.onTick(event.tick);
      if (!("ref" in event && event.ref === PING_REF)) this.owner.onEvent(event);
    }
  }

  #closed(code: number): void {
    if (code > FIRST_STATUS)
      this.#end(CODES_BY_NUMBER[code - FIRST_STATUS] ?? "unknown", "the server hung up", true);
    else if (this.#phase === "connecting")
      this.#end("network", `cannot connect: ${this.#socketError || UNKNOWN_CAUSE}`);
    else this.#end("network", "the connection was lost");
  }

  // Pings a quiet server, and ends the connection if the answer is overdue.
  // The timeout counts from the ping, because a hidden tab's timers may fire only once a minute.
  #probe(): void {
    const now = performance.now(), draining = this.bufferedBytes < this.#lastBuffered;
    const wasOverdue = this.#isOverdue;
    this.#lastBuffered = this.bufferedBytes;
    this.#isOverdue = false;
    if (this.#awaitingSince === undefined) {
      const quietMs = now - this.#quietSince;
      const needsTick = this.owner.needsTicks() && quietMs >= MAX_PROBE_INTERVAL_MS / 2;
      if (quietMs < this.timeouts.silenceMs / 4 && !needsTick) return;
      this.#awaitingSince = now;
      this.send(JSON.stringify({ op: "ping", ref: PING_REF }));
    } else if (draining) {
      this.#awaitingSince = now; // The ping may be queued behind a long command.
    } else if (now - this.#awaitingSince > this.#allowedMs()) {
      // Wait one more interval: if the program was stalled, it will have read the answer by then.
      if (!wasOverdue) this.#isOverdue = true;
      else if (this.#phase === "connecting") this.#end("timeout", "no server answered in time");
      else this.#end("network", "the server fell silent");
    }
  }

  #allowedMs(): number {
    const { connectMs, answerMs, silenceMs } = this.timeouts;
    if (this.#phase === "connecting")
      return this.#socket.readyState === this.#socket.CONNECTING ? connectMs : answerMs;
    if (this.#phase === "leaving") return answerMs * 0.75;
    return Math.min(silenceMs + 4 * this.#roundTripMs, answerMs) * 0.75;
  }

  #end(code: string, message: string, byServer = false): void {
    const cause = new TriplineError(code, `${new URL(this.#socket.url).host}: ${message}`);
    this.disconnect(false);
    this.owner.onClose(cause, byServer);
  }
}
