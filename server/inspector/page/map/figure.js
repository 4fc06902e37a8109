// A footprint, ready to draw and to point at. It is in metres from its entity.

/**
 * @import { Shaped } from "../room/entity.js"
 * @typedef {{x: number, y: number}} Point
 * @typedef {{corners: Point[], radius: number}} Piece
 */

export class Figure {
  /** @type {{fill: Path2D, outline: Path2D} | undefined} */
  #paths;
  left = Infinity;
  right = -Infinity;
  top = Infinity;
  bottom = -Infinity;
  /** From the entity to its farthest point. */
  radius = 0;

  /**
   * What has no shape is a point.
   * @param {Shaped} shaped
   * @param {number} down the sign of a corner's second number on the map
   */
  constructor({ footprint = [{ corners: [[0, 0]], radius: 0 }], heights = [0, 0] }, down) {
    this.low = heights[0];
    this.high = heights[1];
    this.pieces = footprint.map(({ corners, radius }) =>
      ({ corners: clockwise(corners.map(([x, y]) => ({ x, y: y * down }))), radius }));
    for (const { corners, radius } of this.pieces) {
      for (const { x, y } of corners) {
        this.left = Math.min(this.left, x - radius);
        this.right = Math.max(this.right, x + radius);
        this.top = Math.min(this.top, y - radius);
        this.bottom = Math.max(this.bottom, y + radius);
        this.radius = Math.max(this.radius, Math.hypot(x, y) + radius);
      }
    }
    this.size = Math.max(this.right - this.left, this.bottom - this.top);
  }

  get paths() {
    if (!this.#paths) {
      const fill = new Path2D();
      for (const piece of this.pieces) trace(fill, piece);
      this.#paths = { fill, outline: this.pieces.length > 1 ? seamless(this.pieces) : fill };
    }
    return this.#paths;
  }

  /**
   * @param {Point} point
   * @param {number} slack
   */
  covers(point, slack) {
    return this.pieces.some(({ corners, radius }) => gap(corners, point) <= radius + slack);
  }
}

/** @param {Point[]} corners */
const sides = (corners) => corners.map((a, i) => [a, corners[(i + 1) % corners.length]]);

/** @param {Point[]} corners */
function clockwise(corners) {
  const area = sides(corners).reduce((sum, [a, b]) => sum + a.x * b.y - b.x * a.y, 0);
  return area < 0 ? corners.reverse() : corners;
}

/**
 * @param {Point[]} corners
 * @param {Point} point
 */
function gap(corners, point) {
  let nearest = Infinity, inside = corners.length > 2;
  for (const [a, b] of sides(corners)) {
    const ex = b.x - a.x, ey = b.y - a.y, px = point.x - a.x, py = point.y - a.y;
    const along = Math.max(0, Math.min(1, (px * ex + py * ey) / (ex * ex + ey * ey || 1)));
    nearest = Math.min(nearest, Math.hypot(px - along * ex, py - along * ey));
    inside &&= ex * py - ey * px > 0;
  }
  return inside ? 0 : nearest;
}

/**
 * @param {Path2D} path
 * @param {Piece} piece
 */
function trace(path, { corners, radius }) {
  const normals = sides(corners).map(([a, b]) => Math.atan2(a.x - b.x, b.y - a.y));
  const own = new Path2D();
  corners.forEach(({ x, y }, i) => {
    if (radius === 0) own.lineTo(x, y);
    else if (corners.length === 1) own.arc(x, y, radius, 0, 2 * Math.PI);
    else own.arc(x, y, radius, normals.at(i - 1) ?? 0, normals[i]);
  });
  own.closePath();
  path.addPath(own);
}

/**
 * Without the sides that two pieces share, such as the cuts through a concave prism.
 * @param {Piece[]} pieces
 */
function seamless(pieces) {
  const key = (/** @type {Point[]} */ [a, b]) => `${a.x} ${a.y} ${b.x} ${b.y}`;
  const isSharp = (/** @type {Piece} */ piece) => piece.radius === 0 && piece.corners.length > 2;
  const all = pieces.filter(isSharp).flatMap(({ corners }) => sides(corners));
  const keys = new Set(all.map(key)), path = new Path2D();
  for (const [a, b] of all) {
    if (keys.has(key([b, a]))) continue;
    path.moveTo(a.x, a.y);
    path.lineTo(b.x, b.y);
  }
  for (const piece of pieces) if (!isSharp(piece)) trace(path, piece);
  return path;
}
