// One WebSocket connection to one room, as a backend.
import { token } from "./login.js";

/** @typedef {{ev: string, tick: number} & Record<string, any>} RoomEvent */

const TIMEOUT_MS = 30_000;

export const NO_ANSWER = "the room does not answer";

export class Connection {
  /** @type {Map<number, (reply: RoomEvent) => void>} */
  #waiting = new Map();
  #lastRef = 0;
  #socket;
  #onClose;
  #lastError = "";
  #heardAt = performance.now();
  live = false; // from the `welcome` until the connection closes
  closed = false;

  /**
   * @param {{room: string, as?: string, events?: string[], snapshot?: boolean}} hello
   * @param {(event: RoomEvent) => void} onEvent also gets replies, in order with the events
   * @param {(why: string) => void} onClose
   */
  constructor(hello, onEvent, onClose) {
    this.#onClose = onClose;
    const address = new URL("v1/ws", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    const deadline = setTimeout(() => this.live || this.close(), TIMEOUT_MS);
    this.#socket.onopen = () =>
      this.send({ op: "hello", role: "backend", any_room: true, token: token() || undefined,
        ...hello });
    this.#socket.onclose = () => this.close(this.#lastError);
    this.#socket.onmessage = ({ data }) => {
      this.#heardAt = performance.now();
      for (const event of /** @type {RoomEvent[]} */ (JSON.parse(data))) {
        if (event.ev === "welcome") {
          this.live = true;
          clearTimeout(deadline);
        }
        this.#lastError = event.ev === "error" && !event.ref ? event.message : "";
        onEvent(event);
        if (this.closed) return;
        this.#waiting.get(event.ref)?.(event);
      }
    };
  }

  /** For how many milliseconds the room has owed an answer, and has sent nothing. */
  get silence() {
    const isWaiting = this.live ? this.#waiting.size > 0 : !this.closed;
    return isWaiting ? performance.now() - this.#heardAt : 0;
  }

  /** @param {object} command */
  send(command) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(command));
  }

  /**
   * Sends a command and resolves with its reply. A lost connection gives an `error` event.
   * @param {object} command
   * @returns {Promise<RoomEvent>}
   */
  call(command) {
    if (!this.live) return Promise.resolve(connectionLostError());
    if (this.#waiting.size === 0) this.#heardAt = performance.now();
    const ref = ++this.#lastRef;
    this.send({ ...command, ref });
    return new Promise((resolve) => {
      // A server that vanishes does not close the socket, so the call needs a timeout.
      const deadline = setTimeout(() => this.close(NO_ANSWER), TIMEOUT_MS);
      this.#waiting.set(ref, (reply) => {
        clearTimeout(deadline);
        this.#waiting.delete(ref);
        resolve(reply);
      });
    });
  }

  close(why = "") {
    if (this.closed) return;
    this.closed = true;
    this.live = false;
    this.#socket.onmessage = null;
    this.#socket.close();
    for (const answer of this.#waiting.values()) answer(connectionLostError());
    this.#onClose(why);
  }
}

const connectionLostError = () => ({ ev: "error", tick: 0, message: "there is no connection" });
