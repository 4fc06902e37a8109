// Writes times as text. A moment is given in milliseconds since 1970, and is written in the
// browser's time zone.
import { decimal } from "./dom.js";

/** @param {number} time */
function dateText(time) {
  const date = new Date(time), parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

/** @param {number} time */
const clockText = (time) => new Date(time).toTimeString().slice(0, 8);

/** @param {number} time */
export const dateAndClockText = (time) => `${dateText(time)} ${clockText(time)}`;

export const today = () => dateText(Date.now());

/** @param {number} time */
export const timeText = (time) =>
  (dateText(time) === today() ? clockText(time) : dateAndClockText(time));

/** Rounds up, so that time which is left never reads as 0. @param {number} seconds */
export function durationText(seconds) {
  if (seconds < 60) return `${decimal(Math.ceil(seconds * 10 - 1e-6) / 10, 1)} s`;
  const whole = Math.ceil(seconds), hours = Math.floor(whole / 3600);
  return `${hours ? `${hours} h ` : ""}${Math.floor(whole / 60) % 60} min ${whole % 60} s`;
}
