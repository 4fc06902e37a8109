// Keeps the page connected to the chosen room through disconnects, restarts and expired tokens.
import { Connection } from "./connection.js";
import { askForToken, token } from "./login.js";
import { sleep, startSync } from "./room/sync.js";

/**
 * @import { RoomEvent } from "./connection.js"
 * @import { Room } from "./room/room.js"
 * @typedef {{room: string, open: boolean, players: number, tick_ms: number, node?: string}} Listing
 */

const POLL_MS = 500, RETRY_MS = 1000, TIMEOUT_MS = 10_000;

/** @param {string} path */
const get = (path) => fetch(path, {
  headers: token() ? { Authorization: `Bearer ${token()}` } : {},
  cache: "no-store",
  redirect: "manual",
  signal: AbortSignal.timeout(TIMEOUT_MS),
});

export class Session {
  /** @type {Connection | undefined} */
  connection;
  /** @type {Listing[]} */
  rooms = [];
  roomName = "";
  /** The player whose view of the room is shown, or empty for the whole room. */
  viewAs = "";
  /** Why there is no live connection. */
  problem = "";
  /** @type {RoomEvent | undefined} the `redirect`, while the room is on another node */
  redirect;
  /** The room was deleted but is still listed. Joining it could create it again. */
  deleted = false;
  #retryAt = 0;

  /**
   * @param {Room} room
   * @param {(event: RoomEvent) => void} onEvent
   * @param {(listing: Listing | undefined) => void} onPoll
   */
  constructor(room, onEvent, onPoll) {
    this.room = room;
    this.onEvent = onEvent;
    this.onPoll = onPoll;
  }

  get live() {
    return this.connection?.live ?? false;
  }

  /**
   * @param {object} command
   * @returns {Promise<RoomEvent | undefined>} undefined if the connection was lost
   */
  async call(command) {
    const connection = this.connection, reply = await connection?.call(command);
    return connection?.live ? reply : undefined;
  }

  /**
   * @param {string} name empty for `main`, or else the first room that the server lists
   * @param {string} viewAs
   */
  choose(name, viewAs) {
    const isKnownToExist = this.live && name === this.roomName;
    this.connection?.close();
    this.room.clear();
    this.roomName = name;
    this.viewAs = viewAs;
    this.problem = "";
    this.redirect = undefined;
    this.deleted = false;
    this.#retryAt = 0;
    if (isKnownToExist) this.#connect();
  }

  async run() {
    for (;;) {
      const answered = await this.#poll();
      this.roomName ||= (this.#listed("main") ?? this.rooms.at(0))?.room ?? "";
      const listing = answered ? this.#listed(this.roomName) : undefined;
      if (answered && !listing) this.deleted = false;
      if (listing) this.#connect();
      else if (answered) await this.#findOnOtherNodes();
      this.onPoll(listing);
      await sleep(answered ? POLL_MS : RETRY_MS);
    }
  }

  /** @param {string} name */
  #listed(name) {
    return this.rooms.find(({ room }) => room === name);
  }

  // Joining a missing room would create it, so ask over HTTP first. A page cannot read the target
  // of a 307, so if there is one it sends a `hello` to get the redirect.
  async #findOnOtherNodes() {
    const chosen = this.roomName, name = chosen || "main";
    const response = await get(`v1/rooms/${encodeURIComponent(name)}/state`).catch(() => undefined);
    // If the room is on this node, the next poll lists it.
    if (!response || response.ok) return response?.body?.cancel();
    const refusal = await response.json().catch(() => ({}));
    if (chosen !== this.roomName) return;
    if (response.type === "opaqueredirect" || refusal.code === "redirect") {
      this.roomName = name;
      this.#connect();
    } else {
      this.redirect = undefined;
      this.problem = response.status === 503 ? `The server refuses: ${refusal.message}`
        : "The server has no such room. Waiting for it.";
    }
  }

  /** Fetches the list of rooms, asking for a token if needed. @returns {Promise<boolean>} */
  async #poll() {
    try {
      const response = await get("v1/rooms");
      const body = await response.json();
      if (response.ok) {
        this.rooms = body;
        return true;
      }
      this.problem = `The server refuses: ${body.message}`;
      if (response.status !== 401 && !(response.status === 403 && token())) return false;
      this.connection?.close();
      this.problem = "";
      await askForToken(body.message);
      this.#retryAt = 0;
      return await this.#poll();
    } catch {
      this.problem = "The server does not answer. Trying again.";
      return false;
    }
  }

  #connect() {
    const isOpen = this.connection && !this.connection.closed;
    if (isOpen || this.deleted || performance.now() < this.#retryAt) return;
    const hello = { room: this.roomName, as: this.viewAs || undefined };
    const connection = new Connection(hello, (event) => {
      if (event.ev === "redirect") {
        this.redirect = event;
        connection.close();
        return;
      }
      if (event.ev === "error" && event.code === "deleted") this.deleted = true;
      if (event.ev === "welcome") {
        this.problem = "";
        this.redirect = undefined;
        this.room.viewAs(this.viewAs);
        startSync(connection, this.room);
      }
      this.room.apply(event);
      this.onEvent(event);
    }, (why) => {
      this.problem = why ? `Disconnected: ${why}` : "The connection was lost. Trying again.";
      this.#retryAt = performance.now() + RETRY_MS;
    });
    this.connection = connection;
  }
}
