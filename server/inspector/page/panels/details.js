// The details panel: the result of a `query` for the selected entity, or else the room's vars.
import { byId, chip, clip, decimal, el, nameButton, nameList, show } from "../dom.js";
import { coalesced } from "./coalesced.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { Solid } from "../room/entity.js"
 * @import { Session } from "../session.js"
 * @import { View } from "../view.js"
 * @typedef {[string, Node | string]} Property
 */

const MAX_CHARACTERS = 4000, MAX_PROPS = 200;
const COMPONENTS = { trigger: "trigger", interactor: "player", interactable: "interactable",
  controller: "body" };
const RELATIVES = { parent: "parent", object: "object", attached_to: "carrier" };
const COMPUTED = ["rot", "local_pos"];
/** The keys of the result that are shown elsewhere or not at all, and so not under Settings. */
const NOT_SETTINGS = new Set(["ev", "tick", "ref", "entity", "name", "pos", "yaw", "enabled",
  "tags", "vars", "inside", "colliders", "active", "within", "candidates", "focused", "used",
  "solid", "spawn_point", "audience", "team", "mode", "motion", "actions",
  ...Object.keys(RELATIVES), ...Object.keys(COMPONENTS)]);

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

  update = coalesced(async () => {
    const name = this.view.selected;
    const answer = await this.session.call({ op: "query", entity: name || "$world" });
    if (!answer || name !== this.view.selected) return;
    const title = el("h2", {}, el("bdi", {}, name || this.session.roomName));
    const { entities, viewpoint } = this.session.room;
    if (viewpoint && answer.vars)
      answer.vars = viewpoint.visibleVars(name || "$world", answer.vars);
    if (answer.ev === "error") show(this.#panel, title, hint("It is not in the room now."));
    else if (name && viewpoint && !entities.has(name))
      show(this.#panel, title, hint("It is not in view."), !answer.static && viewAsButton());
    else if (name) show(this.#panel, title, ...this.#describe(answer));
    else show(this.#panel, title, hint("Select an entity on the map or in the list."),
      ...section("The room's vars", settings(answer.vars)),
      ...section("Bounds", settings(this.session.room.bounds ?? {}), "bounds"));
  });

  /** @param {RoomEvent} answer */
  #describe(answer) {
    const components = Object.entries(COMPONENTS).filter(([key]) => answer[key]);
    const [x, y, z] = rounded(answer.rot), tilted = x || (this.session.room.axes.yUp ? z : y);
    const otherSettings = Object.entries(answer)
      .filter(([key]) => !NOT_SETTINGS.has(key) && (key !== "rot" || tilted))
      .map(([key, value]) => [key, COMPUTED.includes(key) ? rounded(value) : value]);
    const entity = this.session.room.entities.get(answer.entity);
    const mayBePlayer = entity && !entity.survey.object && !answer.static;
    return [
      mayBePlayer && answer.entity !== this.session.viewAs && viewAsButton(),
      el("div", { class: "wrap-list" }, ...components.map(([key, kind]) => chip(key, kind)),
        answer.solid && chip("solid"), answer.spawn_point && chip("spawn point", "spawn_point"),
        !answer.enabled && chip("disabled", "bad"), answer.used && chip("used", "bad"),
        ...answer.tags.slice(0, MAX_PROPS).map((/** @type {string} */ tag) => chip(`#${tag}`))),
      ...section("Now", this.#state(answer)),
      ...section("Vars", settings(answer.vars)),
      ...section("Motion", settings(answer.motion ?? {})),
      ...section("Actions", settings(answer.actions ?? {})),
      ...components.flatMap(([key, kind]) => section(key, settings(answer[key]), kind)),
      ...section("Solid", answer.solid ? describeSolid(answer.solid) : []),
      ...section("Spawn point", answer.spawn_point ? describeSpawnPoint(answer.spawn_point) : [],
        "spawn_point"),
      ...section("Settings", settings(Object.fromEntries(otherSettings))),
    ];
  }

  /** @param {RoomEvent} answer */
  #state(answer) {
    const { entities, viewpoint } = this.session.room, entity = entities.get(answer.entity);
    const known = (/** @type {string[]} */ names, isKnown = entities.has.bind(entities)) =>
      nameList(viewpoint ? names.filter((name) => isKnown(name)) : names);
    /** @type {Property[]} */
    const props = [
      ["position", el("code", {}, answer.pos ? format(rounded(answer.pos)) : "nowhere")],
      ["yaw", el("code", {}, `${decimal(answer.yaw, 1)}°`)],
    ];
    const audience = answer.audience ? [answer.audience].flat().join(", ")
      : entity?.survey.object ? "its parent's" : entity?.survey.restricted ? "the room's" : "all";
    props.push(["audience", audience]);
    if (answer.team) props.push(["team", el("bdi", {}, answer.team)]);
    if (answer.trigger)
      props.push(["inside", known(answer.inside, (name) => Boolean(entity?.inside.has(name)))]);
    if (answer.interactor) {
      props.push(["focused", known(answer.focused, (name) => Boolean(entity?.focused.has(name)))]);
      props.push(["candidates", known(answer.candidates)]);
    }
    if (answer.interactable) {
      const focusers = [...entities.values()].filter(({ focused }) => focused.has(answer.entity));
      props.push(["focused by", nameList(focusers.map(({ name }) => name))]);
    }
    const object = entity?.survey.object ?? answer.entity;
    const holdsIt = (/** @type {string} */ name) => Boolean(entities.get(name)?.inside.has(object));
    if (answer.within.length > 0 || !answer.static)
      props.push(["within", known(answer.within, holdsIt)]);
    for (const [key, label] of Object.entries(RELATIVES))
      if (answer[key] && answer[key] !== answer.entity && (!viewpoint || entities.has(answer[key])))
        props.push([label, nameButton(answer[key])]);
    if (entity?.survey.mode) props.push(["mode", entity.survey.mode]);
    if (entity?.survey.children) props.push(["children", known(entity.survey.children)]);
    return props;
  }
}

/**
 * @param {true | Solid} solid
 * @returns {Property[]}
 */
function describeSolid(solid) {
  const { when = [], transparent = false } = solid === true ? {} : solid;
  const condition = clip(when.join(" and "), MAX_CHARACTERS);
  return [["blocks", transparent ? "moves, but not sight" : "moves and sight"],
    ["when", condition ? el("code", {}, condition) : "always"]];
}

/**
 * @param {true | string} tag
 * @returns {Property[]}
 */
const describeSpawnPoint = (tag) => [["for", tag === true ? "any player" : chip(`#${tag}`)]];

/** @param {number[]} numbers */
const rounded = (numbers) => numbers.map((number) => Number(number.toFixed(3)));

const viewAsButton = () =>
  el("button", { id: "view-as", title: "Show only what its player sees and hears" }, "View as");

/** @param {string} text */
const hint = (text) => el("p", { class: "muted" }, text);

/**
 * A long key breaks after an underscore, and not within a word.
 * @param {string} key
 */
const breakable = (key) =>
  el("bdi", {}, ...key.split(/(?<=_)/).flatMap((part) => [part, el("wbr", {})]));

/**
 * @param {string} title
 * @param {Property[]} props
 */
function section(title, props, kind = "") {
  if (props.length === 0) return [];
  const rows = props.flatMap(([key, value]) =>
    [el("dt", {}, breakable(key)), el("dd", {}, value)]);
  return [el("h3", { "data-kind": kind }, title), el("dl", { class: "properties" }, ...rows)];
}

/**
 * @param {Record<string, unknown>} map
 * @returns {Property[]}
 */
function settings(map) {
  const entries = Object.entries(map);
  /** @type {Property[]} */
  const props = entries.slice(0, MAX_PROPS).map(([key, value]) => {
    // A reaction reads best with one command to a line.
    const isReaction = Array.isArray(value) && value.some((item) => item?.op);
    const text = isReaction ? value.map((item) => format(item)).join("\n") : format(value, false);
    return [key, el("code", {}, clip(text, MAX_CHARACTERS))];
  });
  if (entries.length > MAX_PROPS) props.push(["…", `${entries.length - MAX_PROPS} more`]);
  return props;
}

/**
 * Formats a value roughly as it would be written in a world file.
 * @param {unknown} value
 * @returns {string}
 */
function format(value, nested = true) {
  if (typeof value === "string") {
    const ambiguous = /^(true|false|null|[-+.\d].*|\s*)$/s.test(value);
    return ambiguous || (nested && /[^\w$/]/.test(value)) ? JSON.stringify(value) : value;
  }
  if (Array.isArray(value)) return `[${value.map((item) => format(item)).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  return `{${Object.entries(value).map(([key, item]) => `${key}: ${format(item)}`).join(", ")}}`;
}
