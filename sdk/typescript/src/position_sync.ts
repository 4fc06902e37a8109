// Keeps the server's idea of the player's position in step with the game's. Positions wait while
// there is no connection or a congested one, and then only their corners are sent, as a trail.
import { TriplineError } from "./error.js";
import type {
  AttachedEvent, DetachedEvent, TeleportedEvent, Vec3, WelcomeEvent,
} from "./messages.js";
import { MAX_CORNERS, Path } from "./path.js";
import type { Scene } from "./placement.js";
import { distance, IDENTITY, rotationOf, toWorld, yawOf, type Pose } from "./pose.js";
import { ON_FOOT, rideFrom, rideModeOf, type Place } from "./ride.js";

/** The events after which the game must go on from another pose. */
export type PlaceEvent = TeleportedEvent | AttachedEvent | DetachedEvent;

const MAX_COORDINATE = 1e7;
const MAX_TRAIL = 8;
const SAME_PLACE_METRES = 0.01;

function checkMove(pos: Vec3, yaw: number | undefined): void {
  if (!pos.every((value) => Number.isFinite(value) && Math.abs(value) <= MAX_COORDINATE))
    throw new TriplineError(
      "bad_value", `pos is [${pos.join(", ")}], must be within ${MAX_COORDINATE} on each axis`);
  if (yaw !== undefined && !Number.isFinite(yaw))
    throw new TriplineError("bad_value", `yaw is ${yaw}, must be finite`);
}

const riderKeysOf = (welcome: WelcomeEvent): Partial<Place> =>
  Object.fromEntries(Object.entries(welcome).filter(([key]) => /^(local|carrier)_/.test(key)));

export class PositionSync {
  yaw: number | undefined;
  epoch = 0;
  ride = ON_FOOT;
  /** The game's position before a welcome overruled it, until the game is told. */
  stalePos: Vec3 | undefined;
  #path: Path | undefined;
  #helloPos: Vec3 | undefined;
  #unsent = false;
  #unsentCorners: Vec3[] = [];
  #cornersSent = 0;

  constructor(private isPlayer: boolean, private scene: Scene) {}

