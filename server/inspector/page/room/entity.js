// An entity in map coordinates, where x runs right, y runs down, and elevation is up.
import { Footprint } from "../map/footprint.js";

/**
 * The first four types describe one entity in the result of the `survey` command. A Piece is a
 * convex polygon grown by `radius`, and `heights` is a shape's vertical extent around its entity.
 * @typedef {{corners: number[][], radius: number, heights?: number[],
 *   points?: number[][]}} Piece
 * @typedef {{footprint?: Piece[], heights?: number[]}} Shaped
 * @typedef {Shaped & {on: boolean, used?: boolean, inside?: string[],
 *   focused?: string[]}} Component
 * @typedef {Shaped & {
 *   entity: string, on: boolean, pos?: number[], yaw: number, tags?: string[],
 *   parent?: string, object?: string, children?: string[], triggered?: Record<string, string[]>,
 *   trigger?: Component, interactor?: Component, interactable?: Component,
 *   controller?: Component, solid?: true | Solid, spawn_point?: true | string,
 *   audience?: string | string[], restricted?: boolean, by_range?: boolean,
 *   movable?: boolean, moving?: boolean, deforming?: boolean, path?: number[][], loops?: boolean,
 *   mode?: "seat" | "walk" | "drive", carrier?: string, local_pos?: number[], local_yaw?: number,
 *   local_axes?: number[][], carrier_pos?: number[], epoch?: number, max_speed?: number,
 *   carrier_yaw?: number, actions?: string[], player?: boolean}} EntitySurvey
 * @typedef {{when?: string[], transparent?: boolean}} Solid
 *
 * @typedef {"player" | "trigger" | "interactable" | "spawn_point" | "body" | "marker" |
 *   "solid"} Kind
 * @typedef {"solid" | "conditional" | "transparent" | "off"} SolidStyle
 * @typedef {Kind | SolidStyle | "occupied"} Style
 * @typedef {{x: number, y: number, elevation: number}} MapPosition
 */

/** Converts between the world's axes and the map, which is a view from above and never mirrored. */
export class Axes {
  constructor(up = "y") {
    this.yUp = up === "y";
    this.down = this.yUp ? 1 : -1;
  }

  /** @param {number[]} pos */
  toMap([x, y, z]) {
    return this.yUp ? { x, y: z, elevation: y } : { x, y: -y, elevation: z };
  }

  /** @param {MapPosition} place */
  toWorld({ x, y, elevation }) {
    return this.yUp ? [x, elevation, y] : [x, -y, elevation];
  }

  /**
   * Converts a yaw in degrees to radians, clockwise from the map's x axis.
   * @param {number} yaw
   */
  heading(yaw) {
    return ((this.yUp ? 90 : 0) - yaw) * (Math.PI / 180);
  }

  /** @param {number} heading */
  yaw(heading) {
    return (this.yUp ? 90 : 0) - heading * (180 / Math.PI);
  }
}

/**
 * @param {EntitySurvey} survey
 * @returns {Kind}
 */
function kindOf(survey) {
  if (survey.player || survey.interactor || survey.tags?.includes("player")) return "player";
  if (survey.trigger) return "trigger";
  if (survey.interactable) return "interactable";
  if (survey.solid) return "solid";
  if (survey.spawn_point) return "spawn_point";
  return survey.footprint ? "body" : "marker";
}

/** @type {(keyof EntitySurvey)[]} */
const SEARCHED_KEYS = ["trigger", "interactor", "interactable", "controller", "solid",
  "spawn_point", "actions", "moving"];

export class Entity {
  #on;
  #triggerOn;
  /** @type {string[] | undefined} the latest search, whose result is `#isMatch` */
  #search;
  #isMatch = false;
  /** @type {string | undefined} */
  #searchText;

