// Builds the feed's rows, and says in words what each gap means.
import { chip, count, el, nameButton } from "../dom.js";
import { colourOf } from "../panels/event_text.js";
import { timeText } from "../time.js";

/** @import { Gap, Line } from "./timeline.js" */

/** @param {Line} line */
export function lineRow({ kind, seq, tick, time, words }) {
  const sentence = words.map((word) => {
    if (typeof word === "string") return word && el("bdi", {}, word);
    // Keyboard users reach entities through the list, so these need not be tab stops.
    return word.name && Object.assign(nameButton(word.name), { tabIndex: -1 });
  });
  const title = [time && new Date(time).toISOString(), tick && `tick ${tick}`, seq && `seq ${seq}`]
    .filter(Boolean).join(", ");
  return el("li", {}, el("time", { title }, time ? timeText(time) : "–"),
    el("code", { title: "tick" }, String(tick ?? "–")), chip(kind, colourOf(kind)),
    el("p", {}, ...sentence));
}

/**
 * @param {Gap} gap
 * @param {{live: boolean, viewAs: string}} session
 */
export function describeGap({ after, before, isFinal, time, refusal }, { live, viewAs }) {
  if (before === Infinity)
    return "The room started afresh here. Its last events before that may be missing.";
  if (viewAs) {
    return after === 0 ? `What ${viewAs} heard earlier is not kept.`
      : `Events may be missing here, because what ${viewAs} heard is not kept.`;
  }
  if (refusal) return `The server's history cannot be searched: ${refusal}`;
  if (!isFinal && !live) return "There may be more events here. Waiting for the server.";
  if (!isFinal)
    return `Searching the server's history${time ? `, back to ${timeText(time)}` : ""}…`;
  if (after > 0) {
    const which = before === after + 2 ? `Event ${count(after + 1)} is`
      : `Events ${count(after + 1)} to ${count(before - 1)} are`;
    return `${which} missing here, and no longer in the server's history.`;
  }
  if (before === 1 && time) return `The room's first event was at ${timeText(time)}.`;
  if (before === 1) return "The room has no earlier events.";
  return `The server's history ends here${time ? `, at ${timeText(time)}` : ""}. ` +
    "Earlier events are no longer kept.";
}
