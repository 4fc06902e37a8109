// Says whether the page is live, and if not, why.
import { el } from "../dom.js";
import { redirectNotice } from "./redirect_notice.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Session } from "../session.js"
 * @typedef {{label: string, kind: "good" | "bad" | "", notice: Child[]}} Status
 */

/** An answer may take this long, beyond the tick that it waits for. */
const PATIENCE_MS = 2500;

/**
 * @param {string} label
 * @param {Child[]} notice
 * @returns {Status}
 */
const bad = (label, ...notice) => ({ label, kind: "bad", notice });

/**
 * @param {string} id
 * @param {string} text
 */
const button = (id, text) => el("button", { id }, text);

/** @param {number} ms */
const seconds = (ms) => `${Math.floor(ms / 1000)} s`;

/**
 * @param {Session} session
 * @returns {Status}
 */
export function statusOf({ live, connection, server, room, roomName, problem, redirect, deleted }) {
  if (deleted) return bad("Deleted", "The room was deleted. ", button("rejoin", "Open it again"));
  if (redirect) return bad("Elsewhere", ...redirectNotice(redirect, roomName));
  if (server.paused)
    return bad("Paused", `The server has paused its rooms, because ${server.paused}.`);

  const silence = connection?.silence ?? 0;
  const isLate = silence > PATIENCE_MS + 1000 / (room.tickRate || Infinity);
  // The two are asked at different moments, so the server may not be overdue yet.
  if (isLate && server.silence < PATIENCE_MS / 4)
    return bad("No answer", `The server answers, but the room has not for ${seconds(silence)}.`);
  if (isLate || (!live && !problem && server.silence > PATIENCE_MS)) {
    return bad("No answer",
      `The server has not answered for ${seconds(Math.max(silence, server.silence))}. ` +
      "It is stopped or overloaded, or the network is down.");
  }

  if (live) return { label: room.complete ? "Live" : "Loading", kind: "good", notice: [] };
  if (!problem) return { label: "Connecting", kind: "", notice: [] };
  return bad(problem.label, problem.text,
    problem.label === "Forbidden" && button("change-token", "Use another token"));
}
