// A shape as seen from above, for drawing and hit tests, in metres relative to its entity.

/**
 * @import { Shaped } from "../room/entity.js"
 * @typedef {{x: number, y: number}} Point
 * @typedef {{corners: Point[], radius: number}} Piece
 */

export class Footprint {
  /** @type {{fill: Path2D, outline: Path2D} | undefined} */
  #paths;
  left = Infinity;
  right = -Infinity;
  top = Infinity;
  bottom = -Infinity;
  /** The distance from the entity to the footprint's farthest point. */
  radius = 0;

  /**
   * An entity without a shape is drawn as a point.
   * @param {Shaped} shaped
   * @param {number} down 1 or -1, to turn a corner's second coordinate into the map's y
   */
  constructor({ footprint = [{ corners: [[0, 0]], radius: 0 }], heights = [0, 0] }, down) {
    // The shape's lowest and highest points, relative to its entity's elevation.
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
      this.#paths = { fill, outline: this.pieces.length > 1 ? outerOutline(this.pieces) : fill };
    }
    return this.#paths;
  }

  /**
   * @param {Point} point
   * @param {number} tolerance
   */
  covers(point, tolerance) {
    return this.pieces.some(({ corners, radius }) =>
      distanceToPolygon(corners, point) <= radius + tolerance);
  }
}

/** @param {Point[]} corners */
const edges = (corners) => corners.map((a, i) => [a, corners[(i + 1) % corners.length]]);

/** @param {Point[]} corners */
function clockwise(corners) {
  const area = edges(corners).reduce((sum, [a, b]) => sum + a.x * b.y - b.x * a.y, 0);
  return area < 0 ? corners.reverse() : corners;
}

/**
 * @param {Point[]} corners
 * @param {Point} point
 */
function distanceToPolygon(corners, point) {
  let nearest = Infinity, inside = corners.length > 2;
  for (const [a, b] of edges(corners)) {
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
  const normals = edges(corners).map(([a, b]) => Math.atan2(a.x - b.x, b.y - a.y));
  const outline = new Path2D();
  corners.forEach(({ x, y }, i) => {
    if (radius === 0) outline.lineTo(x, y);
    else if (corners.length === 1) outline.arc(x, y, radius, 0, 2 * Math.PI);
    else outline.arc(x, y, radius, normals.at(i - 1) ?? 0, normals[i]);
  });
  outline.closePath();
  path.addPath(outline);
}

/**
 * The outline without the edges that two pieces share, such as the cuts through a concave prism.
 * @param {Piece[]} pieces
 */
function outerOutline(pieces) {
  const key = (/** @type {Point[]} */ [a, b]) => `${a.x} ${a.y} ${b.x} ${b.y}`;
  const isSharp = (/** @type {Piece} */ piece) => piece.radius === 0 && piece.corners.length > 2;
  const all = pieces.filter(isSharp).flatMap(({ corners }) => edges(corners));
  const keys = new Set(all.map(key)), path = new Path2D();
  for (const [a, b] of all) {
    if (keys.has(key([b, a]))) continue;
    path.moveTo(a.x, a.y);
    path.lineTo(b.x, b.y);
  }
  for (const piece of pieces) if (!isSharp(piece)) trace(path, piece);
  return path;
}
