// The selected entity as `query` tells of it, or else the room's vars.
import { byId, chip, clip, decimal, el, nameButton, several, show } from "../dom.js";
import { oneAtATime } from "./asking.js";

/**
 * @import { RoomEvent } from "../link.js"
 * @import { Session } from "../session.js"
 * @import { View } from "../view.js"
 * @typedef {[string, Node | string]} Fact
 */

const MOST_CHARACTERS = 4000, MOST_FACTS = 200;
const COMPONENTS = { trigger: "trigger", interactor: "player", interactable: "interactable",
  controller: "body" };
const RELATIVES = ["parent", "object", "attached_to"];
const COMPUTED = ["rot", "local_pos"];
/** Keys of the answer that are not listed as settings. */
const ELSEWHERE = new Set(["ev", "tick", "ref", "entity", "name", "pos", "yaw", "enabled", "tags",
  "vars", "inside", "colliders", "active", "within", "candidates", "focused", "used",
  ...RELATIVES, ...Object.keys(COMPONENTS)]);

export class Details {
  #panel = byId("details", HTMLElement);

  /**
   * @param {Session} session
   * @param {View} view
   */
  constructor(session, view) {
    this.session = session;
    this.view = view;
  }

  update = oneAtATime(async () => {
    const name = this.view.selected;
    const answer = await this.session.call({ op: "query", entity: name || "$world" });
    if (!answer || name !== this.view.selected) return;
    const title = el("h2", {}, el("bdi", {}, name || this.session.roomName));
    if (answer.ev === "error") show(this.#panel, title, hint("It is not in the room now."));
    else if (name) show(this.#panel, title, ...this.#describe(answer));
    else show(this.#panel, title, hint("Select an entity on the map or in the list."),
      ...section("The room's vars", settings(answer.vars)));
  });

  /** @param {RoomEvent} answer */
  #describe(answer) {
    const components = Object.entries(COMPONENTS).filter(([key]) => answer[key]);
    const [x, y, z] = rounded(answer.rot), tilted = x || (this.session.room.axes.yUp ? z : y);
    const own = Object.entries(answer)
      .filter(([key]) => !ELSEWHERE.has(key) && (key !== "rot" || tilted))
      .map(([key, value]) => [key, COMPUTED.includes(key) ? rounded(value) : value]);
    return [
      el("div", { class: "several" }, ...components.map(([key, kind]) => chip(key, kind)),
        !answer.enabled && chip("disabled", "bad"), answer.used && chip("used", "bad"),
        ...answer.tags.slice(0, MOST_FACTS).map((/** @type {string} */ tag) => chip(`#${tag}`))),
      ...section("Now", this.#state(answer)),
      ...section("Vars", settings(answer.vars)),
      ...components.flatMap(([key, kind]) => section(key, settings(answer[key]), kind)),
      ...section("Settings", settings(Object.fromEntries(own))),
    ];
  }

  /** @param {RoomEvent} answer */
  #state(answer) {
    const { entities } = this.session.room;
    /** @type {Fact[]} */
    const facts = [
      ["position", el("code", {}, answer.pos ? written(rounded(answer.pos)) : "nowhere")],
      ["yaw", el("code", {}, `${decimal(answer.yaw, 1)}°`)],
    ];
    if (answer.trigger) facts.push(["inside", several(answer.inside)]);
    if (answer.interactor)
      facts.push(["focused", several(answer.focused)], ["candidates", several(answer.candidates)]);
    if (answer.interactable) {
      const admirers = [...entities.values()].filter(({ focused }) => focused.has(answer.entity));
      facts.push(["focused by", several(admirers.map(({ name }) => name))]);
    }
    if (answer.within.length > 0 || !answer.static) facts.push(["within", several(answer.within)]);
    for (const key of RELATIVES)
      if (answer[key] && answer[key] !== answer.entity) facts.push([key, nameButton(answer[key])]);
    const children = entities.get(answer.entity)?.row.children;
    if (children) facts.push(["children", several(children)]);
    return facts;
  }
}

/** @param {number[]} numbers */
const rounded = (numbers) => numbers.map((number) => Number(number.toFixed(3)));

/** @param {string} text */
const hint = (text) => el("p", { class: "muted" }, text);

/**
 * @param {string} title
 * @param {Fact[]} facts
 */
function section(title, facts, kind = "") {
  if (facts.length === 0) return [];
  const rows = facts.flatMap(([key, value]) =>
    [el("dt", {}, el("bdi", {}, key)), el("dd", {}, value)]);
  return [el("h3", { "data-kind": kind }, title), el("dl", { class: "facts" }, ...rows)];
}

/**
 * @param {Record<string, unknown>} map
 * @returns {Fact[]}
 */
function settings(map) {
  const entries = Object.entries(map);
  /** @type {Fact[]} */
  const facts = entries.slice(0, MOST_FACTS).map(([key, value]) => {
    // A reaction reads best with one command to a line.
    const isReaction = Array.isArray(value) && value.some((item) => item?.op);
    const text = isReaction ? value.map((item) => written(item)).join("\n") : written(value, false);
    return [key, el("code", {}, clip(text, MOST_CHARACTERS))];
  });
  if (entries.length > MOST_FACTS) facts.push(["…", `${entries.length - MOST_FACTS} more`]);
  return facts;
}

/**
 * Much as a world file would have it.
 * @param {unknown} value
 * @returns {string}
 */
function written(value, nested = true) {
  if (typeof value === "string") {
    const ambiguous = /^(true|false|null|[-+.\d].*|\s*)$/s.test(value);
    return ambiguous || (nested && /[^\w$/]/.test(value)) ? JSON.stringify(value) : value;
  }
  if (Array.isArray(value)) return `[${value.map((item) => written(item)).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  return `{${Object.entries(value).map(([key, item]) => `${key}: ${written(item)}`).join(", ")}}`;
}
