// The package's public exports.
export { Client, type ClientOptions, type EventOf, type Reply } from "./client.js";
export type { ClientState } from "./session.js";
export { TriplineError } from "./error.js";
export type * from "./messages.js";
export type { Focused } from "./known_state.js";
export type { Pose } from "./pose.js";
export type { Ride, RideMode } from "./ride.js";
export type { VisibleObject } from "./visible_object.js";
