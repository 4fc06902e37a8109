// What the player rides on. That decides the frame which its moves are in, by the table under
// "Riding" in docs/protocol.md.
import type { Vec3 } from "./messages.js";

export type RideMode = "seat" | "walk" | "drive";

export interface Ride {
  /** It is undefined if the player does not ride. */
  readonly mode: RideMode | undefined;
  /** It is undefined too if the player may not see its carrier. */
  readonly carrier: string | undefined;
  /** Moves go on from here, as of the player's last `teleported`, `attached` or `detached`. */
  readonly pos: Vec3;
  readonly yaw: number;
}

/** The fields with which an event tells a player where it is. */
export interface Place {
  pos: Vec3;
  yaw: number;
  local_pos?: Vec3;
  local_yaw?: number;
  carrier_pos?: Vec3;
  carrier_yaw?: number;
}

export const ON_FOOT: Ride = { mode: undefined, carrier: undefined, pos: [0, 0, 0], yaw: 0 };

/** A mode of a later version counts as a seat, in which no position can be misread. */
export const rideModeOf = (mode: string | undefined): RideMode | undefined =>
  (mode === undefined || mode === "walk" || mode === "drive" ? mode : "seat");

export function rideFrom({ mode, carrier }: Pick<Ride, "mode" | "carrier">, place: Place): Ride {
  const [pos = place.pos, yaw = 0] = !mode ? [place.pos, place.yaw]
    : mode === "drive" ? [place.carrier_pos, place.carrier_yaw]
    : [place.local_pos, place.local_yaw];
  return { mode, carrier, pos: [...pos], yaw };
}
