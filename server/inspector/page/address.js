// The choices that the page keeps in its address, so that a link or a reload repeats them.

export function readAddress() {
  const choices = new URLSearchParams(location.hash.slice(1));
  return { room: choices.get("room") ?? "", as: choices.get("as") ?? "" };
}

/** @param {{room: string, as?: string}} choices */
export const fragmentFor = (choices) =>
  `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;

/** @param {string} as a player's name, or empty for the whole room */
export function viewAs(as) {
  location.hash = fragmentFor({ ...readAddress(), as });
}
