// Asks the server for what events do not tell.

/**
 * @import { Link } from "../link.js"
 * @import { Room } from "./room.js"
 */

const PAGE_ENTITIES = 500;
const POSITIONS_A_SECOND = 30_000;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * The replies reach the room as events do. All of this ends with the link.
 * @param {Link} link
 * @param {Room} room
 */
export function survey(link, room) {
  goRound(link, room);
  mend(link, room);
}

/**
 * The whole room at once, and from then on a page a second: no event says that a child has moved
 * by itself, that something has tilted, or that a reload has changed a graph.
 * @param {Link} link
 * @param {Room} room
 */
async function goRound(link, room) {
  let cursor = 0, hurry = true, positions = 0;
  while (link.live) {
    if (hurry || !document.hidden) {
      const page = await link.call({ op: "survey", cursor });
      if (page.ev !== "result") return link.close(page.message);
      cursor = page.cursor ?? 0;
      if (cursor === 0) room.endRound();
      hurry &&= cursor !== 0;
    }
    if (hurry) continue;
    const rate = document.hidden ? 0 : positionRate(room);
    if (rate !== positions) link.send({ op: "subscribe", positions: (positions = rate) });
    await sleep(1000);
  }
}

/**
 * @param {Link} link
 * @param {Room} room
 */
async function mend(link, room) {
  while (link.live) {
    const entities = [];
    for (const name of room.stale) {
      room.stale.delete(name);
      if (entities.push(name) === PAGE_ENTITIES) break;
    }
    if (entities.length === 0) {
      await sleep(30);
      continue;
    }
    const { cursor } = await link.call({ op: "survey", entities });
    if (cursor) for (const name of entities.slice(cursor)) room.stale.add(name);
  }
}

/**
 * A crowd is reported less often, to spare both ends.
 * @param {Room} room
 */
function positionRate(room) {
  const rate = Math.floor(POSITIONS_A_SECOND / room.movers.size);
  room.movers.clear();
  return Math.max(2, Math.min(30, rate));
}
