// The gates panel. It shows each gate's conditions and state, how often it has fired, and the graph
// roots that it feeds.
import { byId, chip, clip, count, el, nameButton, nameList, show } from "../dom.js";
import { timeText } from "../time.js";

/**
 * @import { Entity } from "../room/entity.js"
 * @import { Firings } from "../room/gate_counts.js"
 * @import { Gate, Graph, Room } from "../room/room.js"
 */

const MAX_GATES = 200, MAX_NAMES = 10;
/** For this long, a gate that has reset itself says that it has fired. */
const FIRED_MS = 1500;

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
    const since = blocks.length > 0 &&
      hint(`Counted since this page connected, at ${timeText(this.room.gateCounts.since)}.`);
    const none = this.room.complete && hint("This world has no graphs.");
    show(byId("gates", HTMLElement), ...blocks,
      remaining < 0 && hint(`${-remaining} more`), since || none);
  }

  /**
   * @param {Graph} graph
   * @param {number} limit
   */
  #graph(graph, limit) {
    const objects = graph.per
      ? [...this.room.entities.values()].filter(({ triggered }) => triggered.has(graph.name)) : [];
    return el("div", { class: "graph" }, el("b", {}, el("bdi", {}, graph.name)),
      graph.per && el("span", { class: "muted" }, " for each ", el("bdi", {}, graph.per)),
      ...graph.gates.slice(0, limit).map((gate) => this.#gate(graph, gate, objects)));
  }

  /**
   * @param {Graph} graph
   * @param {Gate} gate
   * @param {Entity[]} objects those that have a state of their own in the graph
   */
  #gate(graph, gate, objects) {
    const firings = this.room.gateCounts.of(graph.name, gate.name);
    const matching = objects.filter(({ triggered }) => triggered.get(graph.name)?.has(gate.name));
    const on = graph.triggered.has(gate.name) || matching.length > 0;
    const hasJustFired = !on && gate.auto_reset && Date.now() - (firings?.lastAt ?? 0) < FIRED_MS;
    const state = hasJustFired ? "fired"
      : graph.per ? `${count(matching.length)} of ${count(objects.length)} triggered`
        : on ? "triggered" : "waiting";
    const kind = on || hasJustFired ? "occupied" : "", label = chip(state, kind);
    // A new count makes a new element, which flashes.
    if (firings && kind) label.dataset.firings = String(firings.count);
    return el("div", { class: "gate", "data-kind": kind }, el("bdi", {}, gate.name), label,
      ...(firings ? describeFirings(gate, firings) : []), ...describeGate(graph, gate),
      matching.length > 0 &&
        row("now", nameList(matching.map(({ name }) => name), undefined, MAX_NAMES)));
  }
}

/** @param {string} text */
const hint = (text) => el("p", { class: "muted" }, text);

/**
 * @param {string} word
 * @param {Node} content
 */
const row = (word, content) => el("div", { class: "row" }, el("span", {}, `${word} `), content);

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
  ].map(([word, text]) => text && row(word, el("code", {}, clip(text, 500))));
}

/**
 * A gate that stays triggered lists its objects anyway, and needs no second list.
 * @param {Gate} gate
 * @param {Firings} firings
 */
function describeFirings(gate, { count: total, lastAt, byObject }) {
  const times = total === 1 ? "once," : `${count(total)} times, last`;
  const withCount = (/** @type {string} */ name) =>
    el("span", {}, nameButton(name), ` ×${count(byObject.get(name) ?? 0)}`);
  const latestFirst = gate.auto_reset ? [...byObject.keys()].reverse() : [];
  return [row("fired", el("span", {}, `${times} at ${timeText(lastAt)}`)),
    latestFirst.length > 0 && row("for", nameList(latestFirst, withCount, MAX_NAMES))];
}
