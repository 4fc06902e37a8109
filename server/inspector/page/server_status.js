// Asks the server how it is. The answer never waits for a room or for storage, so it tells a server
// that is down from one that is stuck.
import { get } from "./http.js";
import { isAskingForToken } from "./login.js";
import { sleep } from "./room/sync.js";

const POLL_MS = 1000;

export class ServerStatus {
  /** Why its rooms are paused, if they are. */
  paused = "";
  /** @type {string[]} the faults of a world file that it has refused to reload */
  worldFaults = [];
  /** @type {number | undefined} */
  #unansweredSince;

  /** For how many milliseconds it has not answered. */
  get silence() {
    return this.#unansweredSince === undefined ? 0 : performance.now() - this.#unansweredSince;
  }

  async run() {
    for (;;) {
      if (!document.hidden && !isAskingForToken()) await this.#poll();
      await sleep(POLL_MS);
    }
  }

  async #poll() {
    this.#unansweredSince ??= performance.now();
    const answer =
      await get("v1/status").then((response) => response.json()).catch(() => undefined);
    this.paused = answer?.paused ?? "";
    if (!answer) return;
    this.worldFaults = answer.world_faults ?? [];
    this.#unansweredSince = undefined;
  }
}
