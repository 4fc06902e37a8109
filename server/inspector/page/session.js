// Keeps the page connected to the chosen room through disconnects, restarts and expired tokens.
import { Connection, NO_ANSWER } from "./connection.js";
import { get } from "./http.js";
import { askForToken, token } from "./login.js";
import { sleep, startSync } from "./room/sync.js";
import { ServerStatus } from "./server_status.js";

/**
 * @import { RoomEvent } from "./connection.js"
 * @import { Room } from "./room/room.js"
 * @typedef {{room: string, open: boolean, players: number, tick_ms: number, node?: string}} Listing
 */

const POLL_MS = 500, DEAD_LINK_MS = 6000;

/** @param {string} text */
const reconnecting = (text) => ({ label: "Reconnecting", text });

/** It dispatches `deadlink` when it gives up a connection that has fallen silent. */
export class Session extends EventTarget {
  /** @type {Connection | undefined} */
  connection;
  /** @type {Listing[]} */
  rooms = [];
  roomName = "";
  /** The player whose view of the room is shown, or empty for the whole room. */
  viewAs = "";
  server = new ServerStatus();
  /** @type {{label: string, text: string} | undefined} why there is no live connection */
  problem;
  /** @type {RoomEvent | undefined} the `redirect`, while the room is on another node */
  redirect;
  /** The room was deleted but is still listed. Joining it could create it again. */
  deleted = false;
  /** @type {Promise<unknown> | undefined} the end of the tick in which the page joined */
  #firstTick;

  /**
   * @param {Room} room
   * @param {(event: RoomEvent) => void} onEvent
   * @param {(listing: Listing | undefined) => void} onPoll
   */
  constructor(room, onEvent, onPoll) {
    super();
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
   * @param {object} query the fields of a `history` command
   * @returns {Promise<RoomEvent | undefined>} undefined if the connection was lost
   */
  async searchHistory(query) {
    const connection = this.connection;
    // The `seq` of a `welcome` counts events that enter the history only at the end of their tick.
    await this.#firstTick;
    return connection === this.connection ? this.call({ op: "history", ...query }) : undefined;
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
    this.problem = undefined;
    this.redirect = undefined;
    this.deleted = false;
    if (isKnownToExist) this.#connect();
  }

  async run() {
    this.server.run();
    for (;;) {
      const answered = await this.#poll();
      // A link that drops silently closes no socket, but new connections may work.
      if (answered && this.live && (this.connection?.silence ?? 0) > DEAD_LINK_MS)
        this.connection?.close(NO_ANSWER);
      this.roomName ||= (this.#listed("main") ?? this.rooms.at(0))?.room ?? "";
      const listing = answered ? this.#listed(this.roomName) : undefined;
      if (answered && !listing) this.deleted = false;
      if (listing) this.#connect();
      else if (answered) await this.#findOnOtherNodes();
      this.onPoll(listing);
      await sleep(POLL_MS);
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
      this.problem = describeRefusal(response.status, refusal.message);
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
      this.problem = reconnecting(`The server refuses: ${body.message}`);
      if (response.status !== 401 && !(response.status === 403 && token())) return false;
      this.connection?.close();
      this.problem = undefined;
      await askForToken(body.message);
      return await this.#poll();
    } catch {
      this.problem = reconnecting("The server does not answer. Trying again.");
      return false;
    }
  }

  #connect() {
    const isOpen = this.connection && !this.connection.closed;
    if (isOpen || this.deleted) return;
    // The whole room is surveyed page by page. Only a player's view needs the snapshot.
    const hello =
      { room: this.roomName, as: this.viewAs || undefined, snapshot: Boolean(this.viewAs) };
    const connection = new Connection(hello, (event) => {
      if (event.ev === "redirect") {
        this.redirect = event;
        connection.close();
        return;
      }
      // A paused room refuses every command, and the panels must not take that for an answer.
      if (event.ev === "error" && event.code === "storage") return connection.close(event.message);
      if (event.ev === "error" && event.code === "deleted") this.deleted = true;
      if (event.ev === "welcome") {
        this.problem = undefined;
        this.redirect = undefined;
        this.room.viewAs(this.viewAs);
        this.#firstTick = connection.call({ op: "ping" });
        startSync(connection, this.room);
      }
      this.room.apply(event);
      this.onEvent(event);
    }, (why) => {
      this.problem =
        reconnecting(why ? `Disconnected: ${why}` : "The connection was lost. Trying again.");
      if (why === NO_ANSWER) this.dispatchEvent(new Event("deadlink"));
    });
    this.connection = connection;
  }
}

/**
 * @param {number} status of the response to a request for the room
 * @param {string} message
 */
function describeRefusal(status, message) {
  if (status === 404)
    return { label: "No such room", text: "The server has no such room. Waiting for it." };
  if (status === 403) return { label: "Forbidden", text: `The server refuses: ${message}. ` };
  if (status === 400)
    return { label: "No such room", text: `No room can have this name: ${message}` };
  return reconnecting(`The server refuses: ${message}`);
}
