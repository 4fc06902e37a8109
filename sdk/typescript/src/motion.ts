// Computes an entity's pose at any tick from the `motion` in its description. It follows "Motion"
// in docs/protocol.md.
import type { Trajectory, Vec3 } from "./messages.js";
import {
  between, distance, headingOf, minus, multiply, rotationOf, type Transform, type UpAxis,
} from "./pose.js";

const TURN_SECONDS = 0.25, LEAST_SIDEWAYS_METRES = 0.001, WIDEST_TURN = 180.01;

/** The way to one point. Times are in ticks after `departs`. */
interface Leg {
  from: Vec3;
  to: Vec3;
  start: number;
  ticks: number;
  yaw: number; // at the start
  turn: number;
}

/** The legs of the way to the first point and, if the path repeats, of two laps. */
interface Schedule {
  legs: Leg[];
  lapTicks: number; // or 0 if it does not repeat
  end: number; // of the last leg's wait
}

/** How much of the time from `start` on has passed, from 0 to 1. */
const progress = (now: number, start: number, ticks: number): number =>
  (now >= start + ticks ? 1 : Math.max(0, (now - start) / ticks));

const pointAt = (from: Vec3, to: Vec3, fraction: number): Vec3 =>
  (fraction === 1 ? to : between(from, to, fraction)); // to end exactly there

function* pointsVisited({ repeat, next = 0, backward }: Trajectory, count: number) {
  for (let at = next, step = backward ? -1 : 1; ; at += step) {
    yield at;
    if (at + step >= 0 && at + step < count) continue;
    if (count === 1 || (repeat !== "loop" && repeat !== "bounce")) return;
    if (repeat === "loop") at = -step;
    else step = -step;
  }
}

// A leg's turn depends on the legs before it. So only the second lap is like all later ones.
function schedule(trajectory: Trajectory, up: UpAxis): Schedule {
  const { path = [], speed = 0, wait, repeat, tick_rate: rate } = trajectory, legs: Leg[] = [];
  const legsInLap = repeat === "bounce" ? 2 * (path.length - 1) : path.length;
  let from = trajectory.pos, yaw = trajectory.yaw ?? 0, start = 0;
  for (const at of speed > 0 ? pointsVisited(trajectory, path.length) : []) {
    const to = path[at];
    if (!to) break;
    if (legs.length > 2 * legsInLap)
      return { legs, lapTicks: start - (legs[legsInLap + 1]?.start ?? start), end: start };
    const heading = headingOf(minus(to, from), up, LEAST_SIDEWAYS_METRES) ?? yaw;
    const turn = heading - yaw - 360 * Math.ceil((heading - yaw - WIDEST_TURN) / 360);
    const ticks = (distance(from, to) / speed) * rate;
    legs.push({ from, to, start, ticks, yaw, turn });
    start += ticks + (wait?.[at] ?? 0) * rate;
    [from, yaw] = [to, heading];
  }
  return { legs, lapTicks: 0, end: start };
}

function legAt(legs: readonly Leg[], time: number): Leg | undefined {
  let low = 0, high = legs.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((legs[middle]?.start ?? 0) <= time) low = middle;
    else high = middle;
  }
  return legs[low];
}

export class Motion {
  #schedule: Schedule | undefined;

  constructor(private trajectory: Trajectory, private up: UpAxis) {}

  /** Returns the pose relative to any parent. `rest` gives what the motion does not change. */
  at(tick: number, rest: Transform): Transform {
    const { trajectory, up } = this, { rot, spin, spin_tick = 0, tick_rate: rate } = trajectory;
    const { scale_from, scale_to, scale_start = 0, scale_end = 0 } = trajectory;
    const pose = { ...rest, ...this.#alongPath(tick - (trajectory.departs ?? 0)) };
    if (spin) pose.rot = multiply(rot, rotationOf((spin * (tick - spin_tick)) / rate, up));
    if (scale_from && scale_to)
      pose.scale =
        pointAt(scale_from, scale_to, progress(tick, scale_start, scale_end - scale_start));
    return pose;
  }

  #alongPath(ticks: number): Partial<Transform> {
    const { legs, lapTicks, end } = (this.#schedule ??= schedule(this.trajectory, this.up));
    const time = ticks > end && lapTicks > 0 ? end - lapTicks + ((ticks - end) % lapTicks) : ticks;
    const leg = legAt(legs, time);
    if (!leg) return {};
    const pos = pointAt(leg.from, leg.to, progress(time, leg.start, leg.ticks));
    if (this.trajectory.yaw === undefined) return { pos };
    if (ticks <= 0) return { pos, rot: this.trajectory.rot };
    const turnTicks = Math.min(TURN_SECONDS * this.trajectory.tick_rate, leg.ticks);
    const yaw = leg.yaw + leg.turn * progress(time, leg.start, turnTicks);
    return { pos, rot: rotationOf(yaw, this.up) };
  }
}
