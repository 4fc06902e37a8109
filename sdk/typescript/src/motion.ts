// The player's newest position, and whether the server has it.
import { TriplineError } from "./error.js";
import type { TeleportedEvent, Vec3, WelcomeEvent } from "./messages.js";

const MAX_COORDINATE = 1e7;

export class Motion {
  pos: Vec3 | undefined;
  yaw: number | undefined;
  epoch = 0;
  unsent = false;

  move([x, y, z]: Vec3, yaw = this.yaw): void {
    const pos = [x, y, z] as const; // a game may go on changing its array
    if (!pos.every((part) => Number.isFinite(part) && Math.abs(part) <= MAX_COORDINATE))
      throw new TriplineError(
        "bad_value", `pos is [${pos.join(", ")}], must be within ${MAX_COORDINATE} on each axis`);
    if (yaw !== undefined && !Number.isFinite(yaw))
      throw new TriplineError("bad_value", `yaw is ${yaw}, must be finite`);
    this.unsent ||= yaw !== this.yaw || pos.some((part, axis) => part !== this.pos?.[axis]);
    this.pos = pos;
    this.yaw = yaw;
  }

  /** The message for the server, which is then taken to have it. */
  take(): string {
    this.unsent = false;
    return JSON.stringify([...(this.pos ?? []), this.yaw ?? null, this.epoch]);
  }

  jump({ pos, epoch }: TeleportedEvent, isOwnToMove: boolean): void {
    this.pos = isOwnToMove ? [...pos] : undefined;
    this.yaw = undefined;
    this.epoch = epoch;
    this.unsent = false;
  }

  /** An entity that has waited for its player took no notice of the hello's position. It follows
   * the game, unless it has jumped meanwhile: then the game must hear the event that is returned.
   * So it must when the room has put a new entity where it remembers the player.
   */
  rejoin({ tick, entity, resumed, pos, yaw = 0, epoch }: WelcomeEvent,
         returned: boolean): TeleportedEvent | undefined {
    if (entity && pos && !(resumed && returned && epoch === this.epoch)) {
      this.unsent = false;
      return { ev: "teleported", tick, entity, pos, yaw, epoch, reason: "teleport" };
    }
    this.epoch = epoch;
    this.unsent ||= resumed === true && this.pos !== undefined;
    return undefined;
  }
}
