// Lists the faults of a world file that the server has refused to reload.
import { byId, el, show } from "../dom.js";

let shown = "";

/** @param {string[]} faults */
export function showWorldFaults(faults) {
  const text = faults.join("\n");
  if (text === shown) return;
  shown = text;
  byId("faults", HTMLElement).hidden = faults.length === 0;
  show(byId("fault-list", HTMLElement), ...faults.map((fault) => el("li", {}, fault)));
}
