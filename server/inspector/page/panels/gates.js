// The gates panel. It shows each gate's conditions and state, and the graph roots that it feeds.
import { byId, chip, clip, count, el, nameList, show } from "../dom.js";

/** @import { Gate, Graph, Room } from "../room/room.js" */

const MAX_GATES = 200;

export class Gates {
  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  update() {
    // Players are not told of gates.
    byId("gates-panel", HTMLElement).hidden = Boolean(this.room.viewpoint);
    const blocks = [];
    let remaining = MAX_GATES;
    for (const graph of this.room.graphs) {
      if (remaining > 0) blocks.push(this.#graph(graph, remaining));
      remaining -= graph.gates.length;
    }
    const note = blocks.length === 0 ? "This world has no graphs."
      : remaining < 0 && `${-remaining} more`;
    show(byId("gates", HTMLElement), ...blocks, note && el("p", { class: "muted" }, note));
  }

  /**
   * @param {Graph} graph
   * @param {number} limit
   */
  #graph(graph, limit) {
    const objects = graph.per
      ? [...this.room.entities.values()].filter(({ triggered }) => triggered.has(graph.name)) : [];
    const gates = graph.gates.slice(0, limit).map((gate) => {
      const matching = objects.filter(({ triggered }) => triggered.get(graph.name)?.has(gate.name));
      const on = graph.triggered.has(gate.name) || matching.length > 0, kind = on ? "occupied" : "";
      const state = graph.per ? `${count(matching.length)} of ${count(objects.length)} triggered`
        : on ? "triggered" : "waiting";
      return el("div", { class: "gate", "data-kind": kind }, el("bdi", {}, gate.name),
        chip(state, kind), ...describeGate(graph, gate),
        matching.length > 0 && nameList(matching.map(({ name }) => name), undefined, 10));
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
function describeGate(graph, gate) {
  const roots = graph.roots.filter(({ gates }) => gates.includes(gate.name));
  return [
    ["when", gate.when.join(" and ")],
    ["until", gate.auto_reset ? "a root has run" : gate.reset_when.join(" and ")],
    ["feeds", roots.map(({ name }) => name).join(", ")],
  ].map(([word, text]) =>
    text && el("p", {}, el("span", {}, `${word} `), el("code", {}, clip(text, 500))));
}
