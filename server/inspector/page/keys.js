// The keyboard shortcuts, which work anywhere except in an input field.
import { byId } from "./dom.js";

/**
 * @import { MapView } from "./map/map.js"
 * @import { TestPlayers } from "./panels/test_players.js"
 * @import { View } from "./view.js"
 */

const STEP_METRES = 0.25, LONG_STEP_METRES = 1;

/** By physical key, whatever the layout. @type {Record<string, [number, number] | undefined>} */
const WALKING = { KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0] };

/**
 * @param {View} view
 * @param {MapView} map
 * @param {TestPlayers} testPlayers
 */
export function listenToKeys(view, map, testPlayers) {
  const help = () => byId("help", HTMLDialogElement).showModal();
  byId("show-help", HTMLElement).onclick = help;
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    "/": () => byId("search", HTMLInputElement).select(),
    "?": help,
    "+": () => map.zoom(1),
    "=": () => map.zoom(1),
    "-": () => map.zoom(-1),
    escape: () => view.set({ selected: "" }),
    f: () => map.fit(),
    t: () => testPlayers.add(),
    e: () => testPlayers.press(),
  };

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"))
      return;
    const key = event.key?.toLowerCase(), direction = WALKING[event.code], action = actions[key];
    const step = event.shiftKey ? LONG_STEP_METRES : STEP_METRES;
    if (document.activeElement?.matches("input:not([type=checkbox]), select")) {
      if (key !== "escape") return;
      byId("map", HTMLElement).focus();
    } else if (action) {
      if (key !== "t" || !event.repeat) action();
    } else if (direction) {
      testPlayers.step(direction[0] * step, direction[1] * step, event.repeat);
    } else if (/^Digit[1-9]$/.test(event.code)) {
      if (!event.repeat) testPlayers.buttons.act(Number(event.code.at(-1)));
    } else {
      return;
    }
    event.preventDefault();
  });
  addEventListener("keyup", ({ key }) => key?.toLowerCase() === "e" && testPlayers.release());
}
