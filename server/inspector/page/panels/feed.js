// The event feed, which lists a room's events, newest first. It fetches from the server's history
// whatever the reader reaches that the page has not heard.
import { byId, count, el, show } from "../dom.js";
import { Filter } from "../feed/filter.js";
import { describeGap, lineRow } from "../feed/rows.js";
import { Gap, Timeline } from "../feed/timeline.js";
import { today } from "../time.js";
import { coalesced } from "./coalesced.js";
import { KINDS, describeEvent } from "./event_text.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { Entry, Line } from "../feed/timeline.js"
 * @import { Session } from "../session.js"
 * @import { View } from "../view.js"
 */

const PAGE_ROWS = 200, MAX_ROWS = 5000, MAX_NEW_ROWS = 20, SEARCHED_EVENTS = 1000;
const UNLISTED = /^(moved|snapshot|ok|result|pong|collider_.*)$/;

/** @param {RoomEvent} event */
export const belongsInFeed = ({ ev, ref }) => !UNLISTED.test(ev) && !(ev === "error" && ref);

export class Feed {
  #scroller = byId("feed", HTMLElement);
  #list = byId("feed-rows", HTMLElement);
  #text = byId("feed-filter", HTMLInputElement);
  #kind = byId("feed-kind", HTMLSelectElement);
  #selectedOnly = byId("feed-selected", HTMLInputElement);
  #pause = byId("feed-pause", HTMLElement);
  #filter = new Filter("", "", "");

  /** What has arrived, until the reader is ready for it. Then it moves to `#heard`. */
  #waiting = new Timeline();
  #waitingMatches = 0;
  #heard = new Timeline();
  /** What passes the filter, from `#heard` and from the server's history. */
  #matches = new Timeline();
  /** What the reader has cleared, and may want back. */
  #cleared = new Timeline();
  #incarnation = "";
  #newestSeq = 0;

  /** @type {Map<Entry, Element>} */
  #rows = new Map();
  #wantedRows = PAGE_ROWS;
  #dayOfRows = today();

  /**
   * @param {Session} session
   * @param {View} view
   */
  constructor(session, view) {
    this.session = session;
    this.view = view;
    for (const kind of KINDS) this.#kind.add(new Option(kind, kind));
    this.#text.oninput = this.#kind.onchange = this.#selectedOnly.onchange = () => this.#refilter();
    view.addEventListener("change", () => {
      if (this.#entity() !== this.#filter.entity) this.#refilter();
    });
    this.#scroller.onscroll = () => this.#onScroll();
    byId("feed-clear", HTMLElement).onclick = () => this.#clear();
    byId("feed-restore", HTMLElement).onclick = () => this.#restore();
    byId("feed-newer", HTMLElement).onclick = () => this.#follow();
    this.#pause.onclick = () => {
      if (this.#isPaused()) this.#follow();
      else this.#pause.ariaPressed = "true";
    };
  }

  /** Call this for another room, or another view of it. */
  reset() {
    this.#incarnation = "";
    this.#pause.ariaPressed = "false";
    this.#waiting = new Timeline();
    this.#heard = new Timeline();
    this.#cleared = new Timeline();
    this.#refilter();
  }

  /** @param {RoomEvent} event */
  handleEvent(event) {
    // A backend is sent its own denials twice: as a reply, and numbered with the cause.
    if (event.ev === "denied" && !event.seq && !this.session.viewAs) return;
    if (event.ev === "welcome") this.#addGapUntil(event);
    this.#newestSeq = event.seq ?? this.#newestSeq;
    const line = this.#lineFor(event);
    line.time ??= Date.now();
    this.#waiting.add(line);
    if (this.#filter.passes(line)) this.#waitingMatches++;
  }

  update() {
    if (!this.#isBeingRead()) this.#takeWaiting();
    // Nobody can read a flood, and building all its rows would lower the map's frame rate.
    this.#draw(this.#isBeingRead() ? Infinity : MAX_NEW_ROWS);
  }

  /** @param {RoomEvent} welcome */
  #addGapUntil({ incarnation, seq }) {
    const continues = incarnation === this.#incarnation;
    if (this.#incarnation && !continues)
      this.#waiting.add(new Gap(this.#incarnation, this.#newestSeq, Infinity));
    this.#waiting.add(new Gap(incarnation, continues ? this.#newestSeq : 0, seq + 1));
    this.#incarnation = incarnation;
  }

  /**
   * @param {RoomEvent} event
   * @returns {Line}
   */
  #lineFor(event) {
    const { ev: kind, tick, seq = 0, unix_time: seconds } = event;
    return { incarnation: this.#incarnation, seq: kind === "welcome" ? 0 : seq, kind, tick,
      time: seconds && seconds * 1000, words: describeEvent(event) };
  }

  #entity() {
    return this.#selectedOnly.checked ? this.view.selected : "";
  }

  #isPaused() {
    return this.#pause.ariaPressed === "true";
  }

  /** New rows would move what the user is reading or copying. */
  #isBeingRead() {
    const selection = getSelection();
    return this.#isPaused() || this.#scroller.scrollTop > 0 ||
      (selection?.type === "Range" && this.#list.contains(selection.anchorNode));
  }

