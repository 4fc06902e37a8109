// Poses, and the arithmetic of vectors and rotations that they need.
import type { Quat, Vec3 } from "./messages.js";

export type UpAxis = "y" | "z";

/** A place, a rotation and a scale. */
export interface Transform {
  readonly pos: Vec3;
  readonly rot: Quat;
  readonly scale: Vec3;
}

export interface Pose extends Transform {
  /** Degrees. */
  readonly yaw: number;
}

const DEGREES = 180 / Math.PI; // in a radian
export const IDENTITY: Transform = { pos: [0, 0, 0], rot: [0, 0, 0, 1], scale: [1, 1, 1] };

const perAxis = (part: (axis: 0 | 1 | 2) => number): Vec3 => [part(0), part(1), part(2)];

const plus = (a: Vec3, b: Vec3): Vec3 => perAxis((axis) => a[axis] + b[axis]);
export const minus = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const scaled = ([x, y, z]: Vec3, by: number): Vec3 => [x * by, y * by, z * by];
export const distance = (a: Vec3, b: Vec3): number => Math.hypot(...minus(a, b));
export const between = (a: Vec3, b: Vec3, fraction: number): Vec3 =>
  minus(a, scaled(minus(a, b), fraction));

export function multiply([ax, ay, az, aw]: Quat, [bx, by, bz, bw]: Quat): Quat {
  return [aw * bx + ax * bw + ay * bz - az * by, aw * by - ax * bz + ay * bw + az * bx,
          aw * bz + ax * by - ay * bx + az * bw, aw * bw - ax * bx - ay * by - az * bz];
}

const inverse = ([x, y, z, w]: Quat): Quat => [-x, -y, -z, w];

function rotate(rot: Quat, vector: Vec3): Vec3 {
  const [x, y, z] = multiply(multiply(rot, [...vector, 0]), inverse(rot));
  return [x, y, z];
}

export function rotationOf(yaw: number, up: UpAxis): Quat {
  const half = (yaw % 360) / DEGREES / 2, sine = Math.sin(half);
  return [0, up === "y" ? sine : 0, up === "z" ? sine : 0, Math.cos(half)];
}

/** Returns the yaw that faces this way, or undefined if it goes less than `least` sideways. */
export function headingOf([x, y, z]: Vec3, up: UpAxis, least: number): number | undefined {
  const [aside, ahead] = up === "y" ? [x, z] : [y, x];
  return Math.hypot(aside, ahead) < least ? undefined : Math.atan2(aside, ahead) * DEGREES;
}

export const forwardOf = (rot: Quat, up: UpAxis): Vec3 =>
  rotate(rot, up === "y" ? [0, 0, 1] : [1, 0, 0]);

export const yawOf = (rot: Quat, up: UpAxis): number =>
  headingOf(forwardOf(rot, up), up, 1e-12) ?? 0;

// The server refuses a shear, so each axis of a rotated child is stretched by one factor.
function scaleAlongAxes(scale: Vec3, rot: Quat): Vec3 {
  return perAxis((axis) => {
    const sizes = rotate(rot, perAxis((each) => Number(each === axis))).map(Math.abs);
    return scale[sizes.indexOf(Math.max(...sizes))] ?? 1;
  });
}

export function toWorld(frame: Transform, { pos, rot, scale }: Transform): Transform {
  const inherited = scaleAlongAxes(frame.scale, rot);
  return { pos: plus(frame.pos, rotate(frame.rot, perAxis((at) => pos[at] * frame.scale[at]))),
           rot: multiply(frame.rot, rot), scale: perAxis((at) => scale[at] * inherited[at]) };
}
