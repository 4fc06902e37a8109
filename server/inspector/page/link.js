// One WebSocket to one room, as a backend.

/** @typedef {{ev: string, tick: number} & Record<string, any>} RoomEvent */

const PATIENCE_MS = 30_000;

export class Link {
  /** @type {Map<number, (reply: RoomEvent) => void>} */
  #waiting = new Map();
  #refs = 0;
  #socket;
  #onClose;
  #farewell = "";
  live = false;
  closed = false;

  /**
   * @param {string} room
   * @param {string} token
   * @param {(event: RoomEvent) => void} onEvent hears replies too, in their place among events
   * @param {(why: string) => void} onClose
   */
  constructor(room, token, onEvent, onClose) {
    this.room = room;
    this.#onClose = onClose;
    const address = new URL("v1/ws", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    const deadline = setTimeout(() => this.live || this.close(), PATIENCE_MS);
    this.#socket.onopen = () =>
      this.send({ op: "hello", role: "backend", room, any_room: true, token: token || undefined });
    this.#socket.onclose = () => this.close(this.#farewell);
    this.#socket.onmessage = ({ data }) => {
      for (const event of /** @type {RoomEvent[]} */ (JSON.parse(data))) {
        if (event.ev === "welcome") {
          this.live = true;
          clearTimeout(deadline);
        }
        this.#farewell = event.ev === "error" && !event.ref ? event.message : "";
        onEvent(event);
        this.#waiting.get(event.ref)?.(event);
      }
    };
  }

  /** @param {object} command */
  send(command) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(command));
  }

  /**
   * Never fails: if the connection is lost, the reply is an `error`.
   * @param {object} command
   * @returns {Promise<RoomEvent>}
   */
  call(command) {
    if (!this.live) return Promise.resolve(lost());
    const ref = ++this.#refs;
    this.send({ ...command, ref });
    return new Promise((resolve) => {
      // A server that vanishes closes nothing.
      const deadline = setTimeout(() => this.close("the room does not answer"), PATIENCE_MS);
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
    for (const answer of this.#waiting.values()) answer(lost());
    this.#onClose(why);
  }
}

const lost = () => ({ ev: "error", tick: 0, message: "there is no connection" });
