// A room's events in order, as the page knows them. A gap stands for events that the page does not
// hold, and that the server's history may have. So nothing is ever missing silently.

/**
 * @import { Word } from "../panels/event_text.js"
 * @typedef {{incarnation: string, seq: number, kind: string, tick?: number, time?: number,
 *   words: Word[], text?: string}} Line `seq` is 0 for an event without one. An event that the
 *   history has shortened has no tick or time.
 * @typedef {Line | Gap} Entry
 */

const KEPT_ENTRIES = 10_000;

/** The events whose `seq` is above `after` and below `before`. */
export class Gap {
  /** Whether the server has been asked for all of it, so that what is left is gone. */
  isFinal = false;
  /** @type {number | undefined} when the oldest event that has been searched happened */
  time;
  /** The server's error, if it refused the search. */
  refusal = "";

  /**
   * @param {string} incarnation
   * @param {number} after
   * @param {number} before Infinity for whatever happened until the incarnation ended
   */
  constructor(incarnation, after, before) {
    this.incarnation = incarnation;
    this.after = after;
    this.before = before;
  }

  get isEmpty() {
    return this.before <= this.after + 1;
  }

  copy() {
    return new Gap(this.incarnation, this.after, this.before);
  }
}

export class Timeline {
  /** @type {Entry[]} oldest first */
  entries = [];

  /** @param {Entry} entry */
  add(entry) {
    if (this.entries.push(entry) < 2 * KEPT_ENTRIES) return;
    this.entries.unshift(...gapsFor(this.entries.splice(0, KEPT_ENTRIES)));
  }

  /**
   * Gaps are copied, because each filter searches them anew.
   * @param {Entry[]} entries
   * @param {(line: Line) => boolean} passes
   */
  addMatching(entries, passes) {
    for (const entry of entries) {
      if (entry instanceof Gap) this.add(entry.copy());
      else if (passes(entry)) this.add(entry);
    }
  }

  /**
   * @param {Gap} gap
   * @param {Line[]} lines from its newest part, oldest first
   */
  fill(gap, lines) {
    const at = this.entries.indexOf(gap);
    if (at >= 0) this.entries.splice(at + 1, 0, ...lines);
  }
}

/**
 * One gap for each incarnation, to stand for these entries.
 * @param {Entry[]} entries
 */
function gapsFor(entries) {
  /** @type {Gap[]} */
  const gaps = [];
  for (const entry of entries) {
    if (!(entry instanceof Gap) && !entry.seq) continue;
    const { after, before } =
      entry instanceof Gap ? entry : { after: entry.seq - 1, before: entry.seq + 1 };
    const last = gaps.at(-1);
    if (last?.incarnation === entry.incarnation) last.before = before;
    else gaps.push(new Gap(entry.incarnation, after, before));
  }
  return gaps;
}
