// The way to a room that another node of the cluster owns. The page talks only to its own.
import { el } from "../dom.js";

/**
 * @import { Child } from "../dom.js"
 * @import { RoomEvent } from "../link.js"
 */

/**
 * @param {RoomEvent} redirect
 * @param {string} room
 * @returns {Child[]}
 */
export function signpost({ node, http = "" }, room) {
  const fact = `The room is on the node ${node}`;
  if (!http) return [`${fact}, which has no --http.`];
  const origin = /^https?:\/\//.test(http) ? http : `${location.protocol}//${http}`;
  const href = `${origin}${location.pathname}#${new URLSearchParams({ room })}`;
  return [`${fact}. `, el("a", { href }, "Inspect it there")];
}
