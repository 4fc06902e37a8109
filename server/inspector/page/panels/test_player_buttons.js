// The buttons with which the active test player performs its actions, and gets on or off a carrier.
import { byId, clip, el, show } from "../dom.js";

/** @import { Entity } from "../room/entity.js" */

const MAX_ACTIONS = 9; // one for each digit key
const MAX_CHARACTERS = 20;
const MODES = { seat: "Sit on", walk: "Walk on", drive: "Drive" };

/**
 * @param {object} command which lacks its `entity`
 * @param {(Node | string)[]} label
 */
const button = (command, ...label) =>
  el("button", { "data-command": JSON.stringify(command) }, ...label);

/** @param {string} name */
const nameOf = (name) => el("bdi", {}, clip(name, MAX_CHARACTERS));

export class TestPlayerButtons {
  #actions = byId("tester-actions", HTMLElement);
  #rides = byId("tester-rides", HTMLElement);

  /** @param {(command: object) => void} send */
  constructor(send) {
    this.#actions.onclick = this.#rides.onclick = ({ target }) => {
      const command = target instanceof Element &&
        target.closest("button")?.getAttribute("data-command");
      if (command) send(JSON.parse(command));
    };
  }

  /** @param {number} number from 1 */
  act(number) {
    this.#actions.querySelectorAll("button")[number - 1]?.click();
  }

  /**
   * @param {Entity | undefined} player
   * @param {Entity | undefined} selected
   */
  update(player, selected) {
    const actions = player?.survey.actions?.slice(0, MAX_ACTIONS) ?? [];
    show(this.#actions, ...actions.map((name, i) =>
      button({ op: "act", name }, el("kbd", {}, `${i + 1}`), nameOf(name))));
    const object = selected && (selected.survey.object ?? selected.name);
    const carrier = player && selected?.survey.movable && object !== player.name && selected.name;
    show(this.#rides, player?.survey.mode && button({ op: "detach" }, "Get off"),
      ...(carrier ? Object.entries(MODES) : []).map(([mode, label]) =>
        button({ op: "attach", to: carrier, mode }, label)),
      carrier && el("span", {}, nameOf(carrier)));
    for (const group of [this.#actions, this.#rides]) group.hidden = !group.hasChildNodes();
  }
}
