// Which part of the map is on the screen.

/**
 * @import { Entity } from "../room/entity.js"
 * @import { Point } from "./figure.js"
 */

const LEAST_SCALE = 1e-6, MOST_SCALE = 5000, CLOSE_UP = 60;
/** Pixels that the controls cover. */
const MARGIN = { x: 64, y: 70 };

export class Camera {
  x = 0;
  y = 0;
  /** Pixels to a metre. */
  scale = 20;
  width = 1;
  height = 1;

  /** @param {Point} point */
  toScreen({ x, y }) {
    return {
      x: (x - this.x) * this.scale + this.width / 2,
      y: (y - this.y) * this.scale + this.height / 2,
    };
  }

  /** @param {Point} pixel */
  toMap({ x, y }) {
    return {
      x: (x - this.width / 2) / this.scale + this.x,
      y: (y - this.height / 2) / this.scale + this.y,
    };
  }

  /**
   * @param {Point} point
   * @param {number} radius
   */
  sees({ x, y }, radius) {
    return (Math.abs(x - this.x) - radius) * this.scale < this.width / 2 + 8 &&
      (Math.abs(y - this.y) - radius) * this.scale < this.height / 2 + 8;
  }

  /**
   * @param {number} right pixels
   * @param {number} down
   */
  pan(right, down) {
    this.x += right / this.scale;
    this.y += down / this.scale;
  }

  /**
   * @param {number} factor
   * @param {Point} pixel stays where it is
   */
  zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
    const before = this.toMap(pixel);
    this.scale = Math.max(LEAST_SCALE, Math.min(MOST_SCALE, this.scale * factor));
    const after = this.toMap(pixel);
    this.x += before.x - after.x;
    this.y += before.y - after.y;
  }

  /** @param {Entity[]} entities */
  fit(entities, mostScale = CLOSE_UP) {
    if (entities.length === 0) return;
    let left = Infinity, right = -Infinity, top = Infinity, bottom = -Infinity;
    for (const { x, y, body, zone } of entities) {
      for (const figure of [body, zone ?? body]) {
        left = Math.min(left, x + figure.left);
        right = Math.max(right, x + figure.right);
        top = Math.min(top, y + figure.top);
        bottom = Math.max(bottom, y + figure.bottom);
      }
    }
    this.x = (left + right) / 2;
    this.y = (top + bottom) / 2;
    this.scale = Math.max(LEAST_SCALE, Math.min(mostScale,
      Math.max(1, this.width - 2 * MARGIN.x) / (right - left),
      Math.max(1, this.height - 2 * MARGIN.y) / (bottom - top)));
  }

  /**
   * Moves only if it is out of sight or too small to make out.
   * @param {Entity} entity
   */
  reveal(entity) {
    const figure = entity.zone ?? entity.body;
    const speck = this.scale < 4 && figure.size * this.scale < 20;
    if (speck || !this.sees(entity.middleOf(figure), -MARGIN.y / this.scale))
      this.fit([entity], speck ? CLOSE_UP / 3 : this.scale);
  }
}
