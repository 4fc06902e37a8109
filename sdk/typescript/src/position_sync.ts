// The player's newest position, and whether it has been sent to the server.
import { TriplineError } from "./error.js";
import type { TeleportedEvent, Vec3, WelcomeEvent } from "./messages.js";

const MAX_COORDINATE = 1e7;

export class PositionSync {
  pos: Vec3 | undefined;
  yaw: number | undefined;
  epoch = 0;
  unsent = false;

  move([x, y, z]: Vec3, yaw = this.yaw): void {
    const pos = [x, y, z] as const; // A copy, since the game may change its array later.
    if (!pos.every((value) => Number.isFinite(value) && Math.abs(value) <= MAX_COORDINATE))
      throw new TriplineError(
        "bad_value", `pos is [${pos.join(", ")}], must be within ${MAX_COORDINATE} on each axis`);
    if (yaw !== undefined && !Number.isFinite(yaw))
      throw new TriplineError("bad_value", `yaw is ${yaw}, must be finite`);
    this.unsent ||= yaw !== this.yaw || pos.some((value, axis) => value !== this.pos?.[axis]);
    this.pos = pos;
    this.yaw = yaw;
  }

  /** Encodes the position for the server, and marks it as sent. */
  takeEncoded(): string {
    this.unsent = false;
    return JSON.stringify([...(this.pos ?? []), this.yaw ?? null, this.epoch]);
  }

  applyTeleport({ pos, epoch }: TeleportedEvent, isPlayer: boolean): void {
    this.pos = isPlayer ? [...pos] : undefined;
    this.yaw = undefined;
    this.epoch = epoch;
    this.unsent = false;
  }

  /**
   * A resumed entity ignores the position in the hello, so the game's position is sent again. The
   * server's position wins, and this returns a `teleported`, if the entity was teleported
   * meanwhile, or if it is a new entity that starts where the room last saw the player.
   */
  applyWelcome({ tick, entity, resumed, pos, yaw = 0, epoch }: WelcomeEvent,
         isRejoin: boolean): TeleportedEvent | undefined {
    if (entity && pos && !(resumed && isRejoin && epoch === this.epoch)) {
      this.unsent = false;
      return { ev: "teleported", tick, entity, pos, yaw, epoch, reason: "teleport" };
    }
    this.epoch = epoch;
    this.unsent ||= resumed === true && this.pos !== undefined;
    return undefined;
  }
}