  /**
   * @param {EntitySurvey} survey
   * @param {Axes} axes
   */
  constructor(survey, axes) {
    this.survey = survey;
    this.name = survey.entity;
    this.kind = kindOf(survey);
    this.placed = survey.pos !== undefined;
    // The map reads these in every frame, and a survey's fields are slower to reach.
    this.hasPath = survey.path !== undefined;
    this.isSpawnPoint = Boolean(survey.spawn_point);
    this.hasShape = survey.footprint !== undefined;
    const { x, y, elevation } = axes.toMap(survey.pos ?? [0, 0, 0]);
    this.x = x;
    this.y = y;
    this.elevation = elevation;
    this.heading = axes.heading(survey.yaw);
    /** How far the entity has turned, in radians, since its footprints were fetched. */
    this.turn = 0;
    this.inside = new Set(survey.trigger?.inside);
    this.focused = new Set(survey.interactor?.focused);
    this.triggered = new Map(
      Object.entries(survey.triggered ?? {}).map(([graph, gates]) => [graph, new Set(gates)]));
    /** @type {Solid | undefined} */
    this.solid = survey.solid === true ? {} : survey.solid;
    /** What sets it apart from a plain wall. */
    this.solidTraits = [this.solid?.when?.length && "conditional",
      this.solid?.transparent && "transparent"].filter((trait) => typeof trait === "string");
    /** Whether it is likely to be a door, which deserves a label. */
    this.canOpen = Boolean(this.solid?.when?.length || survey.controller || !survey.on);

    this.body = new Footprint(survey, axes);
    this.triggerArea = survey.trigger?.footprint && new Footprint(survey.trigger, axes);
    this.interactorArea = survey.interactor?.footprint && new Footprint(survey.interactor, axes);
    const shapes = this.triggerArea ? [this.body, this.triggerArea] : [this.body];
    this.low = Math.min(...shapes.map((shape) => shape.low));
    this.high = Math.max(...shapes.map((shape) => shape.high));
    this.#triggerOn = Boolean(survey.trigger?.on);
    const { interactable } = survey;
    const isUnusable = this.kind === "interactable" && (!interactable?.on || interactable.used);
    this.#on = survey.on && !isUnusable;
    this.radius =
      Math.max(this.body.radius, this.triggerArea?.radius ?? 0, this.interactorArea?.radius ?? 0);
  }

  /**
   * @param {string[]} search words in lower case. Each may be part of the name, a tag or a kind,
   *   but `#red` needs the whole tag `red`.
   */
  matches(search) {
    if (search === this.#search) return this.#isMatch;
    const text = (this.#searchText ??= this.#keywords().join("\n").toLowerCase());
    this.#search = search;
    this.#isMatch = search.every((word) => text.includes(word) || this.#hasTag(word));
    return this.#isMatch;
  }

  /** @param {string} word */
  #hasTag(word) {
    return word.startsWith("#") && (this.survey.tags ?? []).some((tag) =>
      word === "#" || word === `#${tag.toLowerCase().split(/\s/)[0]}`);
  }

  #keywords() {
    const { survey } = this;
    return [this.name, this.kind, ...SEARCHED_KEYS.filter((key) => survey[key]),
      ...this.solidTraits, this.kind === "body" && "collider", survey.mode && "rider",
      ...survey.tags ?? []].filter(Boolean);
  }

  /** @returns {Style} */
  get triggerStyle() {
    if (!this.#triggerOn) return "off";
    return this.inside.size > 0 ? "occupied" : "trigger";
  }

  get solidStyle() {
    return /** @type {SolidStyle} */ (this.survey.on ? this.solidTraits[0] ?? "solid" : "off");
  }

  /** @returns {Style} */
  get style() {
    if (this.kind === "solid") return this.solidStyle;
    if (this.kind === "trigger") return this.triggerStyle;
    return this.#on ? this.kind : "off";
  }

  /** @param {Footprint} shape one of this entity's footprints */
  centreOf({ left, right, top, bottom }) {
    const x = (left + right) / 2, y = (top + bottom) / 2;
    if (this.turn === 0 || (x === 0 && y === 0)) return { x: this.x + x, y: this.y + y };
    const cos = Math.cos(this.turn), sin = Math.sin(this.turn);
    return { x: this.x + x * cos - y * sin, y: this.y + x * sin + y * cos };
  }

  /**
   * Converts a point on the map to the coordinates of this entity's footprints.
   * @param {{x: number, y: number}} point
   */
  toLocal({ x, y }) {
    const cos = Math.cos(this.turn), sin = Math.sin(this.turn);
    const dx = x - this.x, dy = y - this.y;
    return { x: dx * cos + dy * sin, y: dy * cos - dx * sin };
  }
}
