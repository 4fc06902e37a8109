// Finds and keeps the last corners of the player's path. A straight walk has none.
import type { Vec3 } from "./messages.js";
import { between, distance, dot, minus, scaled } from "./pose.js";

export const MAX_CORNERS = 64;
// A path that stays this close to a line counts as straight. The server may then stray twice as
// far from the path, which is no more than the gap between a 10 cm body and its core.
const STRAIGHT_METRES = 0.025;

function distanceToSegment(point: Vec3, a: Vec3, b: Vec3): number {
  const step = minus(b, a), fraction = dot(minus(point, a), step) / (dot(step, step) || 1);
  return distance(point, between(a, b, Math.min(Math.max(fraction, 0), 1)));
}

/** A straight part of the path. */
class Run {
  #length = 0; // from the start to the farthest position
  // The cone in which the run may go on: the unit vectors within `#spread` of `#axis`.
  #axis: Vec3 = [0, 0, 0];
  #spread = Infinity;

  constructor(readonly start: Vec3) {}

  /**
   * Returns false if a line from the start to `to` would miss one of the run's positions. Each
   * position allows a cone of directions, so only the cones' intersection needs to be kept.
   */
  extend(to: Vec3): boolean {
    const length = distance(this.start, to);
    if (length < this.#length - STRAIGHT_METRES) return false;
    if (Math.max(length, this.#length) <= STRAIGHT_METRES) return true;
    const direction = scaled(minus(to, this.start), 1 / length);
    if (distance(direction, this.#axis) > this.#spread) return false;
    this.#narrowCone(direction, STRAIGHT_METRES / length);
    this.#length = Math.max(this.#length, length);
    return true;
  }

  // Shrinks the cone to the widest one that also lies within another cone.
  #narrowCone(axis: Vec3, spread: number): void {
    const apart = distance(this.#axis, axis);
    if (apart + spread <= this.#spread) {
      this.#axis = axis;
      this.#spread = spread;
    } else if (apart + this.#spread > spread) {
      this.#spread = (this.#spread + spread - apart) / 2;
      this.#axis = between(axis, this.#axis, (spread - this.#spread) / apart);
    }
  }
}

export class Path {
  readonly #corners: Vec3[]; // oldest first
  #run: Run;

  /** @param end Where the path begins, and from then on where it ends. */
  constructor(public end: Vec3) {
    this.#corners = [end];
    this.#run = new Run(end);
  }

  /** Returns the previous end if the path has turned there. */
  extend(to: Vec3): Vec3 | undefined {
    const from = this.end;
    this.end = to;
    if (this.#run.extend(to)) return undefined;
    if (this.#corners.push(from) > MAX_CORNERS) this.#corners.shift();
    this.#run = new Run(from);
    this.#run.extend(to);
    return from;
  }

  /** Returns the corners since the path last passed `point`, or none if it never did. */
  cornersAfter(point: Vec3): Vec3[] {
    const passed = this.#corners.map((corner, at) =>
      distanceToSegment(point, corner, this.#corners[at + 1] ?? this.end) <= 2 * STRAIGHT_METRES);
    return passed.includes(true) ? this.#corners.slice(passed.lastIndexOf(true) + 1) : [];
  }
}
