// The notice for a room that another node of the cluster owns. It links to that node's inspector,
// because the page talks only to the node that served it.
import { fragmentFor, readAddress } from "../address.js";
import { el } from "../dom.js";

/**
 * @import { Child } from "../dom.js"
 * @import { RoomEvent } from "../connection.js"
 */

/**
 * @param {RoomEvent} redirect
 * @param {string} room
 * @returns {Child[]}
 */
export function redirectNotice({ node, http = "" }, room) {
  const text = `The room is on the node ${node}`;
  if (!http) return [`${text}, which has no --http.`];
  const origin = /^https?:\/\//.test(http) ? http : `${location.protocol}//${http}`;
  const href = `${origin}${location.pathname}${fragmentFor({ ...readAddress(), room })}`;
  return [`${text}. `, el("a", { href }, "Inspect it there")];
}
