// The page's model of a room. It holds the entities that `survey` returned, and updates them from
// events.
import { Axes, Entity } from "./entity.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { Row } from "./entity.js"
 * @typedef {{name: string, when: string[], reset_when: string[], auto_reset: boolean}} Gate
 * @typedef {{name: string, per?: string, triggered: Set<string>, gates: Gate[],
 *   roots: {name: string, gates: string[]}[]}} Graph
 */

export const MAX_ENTITIES = 250_000;

/** These events do not say enough about the change, so the entity must be fetched again. */
const NEEDS_REFETCH = new Set(
  ["spawned", "configured", "enabled", "disabled", "restarted", "tagged", "untagged"]);

export class Room {
  /** @type {Map<string, Entity>} */
  entities = new Map();
  /** @type {Graph[]} */
  graphs = [];
  /** @type {string[]} */
  joinable = [];
  axes = new Axes();
  tickRate = 0;
  /** @type {Set<string>} the entities to fetch again */
  stale = new Set();
  /** @type {Set<string>} the entities that have moved recently */
  movers = new Set();
  /** @type {Set<string>} the entities that the current full scan has found */
  #found = new Set();
  /** Whether the whole room has been surveyed once. */
  complete = false;
  /** Increases with every change. */
  version = 0;

  clear() {
    this.entities.clear();
    this.stale.clear();
    this.graphs = [];
    this.complete = false;
    this.version++;
  }

  /** @param {RoomEvent} event */
  apply(event) {
    switch (event.ev) {
      case "result":
        if (!event.entities) return;
        this.#applyPage(event);
        break;
      case "moved":
        this.#move(event);
        break;
      case "enter":
      case "exit":
        toggle(this.entities.get(event.trigger)?.inside, event.object, event.ev === "enter");
        break;
      case "empty":
        this.entities.get(event.trigger)?.inside.clear();
        break;
      case "focus":
      case "unfocus":
        toggle(this.entities.get(event.interactor)?.focused, event.target, event.ev === "focus");
        break;
      case "interact":
        this.stale.add(event.target);
        break;
      case "gate":
        toggle(this.#gatesOf(event.graph, event.entity), event.gate, event.triggered);
        break;
      case "despawned":
        for (const { name } of this.subtree(event.entity)) this.entities.delete(name);
        break;
      default:
        if (!NEEDS_REFETCH.has(event.ev)) break;
        this.stale.add(event.entity);
        if (event.parent) this.stale.add(event.parent);
        for (const { name } of this.subtree(event.entity)) this.stale.add(name);
    }
    this.version++;
  }

  /**
   * An entity and its descendants.
   * @param {string} name
   */
  subtree(name) {
    const top = this.entities.get(name);
    // Rows were fetched at different times, so their parents may form a cycle.
    const all = new Set(top ? [top] : []);
    for (const entity of all) {
      for (const childName of entity.row.children ?? []) {
        const child = this.entities.get(childName);
        if (child?.row.parent === entity.name) all.add(child);
      }
    }
    return [...all];
  }

  /**
   * A player's interactor may be on a child, such as a hand.
   * @param {string} name
   */
  interactorOf(name) {
    return this.subtree(name).find((entity) => entity.row.interactor);
  }

  /** Removes the entities that the full scan, which has just ended, did not find. */
  endScan() {
    for (const name of this.entities.keys()) if (!this.#found.has(name)) this.entities.delete(name);
    this.complete = true;
    this.version++;
  }

  /** @param {RoomEvent} page */
  #applyPage(page) {
    if (page.graphs) {
      this.#found.clear();
      this.axes = new Axes(page.up);
      this.tickRate = page.tick_rate;
      this.joinable = page.joinable;
      this.graphs = page.graphs.map(
        (/** @type {Graph} */ graph) => ({ ...graph, triggered: new Set(graph.triggered) }));
    }
    for (const row of /** @type {Row[]} */ (page.entities)) {
      if (this.entities.size >= MAX_ENTITIES && !this.entities.has(row.entity)) continue;
      this.entities.set(row.entity, new Entity(row, this.axes));
      this.#found.add(row.entity);
      this.stale.delete(row.entity);
      for (const child of row.children ?? []) if (!this.entities.has(child)) this.stale.add(child);
    }
  }

  /**
   * `moved` is sent only for whole objects, so their parts are moved along with them.
   * @param {RoomEvent} event
   */
  #move({ entity: name, pos, yaw }) {
    const object = this.entities.get(name);
    if (!object) return;
    this.movers.add(object.name);
    const to = this.axes.toMap(pos), turn = this.axes.heading(yaw) - object.heading;
    const { x, y, height } = object, cos = Math.cos(turn), sin = Math.sin(turn);
    for (const part of object.row.children ? this.subtree(name) : [object]) {
      if (part !== object && part.row.object !== name) continue;
      if (!part.placed) this.stale.add(part.name);
      const dx = part.x - x, dy = part.y - y;
      part.x = to.x + dx * cos - dy * sin;
      part.y = to.y + dx * sin + dy * cos;
      part.height = to.height + (part.height - height);
      part.heading += turn;
      part.turn += turn;
    }
  }

  /**
   * @param {string} graph
   * @param {string | undefined} object
   */
  #gatesOf(graph, object) {
    if (object) return this.entities.get(object)?.triggered.get(graph);
    return this.graphs.find(({ name }) => name === graph)?.triggered;
  }
}

/**
 * @param {Set<string> | undefined} set
 * @param {string | null} item
 * @param {boolean} member
 */
function toggle(set, item, member) {
  if (item === null) return;
  if (member) set?.add(item);
  else set?.delete(item);
}
