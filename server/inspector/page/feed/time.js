// Writes times, given in milliseconds since 1970, in the browser's time zone.

/** @param {number} time */
export function dateText(time) {
  const date = new Date(time), parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

/** @param {number} time */
export const clockText = (time) => new Date(time).toTimeString().slice(0, 8);

/** @param {number} time */
export const dateAndClockText = (time) => `${dateText(time)} ${clockText(time)}`;

export const today = () => dateText(Date.now());

/** @param {number} time */
export const timeText = (time) =>
  (dateText(time) === today() ? clockText(time) : dateAndClockText(time));
