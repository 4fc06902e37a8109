// Sends `survey` commands to keep the Room model in sync with changes that events do not report.

/**
 * @import { Connection } from "../connection.js"
 * @import { Room } from "./room.js"
 */

const PAGE_ENTITIES = 500;
const PAUSE_MS = 30, CHANGING_PER_PAUSE = 100, LAGGING_PER_PAUSE = 200;
const MAX_POSITIONS_PER_SECOND = 30_000, SMOOTH_HZ = 15;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Starts both loops, which end with the connection. Session passes the replies to Room.apply.
 * @param {Connection} connection
 * @param {Room} room
 */
export function startSync(connection, room) {
  scanContinuously(connection, room);
  refetchStale(connection, room);
}

/**
 * Fetches the whole room, and then rescans it at one `survey` a second, because no event reports
 * that a child has moved by itself, or that a reload changed a graph.
 * @param {Connection} connection
 * @param {Room} room
 */
async function scanContinuously(connection, room) {
  let cursor = 0, isFirstScan = true, subscribedRate = 0;
  while (connection.live) {
    if (isFirstScan || !document.hidden) {
      const result = await connection.call({ op: "survey", cursor });
      if (result.ev !== "result") return connection.close(result.message);
      cursor = result.cursor ?? 0;
      if (cursor === 0) room.endScan();
      isFirstScan &&= cursor !== 0;
    }
    if (isFirstScan) continue;
    const rate = document.hidden ? 0 : takePositionRate(room);
    if (rate !== subscribedRate)
      connection.send({ op: "subscribe", positions: (subscribedRate = rate) });
    await sleep(1000);
  }
}

/**
 * Fetches what events have changed, and in between what a motion moves. A motion may tilt and scale
 * an entity and its parts, and only the server knows the footprints that result. In a crowd,
 * whose positions come seldom, it also keeps what is on the screen moving smoothly.
 * @param {Connection} connection
 * @param {Room} room
 */
async function refetchStale(connection, room) {
  while (connection.live) {
    const entities = [];
    for (const name of room.stale) {
      room.stale.delete(name);
      if (entities.push(name) === PAGE_ENTITIES) break;
    }
    if (entities.length === 0) {
      await sleep(PAUSE_MS);
      if (document.hidden) continue;
      room.expireChanging(CHANGING_PER_PAUSE);
      room.expireLaggingOnScreen(LAGGING_PER_PAUSE);
      continue;
    }
    const { cursor } = await connection.call({ op: "survey", entities });
    if (cursor) for (const name of entities.slice(cursor)) room.stale.add(name);
  }
}

/**
 * Returns the rate in Hz for `moved` events, and clears `room.movers`. The more objects have moved,
 * the lower the rate, to limit the load on the server and the page.
 * @param {Room} room
 */
function takePositionRate(room) {
  const rate = Math.floor(MAX_POSITIONS_PER_SECOND / room.movers.size);
  room.lagging = rate < SMOOTH_HZ ? room.movers : new Set();
  room.movers = new Set();
  return Math.max(2, Math.min(30, rate));
}
