// Builds the `move` that takes an entity to a place in the world. A rider's moves mean something
// else in each mode, as "Riding" in docs/protocol.md says.

/** @import { Room } from "./room.js" */

/**
 * The pose and the `epoch` are from one survey. So if a ride has begun or ended since, the server
 * drops the move, and does not read it in the wrong frame.
 * @param {Room} room
 * @param {string} entity
 * @param {{pos: number[], yaw: number | undefined}} goal
 */
export function moveCommand({ entities, axes }, entity, goal) {
  const survey = entities.get(entity)?.survey;
  const command = { op: "move", entity, epoch: survey && (survey.epoch ?? 0) };
  if (!survey?.mode || !survey.pos) return { ...command, ...goal };

  const { pos, carrier_pos: carrierPos, local_pos: localPos = pos } = survey;
  if (carrierPos) {
    // The carrier turns about its driver, who then ends up at the goal.
    const { carrier_yaw: yaw = 0 } = survey;
    const turn = axes.heading(goal.yaw ?? yaw) - axes.heading(yaw);
    const { x, y, elevation } = axes.toMap(subtract(carrierPos, pos));
    const cos = Math.cos(turn), sin = Math.sin(turn);
    const offset = axes.toWorld({ x: x * cos - y * sin, y: x * sin + y * cos, elevation });
    return { ...command, pos: add(goal.pos, offset), yaw: goal.yaw };
  }

  const carrierYaw = survey.yaw - (survey.local_yaw ?? 0);
  const yaw = goal.yaw === undefined ? undefined : goal.yaw - carrierYaw;
  if (survey.mode === "seat") return { ...command, yaw };
  const step = subtract(goal.pos, pos);
  const localSteps = (survey.local_axes ?? []).map((unit, axis) => unit.map((n) => n * step[axis]));
  return { ...command, pos: localSteps.reduce(add, localPos), yaw };
}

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
