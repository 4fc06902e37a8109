// Each graph's gates: their conditions, their state, and the roots that wait for them.
import { byId, chip, clip, count, el, several, show } from "../dom.js";

/** @import { Gate, Graph, Room } from "../room/room.js" */

const MOST_GATES = 200;

export class Gates {
  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  update() {
    const blocks = [];
    let room = MOST_GATES;
    for (const graph of this.room.graphs) {
      if (room > 0) blocks.push(this.#graph(graph, room));
      room -= graph.gates.length;
    }
    const note = blocks.length === 0 ? "This world has no graphs." : room < 0 && `${-room} more`;
    show(byId("gates", HTMLElement), ...blocks, note && el("p", { class: "muted" }, note));
  }

  /**
   * @param {Graph} graph
   * @param {number} most
   */
  #graph(graph, most) {
    const members = graph.per
      ? [...this.room.entities.values()].filter(({ triggered }) => triggered.has(graph.name)) : [];
    const gates = graph.gates.slice(0, most).map((gate) => {
      const holders = members.filter(({ triggered }) => triggered.get(graph.name)?.has(gate.name));
      const on = graph.triggered.has(gate.name) || holders.length > 0, kind = on ? "occupied" : "";
      const state = graph.per ? `${count(holders.length)} of ${count(members.length)} triggered`
        : on ? "triggered" : "waiting";
      return el("div", { class: "gate", "data-kind": kind }, el("bdi", {}, gate.name),
        chip(state, kind), ...wiring(graph, gate),
        holders.length > 0 && several(holders.map(({ name }) => name), undefined, 10));
    });
    return el("div", { class: "graph" }, el("b", {}, el("bdi", {}, graph.name)),
      graph.per && el("span", { class: "muted" }, " for each ", el("bdi", {}, graph.per)),
      ...gates);
  }
}

/**
 * @param {Graph} graph
 * @param {Gate} gate
 */
function wiring(graph, gate) {
  const roots = graph.roots.filter(({ gates }) => gates.includes(gate.name));
  return [
    ["when", gate.when.join(" and ")],
    ["until", gate.auto_reset ? "a root has run" : gate.reset_when.join(" and ")],
    ["feeds", roots.map(({ name }) => name).join(", ")],
  ].map(([word, text]) =>
    text && el("p", {}, el("span", {}, `${word} `), el("code", {}, clip(text, 500))));
}
