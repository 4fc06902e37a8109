// An entity in map coordinates, where x runs right, y runs down, and height is separate.
import { Footprint } from "../map/footprint.js";

/**
 * The first four types describe the result of the `survey` command.
 * @typedef {{corners: number[][], radius: number}} Piece
 * @typedef {{footprint?: Piece[], heights?: number[]}} Shaped
 * @typedef {Shaped & {on: boolean, used?: boolean, inside?: string[], focused?: string[]}} Part
 * @typedef {Shaped & {
 *   entity: string, on: boolean, pos?: number[], yaw: number, tags?: string[],
 *   parent?: string, object?: string, children?: string[], triggered?: Record<string, string[]>,
 *   trigger?: Part, interactor?: Part, interactable?: Part, controller?: Part}} Row
 *
 * @typedef {"player" | "trigger" | "interactable" | "body" | "marker"} Kind
 * @typedef {Kind | "occupied" | "off"} Style
 * @typedef {{x: number, y: number, height: number}} MapPosition
 */

/** Converts between the world's axes and the map, which is a view from above and never mirrored. */
export class Axes {
  constructor(up = "y") {
    this.yUp = up === "y";
    this.down = this.yUp ? 1 : -1;
  }

  /** @param {number[]} pos */
  toMap([x, y, z]) {
    return this.yUp ? { x, y: z, height: y } : { x, y: -y, height: z };
  }

  /** @param {MapPosition} place */
  toWorld({ x, y, height }) {
    return this.yUp ? [x, height, y] : [x, -y, height];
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
 * @param {Row} row
 * @returns {Kind}
 */
function kindOf(row) {
  if (row.interactor || row.tags?.includes("player")) return "player";
  if (row.trigger) return "trigger";
  if (row.interactable) return "interactable";
  return row.footprint ? "body" : "marker";
}

export class Entity {
  #on;
  #triggerOn;

  /**
   * @param {Row} row
   * @param {Axes} axes
   */
  constructor(row, axes) {
    this.row = row;
    this.name = row.entity;
    this.kind = kindOf(row);
    this.placed = row.pos !== undefined;
    const { x, y, height } = axes.toMap(row.pos ?? [0, 0, 0]);
    this.x = x;
    this.y = y;
    this.height = height;
    this.heading = axes.heading(row.yaw);
    /** The radians that it has turned since its footprints were fetched. */
    this.turn = 0;
    this.inside = new Set(row.trigger?.inside);
    this.focused = new Set(row.interactor?.focused);
    this.triggered = new Map(
      Object.entries(row.triggered ?? {}).map(([graph, gates]) => [graph, new Set(gates)]));
    this.searchText = [this.name, this.kind, ...(row.tags ?? [])].join("\n").toLowerCase();

    this.body = new Footprint(row, axes.down);
    this.triggerArea = row.trigger?.footprint && new Footprint(row.trigger, axes.down);
    this.reach = row.interactor?.footprint && new Footprint(row.interactor, axes.down);
    const shapes = this.triggerArea ? [this.body, this.triggerArea] : [this.body];
    this.low = Math.min(...shapes.map((shape) => shape.low));
    this.high = Math.max(...shapes.map((shape) => shape.high));
    this.#triggerOn = Boolean(row.trigger?.on);
    const { interactable } = row;
    const isUnusable = this.kind === "interactable" && (!interactable?.on || interactable.used);
    this.#on = row.on && !isUnusable;
    this.radius =
      Math.max(this.body.radius, this.triggerArea?.radius ?? 0, this.reach?.radius ?? 0);
  }

  /** @returns {Style} */
  get triggerStyle() {
    if (!this.#triggerOn) return "off";
    return this.inside.size > 0 ? "occupied" : "trigger";
  }

  /** @returns {Style} */
  get style() {
    if (this.kind === "trigger") return this.triggerStyle;
    return this.#on ? this.kind : "off";
  }

  /** @param {Footprint} shape one of this entity's */
  centreOf({ left, right, top, bottom }) {
    const x = (left + right) / 2, y = (top + bottom) / 2;
    if (this.turn === 0) return { x: this.x + x, y: this.y + y };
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
