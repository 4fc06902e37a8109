// The event feed, which lists the latest events, newest first.
import { byId, chip, el, nameButton } from "../dom.js";
import { wordsOf } from "../view.js";
import { colourOf, describeEvent } from "./event_text.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { View } from "../view.js"
 * @import { Word } from "./event_text.js"
 * @typedef {{kind: string, tick: number, time: number, words: Word[], text?: string}} Line
 */

/** Each kind has its own buffer, so that a flood of one kind does not push out the rare ones. */
const KEPT_PER_KIND = 1000, MAX_SHOWN = 200, MAX_NEW_ROWS = 20;
const UNLISTED = new Set(["moved", "snapshot", "ok", "result", "pong"]);

/** @param {RoomEvent} event */
export const belongsInFeed = ({ ev, ref }) => !UNLISTED.has(ev) && !(ev === "error" && ref);

export class Feed {
  #list = byId("feed", HTMLElement);
  #filter = byId("feed-filter", HTMLInputElement);
  #kind = byId("feed-kind", HTMLSelectElement);
  #selectedOnly = byId("feed-selected", HTMLInputElement);
  /** @type {Map<string, (Line & {order: number})[]>} */
  #linesByKind = new Map();
  /** @type {Line[] | undefined} the lines at the moment when the feed was paused */
  #frozen;
  /** @type {Map<Line, Element>} */
  #rows = new Map();
  #eventCount = 0;
  #needsRedraw = false;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.#filter.oninput = this.#kind.onchange = this.#selectedOnly.onchange = () => this.#draw();
    view.addEventListener("change", () => this.#selectedOnly.checked && this.#draw());
    byId("feed-clear", HTMLElement).onclick = () => this.clear();
    const pause = byId("feed-pause", HTMLElement);
    pause.onclick = () => {
      this.#frozen = this.#frozen ? undefined : [...this.#newestFirst()];
      pause.ariaPressed = String(Boolean(this.#frozen));
      this.#draw();
    };
  }

  clear() {
    for (const lines of this.#linesByKind.values()) lines.length = 0;
    this.#frozen &&= [];
    this.#draw();
  }

  /** @param {RoomEvent} event */
  handleEvent(event) {
    const kind = event.ev;
    let lines = this.#linesByKind.get(kind);
    if (!lines) {
      this.#linesByKind.set(kind, (lines = []));
      const next = [...this.#kind.options].find(({ value }) => value > kind);
      this.#kind.add(new Option(kind, kind), next);
    }
    const order = ++this.#eventCount;
    this.#needsRedraw = true;
    lines.push({ kind, order, tick: event.tick, time: Date.now(), words: describeEvent(event) });
    if (lines.length === 2 * KEPT_PER_KIND) lines.splice(0, KEPT_PER_KIND);
  }

  update() {
    // Nobody can read a flood, and building all its rows would lower the map's frame rate.
    if (this.#needsRedraw && !this.#frozen) this.#draw(MAX_NEW_ROWS);
  }

  *#newestFirst() {
    const cursors =
      [...this.#linesByKind.values()].map((lines) => ({ lines, at: lines.length - 1 }));
    const order = (/** @type {typeof cursors[0]} */ { lines, at }) =>
      (at < 0 ? 0 : lines[at].order);
    while (cursors.length > 0) {
      const newest = cursors.reduce((a, b) => (order(b) > order(a) ? b : a));
      if (newest.at < 0) return;
      yield newest.lines[newest.at--];
    }
  }

  #draw(maxNew = MAX_SHOWN) {
    const terms = wordsOf(this.#filter.value), rows = new Map();
    let made = 0;
    for (const line of this.#frozen ?? this.#newestFirst()) {
      if (!this.#passes(line, terms)) continue;
      if (rows.size === MAX_SHOWN || (!this.#rows.has(line) && ++made > maxNew)) break;
      rows.set(line, this.#rows.get(line) ?? rowFor(line));
    }
    this.#needsRedraw = made > maxNew;
    // Rows that stay are not touched, so the browser keeps its scroll position.
    for (const [line, row] of this.#rows) if (!rows.has(line)) row.remove();
    let next = this.#list.firstElementChild;
    for (const row of rows.values()) {
      if (row === next) next = row.nextElementSibling;
      else this.#list.insertBefore(row, next);
    }
    this.#rows = rows;
  }

  /**
   * @param {Line} line
   * @param {string[]} terms each must match, unless it starts with a minus and so must not
   */
  #passes(line, terms) {
    const kind = this.#kind.value, selected = this.#selectedOnly.checked && this.view.selected;
    if (kind && line.kind !== kind) return false;
    if (selected && !line.words.some((word) => typeof word !== "string" && word.name === selected))
      return false;
    if (terms.length === 0) return true;
    const text = (line.text ??= [line.kind, " ", ...line.words]
      .map((word) => (typeof word === "string" ? word : word.name)).join("").toLowerCase());
    return terms.every((term) =>
      (/^-./.test(term) ? !text.includes(term.slice(1)) : text.includes(term)));
  }
}

/** @param {Line} line */
function rowFor({ kind, tick, time, words }) {
  const sentence = words.map((word) => {
    if (typeof word === "string") return word && el("bdi", {}, word);
    // Keyboard users reach entities through the list, so these need not be tab stops.
    return word.name && Object.assign(nameButton(word.name), { tabIndex: -1 });
  });
  return el("li", {}, el("code", {}, new Date(time).toTimeString().slice(0, 8)),
    el("code", { title: "tick" }, String(tick)), chip(kind, colourOf(kind)),
    el("p", {}, ...sentence));
}