  #takeWaiting() {
    for (const entry of this.#waiting.entries) this.#heard.add(entry);
    this.#matches.addMatching(this.#waiting.entries, this.#filter.passes);
    this.#waiting = new Timeline();
    this.#waitingMatches = 0;
    this.#wantedRows = PAGE_ROWS;
  }

  #follow() {
    this.#pause.ariaPressed = "false";
    this.#scroller.scrollTop = 0;
    getSelection()?.removeAllRanges();
    this.#takeWaiting();
    this.#draw();
  }

  #clear() {
    this.#takeWaiting();
    for (const entry of this.#heard.entries) this.#cleared.add(entry);
    this.#heard = new Timeline();
    this.#refilter();
  }

  #restore() {
    this.#clear();
    [this.#heard, this.#cleared] = [this.#cleared, this.#heard];
    this.#refilter();
  }

  #refilter() {
    this.#filter = new Filter(this.#text.value, this.#kind.value, this.#entity());
    const { passes } = this.#filter;
    this.#matches = new Timeline();
    this.#matches.addMatching(this.#heard.entries, passes);
    this.#waitingMatches =
      this.#waiting.entries.filter((entry) => !(entry instanceof Gap) && passes(entry)).length;
    this.#wantedRows = PAGE_ROWS;
    this.#scroller.scrollTop = 0;
    this.#draw();
  }

  #onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const isNearEnd = scrollTop + 2 * clientHeight >= scrollHeight;
    if (!isNearEnd || this.#rows.size < this.#wantedRows) return;
    this.#wantedRows = Math.min(this.#wantedRows + PAGE_ROWS, MAX_ROWS);
    this.#draw();
  }

  /** The entries that the reader has reached, newest first. Only the last may be an empty gap. */
  #reached() {
    const { entries } = this.#matches, reached = [];
    for (let at = entries.length - 1; at >= 0 && reached.length < this.#wantedRows; at--) {
      const entry = entries[at];
      if (!(entry instanceof Gap) || !entry.isEmpty || (at === 0 && entry.after === 0))
        reached.push(entry);
    }
    return reached;
  }

  #nextGapToSearch() {
    for (const gap of this.#reached()) {
      if (!(gap instanceof Gap)) continue;
      // The history has everybody's events, so a player's view must not use it.
      gap.isFinal ||= gap.isEmpty || gap.incarnation !== this.#incarnation ||
        Boolean(this.session.viewAs);
      if (!gap.isFinal) return gap;
    }
  }

  #searchGaps = coalesced(async () => {
    const gap = this.#nextGapToSearch(), matches = this.#matches, filter = this.#filter;
    if (!gap) return;
    const page = await this.session.searchHistory({ ...filter.forServer(), after: gap.after,
      before: gap.before, limit: filter.hasWords ? SEARCHED_EVENTS : PAGE_ROWS });
    if (!page || matches !== this.#matches) return;
    gap.isFinal = !page.cursor;
    if (page.ev === "error") {
      gap.refusal = page.message;
    } else {
      gap.before = page.from_seq;
      gap.time = page.from_time * 1000 || gap.time;
      const events = /** @type {RoomEvent[]} */ (page.events).filter(belongsInFeed);
      matches.fill(gap, events.map((event) => this.#lineFor(event)).filter(filter.passes));
    }
    this.#draw();
  });

  #draw(maxNewRows = Infinity) {
    this.#searchGaps();
    const reached = this.#reached(), oldest = reached.at(-1);
    const endsInGap = oldest instanceof Gap && oldest === this.#matches.entries[0];
    const isWhole = this.#drawRows(endsInGap ? reached.slice(0, -1) : reached, maxNewRows);
    const isKnown = Boolean(this.#incarnation) && (!endsInGap || oldest.isFinal);
    byId("feed-restore", HTMLElement).hidden = this.#cleared.entries.length === 0;
    show(byId("feed-end", HTMLElement),
      this.#rows.size === 0 && isKnown && "No events to show. ",
      isWhole && endsInGap && describeGap(oldest, this.session),
      this.#rows.size === MAX_ROWS && "Use the filter to see earlier events.");
    const newer = byId("feed-newer", HTMLElement), waiting = this.#waitingMatches;
    newer.hidden = waiting === 0 || !this.#isBeingRead();
    show(newer, `↑ ${count(waiting)} new ${waiting === 1 ? "event" : "events"}`);
  }

  /**
   * @param {Entry[]} entries
   * @param {number} maxNewRows
   * @returns {boolean} whether they all have a row now
   */
  #drawRows(entries, maxNewRows) {
    const reusable = this.#dayOfRows === today() ? this.#rows : new Map(), rows = new Map();
    this.#dayOfRows = today();
    for (const entry of entries) {
      if (!reusable.has(entry) && maxNewRows-- === 0) break;
      const row = reusable.get(entry) ??
        (entry instanceof Gap ? el("li", { class: "gap" }) : lineRow(entry));
      if (entry instanceof Gap) show(row, describeGap(entry, this.session));
      rows.set(entry, row);
    }
    // Rows that stay are not touched, so the browser keeps its scroll position and selection.
    for (const [entry, row] of this.#rows) if (rows.get(entry) !== row) row.remove();
    let next = this.#list.firstElementChild;
    for (const row of rows.values()) {
      if (row === next) next = row.nextElementSibling;
      else this.#list.insertBefore(row, next);
    }
    this.#rows = rows;
    return rows.size === entries.length;
  }
}
