// Which lines the feed shows, and how much of that choice the server can make.
import { isAlwaysInEvent } from "../panels/event_text.js";
import { wordsOf } from "../view.js";

/** @import { Line } from "./timeline.js" */

const MAX_SERVER_TEXTS = 16;

export class Filter {
  /**
   * @param {string} text words that must all match, or with a minus must not
   * @param {string} kind or empty for all kinds
   * @param {string} entity or empty for all entities
   */
  constructor(text, kind, entity) {
    const words = wordsOf(text), isExcluded = (/** @type {string} */ word) => /^-./.test(word);
    this.wanted = words.filter((word) => !isExcluded(word));
    this.excluded = words.filter(isExcluded).map((word) => word.slice(1));
    this.kind = kind;
    this.entity = entity;
  }

  get hasWords() {
    return this.wanted.length + this.excluded.length > 0;
  }

  /** @param {Line} line */
  passes = (line) => {
    const { kind, entity, wanted, excluded } = this;
    if (kind && line.kind !== kind) return false;
    if (entity && !line.words.some((word) => typeof word !== "string" && word.name === entity))
      return false;
    if (!this.hasWords) return true;
    const text = (line.text ??= [line.kind, " ", ...line.words]
      .map((word) => (typeof word === "string" ? word : word.name)).join("").toLowerCase());
    return wanted.every((word) => text.includes(word)) &&
      !excluded.some((word) => text.includes(word));
  };

  /**
   * The fields of a `history` command that finds every line that passes, and few others. The server
   * knows an event's texts but not its sentence, and ignores the case of only A to Z.
   */
  forServer() {
    const texts = (this.wanted.join(" ").match(/[\w/-]+/g) ?? []).filter(isAlwaysInEvent);
    if (this.entity) texts.unshift(this.entity);
    return { events: this.kind || undefined, contains: texts.slice(0, MAX_SERVER_TEXTS) };
  }
}
