// The coordinates of an entity's `move` commands. They are the world's, unless it is a rider: see
// "Riding" in docs/protocol.md.

/**
 * @import { Axes, EntitySurvey } from "./entity.js"
 * @typedef {{pos: number[] | undefined, yaw: number | undefined}} Pose the fields of a `move`
 */

/**
 * Where the entity's next move starts. A seated rider can only turn, so it has no such place.
 * @param {EntitySurvey} survey
 */
export const startOf = ({ mode, pos, local_pos: localPos, carrier_pos: carrierPos }) =>
  (mode === "seat" ? undefined : carrierPos ?? localPos ?? pos);

/**
 * The move that takes the entity to a place in the world.
 * @param {EntitySurvey} survey
 * @param {Axes} axes
 * @param {{pos: number[], yaw: number | undefined}} goal
 * @returns {Pose}
 */
export function moveTo(survey, axes, goal) {
  if (!survey.mode || !survey.pos) return goal;

  const { pos, carrier_pos: carrierPos, local_pos: localPos = pos } = survey;
  if (carrierPos) {
    // The carrier turns about its driver, who then ends up at the goal.
    const { carrier_yaw: yaw = 0 } = survey;
    const turn = axes.heading(goal.yaw ?? yaw) - axes.heading(yaw);
    const { x, y, elevation } = axes.toMap(subtract(carrierPos, pos));
    const cos = Math.cos(turn), sin = Math.sin(turn);
    const offset = axes.toWorld({ x: x * cos - y * sin, y: x * sin + y * cos, elevation });
    return { pos: add(goal.pos, offset), yaw: goal.yaw };
  }

  const carrierYaw = survey.yaw - (survey.local_yaw ?? 0);
  const yaw = goal.yaw === undefined ? undefined : goal.yaw - carrierYaw;
  if (survey.mode === "seat") return { pos: undefined, yaw };
  const step = subtract(goal.pos, pos);
  const localSteps = (survey.local_axes ?? []).map((unit, axis) => unit.map((n) => n * step[axis]));
  return { pos: localSteps.reduce(add, localPos), yaw };
}

/**
 * The length of a move. A walker's coordinates are scaled with its carrier.
 * @param {EntitySurvey} survey
 * @param {number[]} from
 * @param {number[]} to
 */
export function metresBetween({ local_axes: axes }, from, to) {
  return Math.hypot(...subtract(to, from).map((units, axis) =>
    (axes ? units / Math.hypot(...axes.map((unit) => unit[axis])) : units)));
}

/**
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} fraction
 */
export const between = (from, to, fraction) =>
  from.map((value, axis) => value + (to[axis] - value) * fraction);

/**
 * @param {number[]} a
 * @param {number[]} b
 */
const add = (a, b) => a.map((value, axis) => value + b[axis]);

/**
 * @param {number[]} a
 * @param {number[]} b
 */
const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
