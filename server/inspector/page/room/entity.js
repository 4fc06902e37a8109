// An entity as the map has it. On the map x runs right, y runs down, and height is apart.
import { Figure } from "../map/figure.js";

/**
 * These are as `survey` gives them.
 * @typedef {{corners: number[][], radius: number}} Piece
 * @typedef {{footprint?: Piece[], heights?: number[]}} Shaped
 * @typedef {Shaped & {on: boolean, used?: boolean, inside?: string[], focused?: string[]}} Part
 * @typedef {Shaped & {
 *   entity: string, on: boolean, pos?: number[], yaw: number, tags?: string[],
 *   parent?: string, object?: string, children?: string[], triggered?: Record<string, string[]>,
 *   trigger?: Part, interactor?: Part, interactable?: Part, controller?: Part}} Row
 *
 * @typedef {"player" | "trigger" | "interactable" | "body" | "marker"} Kind
 * @typedef {Kind | "occupied" | "off"} Look
 * @typedef {{x: number, y: number, height: number}} Place
 */

/** How a world's axes lie on the map, which is seen from above and so is never mirrored. */
export class Axes {
  constructor(up = "y") {
    this.yUp = up === "y";
    this.down = this.yUp ? 1 : -1;
  }

  /** @param {number[]} pos */
  toMap([x, y, z]) {
    return this.yUp ? { x, y: z, height: y } : { x, y: -y, height: z };
  }

  /** @param {Place} place */
  toWorld({ x, y, height }) {
    return this.yUp ? [x, height, y] : [x, -y, height];
  }

  /**
   * Radians, clockwise from the map's x.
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
    /** Radians that it has turned since its figures were surveyed. */
    this.turn = 0;
    this.inside = new Set(row.trigger?.inside);
    this.focused = new Set(row.interactor?.focused);
    this.triggered = new Map(
      Object.entries(row.triggered ?? {}).map(([graph, gates]) => [graph, new Set(gates)]));
    this.words = [this.name, this.kind, ...(row.tags ?? [])].join("\n").toLowerCase();

    this.body = new Figure(row, axes.down);
    this.zone = row.trigger?.footprint && new Figure(row.trigger, axes.down);
    this.reach = row.interactor?.footprint && new Figure(row.interactor, axes.down);
    const solid = this.zone ? [this.body, this.zone] : [this.body];
    this.low = Math.min(...solid.map((figure) => figure.low));
    this.high = Math.max(...solid.map((figure) => figure.high));
    this.#triggerOn = Boolean(row.trigger?.on);
    const { interactable } = row;
    const spent = this.kind === "interactable" && (!interactable?.on || interactable.used);
    this.#on = row.on && !spent;
    this.radius = Math.max(this.body.radius, this.zone?.radius ?? 0, this.reach?.radius ?? 0);
  }

  /** @returns {Look} */
  get triggerLook() {
    if (!this.#triggerOn) return "off";
    return this.inside.size > 0 ? "occupied" : "trigger";
  }

  /** @returns {Look} */
  get look() {
    if (this.kind === "trigger") return this.triggerLook;
    return this.#on ? this.kind : "off";
  }

  /** @param {Figure} figure one of its own */
  middleOf({ left, right, top, bottom }) {
    const x = (left + right) / 2, y = (top + bottom) / 2;
    if (this.turn === 0) return { x: this.x + x, y: this.y + y };
    const cos = Math.cos(this.turn), sin = Math.sin(this.turn);
    return { x: this.x + x * cos - y * sin, y: this.y + x * sin + y * cos };
  }

  /**
   * A point of the map, in the frame of its figures.
   * @param {{x: number, y: number}} point
   */
  toOwn({ x, y }) {
    const cos = Math.cos(this.turn), sin = Math.sin(this.turn);
    const dx = x - this.x, dy = y - this.y;
    return { x: dx * cos + dy * sin, y: dy * cos - dx * sin };
  }
}
