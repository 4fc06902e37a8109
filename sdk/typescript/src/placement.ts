// Where an object in view is. That is its last report, unless its pose is derived: computed from
// its motion, or from the pose of its base, which is its carrier or else its parent.
import type { DrawClock } from "./clock.js";
import type { Quat, Trajectory, Vec3 } from "./messages.js";
import { Motion } from "./motion.js";
import {
  IDENTITY, rotationOf, toWorld, yawOf, type Pose, type Transform, type UpAxis,
} from "./pose.js";
import { rideModeOf, type RideMode } from "./ride.js";

export const MAX_HIERARCHY = 64;

/** What the objects of one view share. */
export interface Scene {
  readonly clock: DrawClock;
  readonly up: UpAxis;
  /** It changes with every event, and so whenever a pose may have. */
  readonly revision: number;
  placementOf(name: string | undefined): Placement | undefined;
}

export interface PoseReport {
  pos?: Vec3;
  yaw?: number;
  rot?: Quat;
  local_pos?: Vec3;
  local_yaw?: number;
  local_rot?: Quat;
}

interface Derived {
  pose: Transform;
  hasMotion: boolean; // in the object or one of its bases
  reportTick: number; // the newest there
}

export class Placement {
  parent: string | undefined;
  carrier: string | undefined;
  mode: RideMode | undefined;
  /** Relative to its base. */
  local: Omit<Pose, "scale"> | undefined;
  #isPlaced = false;
  #shown: Pose = { ...IDENTITY, yaw: 0 };
  #shownTick = 0;
  #shownFor = { tick: NaN, revision: NaN };
  #reportTick = 0;
  #ownScale = IDENTITY.scale;
  #motion: Motion | undefined;

  constructor(private scene: Scene) {}

  /** A motion pauses while its entity rides. */
  get motion(): Motion | undefined { return this.mode ? undefined : this.#motion; }
  get isPlaced(): boolean { return this.#isPlaced; }

  /** In the world, at the clock's tick. */
  get pose(): Pose {
    this.#advance();
    return this.#shown;
  }

  get poseTick(): number {
    this.#advance();
    return this.#shownTick;
  }

  describe(parent: string | undefined, scale: number | Vec3 = 1, motion?: Trajectory): void {
    this.parent = parent;
    this.#ownScale = typeof scale === "number" ? [scale, scale, scale] : scale;
    this.#shown = { ...this.#shown, scale: this.#ownScale };
    this.#motion = motion && new Motion(motion, this.scene.up);
    if (motion) this.scene.clock.adoptRate(motion.tick_rate);
  }

  setRide({ mode, carrier }: { mode?: string, carrier?: string }): void {
    this.mode = rideModeOf(mode);
    this.carrier = this.mode && carrier;
  }

  // `moved` is unreliable, so it may overtake or trail the other events.
  report({ pos, yaw = 0, rot, local_pos, local_yaw = 0, local_rot }: PoseReport,
         tick: number): void {
    if (tick < this.#reportTick) return;
    const { up } = this.scene;
    this.#reportTick = this.#shownTick = tick;
    this.#isPlaced = pos !== undefined;
    this.#shown = { pos: [...pos ?? IDENTITY.pos], yaw, rot: rot ?? rotationOf(yaw, up),
                    scale: this.#shown.scale };
    this.local = local_pos &&
      { pos: [...local_pos], yaw: local_yaw, rot: local_rot ?? rotationOf(local_yaw, up) };
  }

  poseAt(tick: number): Pose {
    return this.#withYaw(this.#derive(tick, 0).pose);
  }

  // A local pose may be the only sign of a parent that the player does not see.
  get #hasBase(): boolean {
    return (this.local ?? this.parent ?? this.mode) !== undefined;
  }

  #advance(): void {
    if (!this.#isPlaced || !(this.motion || this.#hasBase)) return;
    const { revision, clock: { tick } } = this.scene;
    if (this.#shownFor.tick === tick && this.#shownFor.revision === revision) return;
    const { pose, hasMotion, reportTick } = this.#derive(tick, 0);
    this.#shown = this.#withYaw(pose);
    this.#shownTick = hasMotion ? tick : reportTick;
    this.#shownFor = { tick, revision };
  }

  // A yaw that has not changed keeps the digits that the server gave it.
  #withYaw({ pos, rot, scale }: Transform): Pose {
    const yaw = rot === this.#shown.rot ? this.#shown.yaw : yawOf(rot, this.scene.up);
    return { pos, yaw, rot, scale };
  }

  // The depth is limited, because reports that overtake each other can make a cycle.
  #derive(tick: number, depth: number): Derived {
    const { motion, local, mode } = this, reportTick = this.#reportTick;
    const base = local && this.scene.placementOf(mode ? this.carrier : this.parent);
    const followsBase = base?.isPlaced && depth < MAX_HIERARCHY;
    const { pos, rot } = (followsBase && local) || this.#shown;
    const rest = { pos, rot, scale: this.#ownScale }, own = motion?.at(tick, rest) ?? rest;
    if (!this.#hasBase) return { pose: own, hasMotion: motion !== undefined, reportTick };
    if (!followsBase) return { pose: { pos, rot, scale: own.scale }, hasMotion: false, reportTick };
    const below = base.#derive(tick, depth + 1), pose = toWorld(below.pose, own);
    return { pose: mode ? { ...pose, scale: own.scale } : pose, // A carrier scales only positions.
             hasMotion: motion !== undefined || below.hasMotion,
             reportTick: Math.max(reportTick, below.reportTick) };
  }
}