  /** In the frame that the ride calls for, like `yaw`. */
  get pos(): Vec3 | undefined { return this.#path?.end; }

  /** The keys with which a press makes the game's last move. */
  get moveKeys(): { pos?: Vec3, yaw?: number, epoch?: number } {
    const { pos, yaw, epoch } = this;
    return pos ? { pos: this.#isSeated ? undefined : pos, yaw, epoch } : {};
  }

  get #isSeated(): boolean { return this.ride.mode === "seat"; }

  /** The view has only the server's poses, so the game's own moves replace what they decide. */
  worldPose(player: string | undefined): Pose | undefined {
    const { scene, pos, ride: { mode, carrier }, yaw = this.ride.yaw } = this;
    const rot = rotationOf(yaw, scene.up), { scale } = IDENTITY;
    if (pos && !mode) return { pos, yaw, rot, scale };
    const own = scene.placementOf(player), base = scene.placementOf(carrier)?.pose;
    if (!own?.isPlaced) return undefined;
    if (!pos || !base || !own.local) return own.pose;
    const pose = mode === "drive" ? toWorld({ ...base, pos, rot }, { ...own.local, scale })
      : toWorld(base, { pos: mode === "walk" ? pos : own.local.pos, rot, scale });
    return { ...pose, yaw: yawOf(pose.rot, scene.up) };
  }

  move([x, y, z]: Vec3, yaw = this.yaw): void {
    const given = [x, y, z] as const; // A copy, since the game may change its array later.
    checkMove(given, yaw);
    const pos = this.#isSeated ? this.ride.pos : given;
    const step = this.pos ? distance(pos, this.pos) : Infinity;
    // Between a welcome and its `teleported`, the game may or may not have read the new place.
    const isStale = this.stalePos && (this.#isSeated || distance(pos, this.stalePos) < step);
    if (isStale || (step === 0 && yaw === this.yaw)) return;
    const corner = (this.#path ??= new Path(pos)).extend(pos);
    if (corner && this.#unsent && this.#unsentCorners.push(corner) > MAX_CORNERS)
      this.#unsentCorners.shift();
    this.yaw = yaw;
    this.#unsent = true;
  }

  /** Encodes the positions that the server has yet to get, and marks them as sent. */
  takeEncoded(): string[] {
    const texts = [], { yaw, epoch } = this;
    if (this.#isSeated) {
      if (this.#unsent && yaw !== undefined) texts.push(JSON.stringify({ op: "move", yaw, epoch }));
      this.#unsent = false;
    }
    while (this.#unsent && this.pos) {
      const corners = this.#unsentCorners.splice(0, MAX_TRAIL);
      const trail = corners.length > 0 ? [this.#cornersSent += corners.length, ...corners] : [];
      const pos = this.#unsentCorners.shift();
      this.#unsent = pos !== undefined;
      texts.push(JSON.stringify([pos ?? this.pos, yaw ?? null, epoch, ...trail].flat()));
    }
    return texts;
  }

  /** Returns the pose for a hello. A player that cannot resume may start without its carrier. */
  takeForHello(player: string | undefined): { pos?: Vec3, yaw?: number } {
    const { pos, yaw } = this.ride.mode && this.pos ? this.worldPose(player) ?? {} : this;
    this.#helloPos = pos;
    this.#unsent = false;
    return { pos, yaw };
  }

  /** Adopts the pose, the epoch and any new ride that the server has given. */
  place(event: PlaceEvent): void {
    if (event.ev === "attached") this.#setCarrier(event);
    else if (event.ev === "detached") this.#setCarrier({});
    this.ride = rideFrom(this.ride, event);
    // Taking a seat may keep the epoch, so the yaws that are still in flight must be overruled.
    const mustResendYaw = event.ev === "attached" && event.epoch === this.epoch && this.#isSeated &&
      this.yaw !== undefined;
    this.#restart(this.ride.pos);
    this.epoch = event.epoch;
    if (mustResendYaw) [this.yaw, this.#unsent] = [this.ride.yaw, true];
  }

  /** Call this when the player is despawned. */
  endRide(): void {
    if (this.#setCarrier({})) this.#restart(undefined);
  }

  /**
   * The game's position stands if the entity starts where the hello asked, or if it has resumed and
   * was not teleported, attached or detached meanwhile. Otherwise this returns the events that tell
   * the game where it is.
   */
  applyWelcome(welcome: WelcomeEvent, isRejoin: boolean): PlaceEvent[] {
    const { tick, entity, resumed, pos, yaw = 0, epoch } = welcome;
    const hasNewRide = this.#setCarrier(welcome), { mode, carrier } = this.ride;
    const stands = !hasNewRide && (resumed ? isRejoin && epoch === this.epoch
      : pos && this.#helloPos && distance(pos, this.#helloPos) <= SAME_PLACE_METRES);
    const place = { ...riderKeysOf(welcome), tick, entity: entity ?? "", epoch, yaw,
                    pos: pos ?? IDENTITY.pos };
    const announcement: PlaceEvent[] = !hasNewRide ? []
      : [mode ? { ev: "attached", ...place, mode, carrier } : { ev: "detached", ...place }];
    if (entity && pos && !stands) {
      const teleport = { ev: "teleported", ...place, reason: "teleport" } as const;
      this.stalePos = this.pos;
      this.place(teleport);
      return [...announcement, teleport];
    }
    this.epoch = epoch;
    this.ride = rideFrom(this.ride, place);
    if (hasNewRide && !pos) this.#restart(undefined); // The position was in the old ride's frame.
    this.#unsent ||= resumed === true; // A resumed entity ignores the position in the hello.
    this.#unsentCorners = (pos && this.#path?.cornersAfter(this.ride.pos)) ?? [];
    return pos ? [] : announcement;
  }

  // Returns whether that is a change.
  #setCarrier(given: { mode?: string, carrier?: string }): boolean {
    const mode = rideModeOf(given.mode), carrier = mode && given.carrier, old = this.ride;
    this.ride = { ...old, mode, carrier };
    return mode !== old.mode || carrier !== old.carrier;
  }

  #restart(pos: Vec3 | undefined): void {
    this.#path = pos && this.isPlayer ? new Path(pos) : undefined;
    this.yaw = undefined;
    this.#unsent = false;
    this.#unsentCorners = [];
  }
}
