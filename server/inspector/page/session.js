// Stays in the chosen room, through lost connections, restarts and expired tokens.
import { Link } from "./link.js";
import { askForToken, token } from "./login.js";
import { sleep, survey } from "./room/surveyor.js";

/**
 * @import { RoomEvent } from "./link.js"
 * @import { Room } from "./room/room.js"
 * @typedef {{room: string, open: boolean, players: number, tick_ms: number, node?: string}} Listing
 */

const POLL_MS = 500, RETRY_MS = 1000, PATIENCE_MS = 10_000;

/** @param {string} path */
const get = (path) => fetch(path, {
  headers: token() ? { Authorization: `Bearer ${token()}` } : {},
  cache: "no-store",
  redirect: "manual",
  signal: AbortSignal.timeout(PATIENCE_MS),
});

export class Session {
  /** @type {Link | undefined} */
  link;
  /** @type {Listing[]} */
  rooms = [];
  roomName = "";
  /** Why there is no live link. */
  trouble = "";
  /** @type {RoomEvent | undefined} the `redirect`, while the room is on another node */
  elsewhere;
  /** The room was deleted, and the server still lists it: to join might make it again. */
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
    return this.link?.live ?? false;
  }

  /**
   * @param {object} command
   * @returns {Promise<RoomEvent | undefined>} nothing, unless the connection has lasted
   */
  async call(command) {
    const link = this.link, reply = await link?.call(command);
    return link?.live ? reply : undefined;
  }

  /** @param {string} name empty for the first that the server lists */
  choose(name) {
    this.link?.close();
    this.room.clear();
    this.roomName = name;
    this.trouble = "";
    this.elsewhere = undefined;
    this.deleted = false;
    this.#retryAt = 0;
  }

  async run() {
    for (;;) {
      const answered = await this.#poll();
      this.roomName ||= (this.#listed("main") ?? this.rooms.at(0))?.room ?? "";
      const listing = answered ? this.#listed(this.roomName) : undefined;
      if (answered && !listing) this.deleted = false;
      if (listing) this.#connect();
      else if (answered) await this.#lookElsewhere();
      this.onPoll(listing);
      await sleep(answered ? POLL_MS : RETRY_MS);
    }
  }

  /** @param {string} name */
  #listed(name) {
    return this.rooms.find(({ room }) => room === name);
  }

  // Joining a room that has gone would make it again, so HTTP is asked first. A page may not read
  // where its 307 leads: it takes a `hello` to learn that.
  async #lookElsewhere() {
    const chosen = this.roomName, name = chosen || "main";
    const response = await get(`v1/rooms/${encodeURIComponent(name)}/state`).catch(() => undefined);
    // The next poll lists a room that is here.
    if (!response || response.ok) return response?.body?.cancel();
    const refusal = await response.json().catch(() => ({}));
    if (chosen !== this.roomName) return;
    if (response.type === "opaqueredirect" || refusal.code === "redirect") {
      this.roomName = name;
      this.#connect();
    } else {
      this.elsewhere = undefined;
      this.trouble = response.status === 503 ? `The server refuses: ${refusal.message}`
        : "The server has no such room. Waiting for it.";
    }
  }

  /** @returns {Promise<boolean>} */
  async #poll() {
    try {
      const response = await get("v1/rooms");
      const body = await response.json();
      if (response.ok) {
        this.rooms = body;
        return true;
      }
      this.trouble = `The server refuses: ${body.message}`;
      if (response.status !== 401 && !(response.status === 403 && token())) return false;
      this.link?.close();
      this.trouble = "";
      await askForToken(body.message);
      this.#retryAt = 0;
      return await this.#poll();
    } catch {
      this.trouble = "The server does not answer. Trying again.";
      return false;
    }
  }

  #connect() {
    const linked = this.link && !this.link.closed;
    if (linked || this.deleted || performance.now() < this.#retryAt) return;
    const link = new Link(this.roomName, token(), (event) => {
      if (event.ev === "redirect") {
        this.elsewhere = event;
        link.close();
        return;
      }
      if (event.ev === "error" && event.code === "deleted") this.deleted = true;
      if (event.ev === "welcome") {
        this.trouble = "";
        this.elsewhere = undefined;
        survey(link, this.room);
      }
      this.room.apply(event);
      this.onEvent(event);
    }, (why) => {
      this.trouble = why ? `Disconnected: ${why}` : "The connection was lost. Trying again.";
      this.#retryAt = performance.now() + RETRY_MS;
    });
    this.link = link;
  }
}
