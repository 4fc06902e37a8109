// The search box and the list of matching entities. Only the visible rows are in the DOM.
import { byId, clip, count, el, show } from "../dom.js";
import { MAX_ENTITIES } from "../room/room.js";
import { wordsOf } from "../view.js";

/**
 * @import { Entity, Kind } from "../room/entity.js"
 * @import { Room } from "../room/room.js"
 * @import { View } from "../view.js"
 */

const ROW_PIXELS = 26;

export class List {
  #box = byId("list", HTMLElement);
  #rows = byId("list-rows", HTMLElement);
  /** @type {Entity[]} */
  #found = [];
  /** What `#found` depends on, as of the last search. */
  #foundFor = "";
  /** These are kept, because to read them would make the browser lay out the page at once. */
  #scroll = { top: 0, height: 0 };

  /**
   * @param {Room} room
   * @param {View} view
   */
  constructor(room, view) {
    this.room = room;
    this.view = view;
    const search = byId("search", HTMLInputElement);
    search.oninput = () => {
      this.#box.scrollTop = 0;
      view.set({ search: wordsOf(search.value) });
    };
    search.onkeydown = (event) => {
      if (event.key === "Enter") this.#selectByName(search.value);
      else if (event.key.startsWith("Arrow")) this.#navigate(event);
    };
    this.#box.onkeydown = (event) => this.#navigate(event);
    const measure = () => {
      this.#scroll = { top: this.#box.scrollTop, height: this.#box.clientHeight };
      this.#draw();
    };
    this.#box.onscroll = measure;
    new ResizeObserver(measure).observe(this.#box);
    view.addEventListener("select", () => this.#scrollToSelection());
  }

  update() {
    const state = [this.room.entitiesVersion, ...this.view.search].join(" ");
    if (state !== this.#foundFor) this.#search();
    this.#foundFor = state;
    const { entities: { size }, complete } = this.room;
    show(byId("list-count", HTMLElement),
      size > 0 || complete ? `${count(this.#found.length)} of ${count(size)}` : "–",
      size >= MAX_ENTITIES && ", the most that are shown");
    this.#draw();
  }

  #search() {
    /** @type {Record<Kind, Entity[]>} */
    const kinds = {
      player: [], trigger: [], interactable: [], spawn_point: [], body: [], marker: [], solid: [],
    };
    for (const entity of this.room.entities.values())
      if (this.view.matches(entity)) kinds[entity.kind].push(entity);
    this.#found = /** @type {Entity[]} */ ([]).concat(...Object.values(kinds));
  }

  #selectedIndex() {
    return this.#found.findIndex(({ name }) => name === this.view.selected);
  }

  /**
   * Selects the entity with exactly that name, or else the selected match, or else the first.
   * @param {string} text
   */
  #selectByName(text) {
    const entity = this.room.entities.get(text) ?? this.#found[Math.max(0, this.#selectedIndex())];
    if (entity) this.view.reveal(entity.name);
  }

  /** @param {KeyboardEvent} event */
  #navigate(event) {
    const page = Math.floor(this.#box.clientHeight / ROW_PIXELS);
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    };
    const step = steps[event.key], last = this.#found.length - 1;
    if (!step || last < 0) return;
    event.preventDefault();
    this.view.reveal(this.#found[Math.max(0, Math.min(last, this.#selectedIndex() + step))].name);
  }

  #scrollToSelection() {
    const top = this.#selectedIndex() * ROW_PIXELS, box = this.#box;
    if (top >= 0)
      box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + ROW_PIXELS - box.clientHeight));
  }

  #draw() {
    const found = this.#found, visible = Math.ceil(this.#scroll.height / ROW_PIXELS) + 1;
    const first = Math.max(0,
      Math.min(Math.floor(this.#scroll.top / ROW_PIXELS), found.length - visible));
    this.#rows.style.height = `${found.length * ROW_PIXELS}px`;
    this.#rows.style.paddingTop = `${first * ROW_PIXELS}px`;
    show(this.#rows, ...found.slice(first, first + visible).map((entity, i) => el("div", {
      id: `row-${first + i}`,
      role: "option",
      title: entity.name,
      "aria-selected": entity.name === this.view.selected,
      "data-entity": entity.name,
      "data-kind": entity.style,
    }, el("bdi", {}, entity.name), el("small", {}, noteOn(entity)))));
    const selected = this.#rows.querySelector("[aria-selected=true]");
    this.#box.setAttribute("aria-activedescendant", selected?.id ?? "");
  }
}

/** @param {Entity} entity */
function noteOn({ inside, style, placed, survey, solidTraits }) {
  if (inside.size > 0) return `${count(inside.size)} inside`;
  if (survey.interactable?.used) return "used";
  if (style === "off") return "off";
  if (!placed) return "nowhere";
  return typeof survey.spawn_point === "string" ? `for #${clip(survey.spawn_point, 20)}`
    : solidTraits.join(", ");
}
