// Counts how often each gate fires. An `auto_reset` gate is triggered and reset within one tick, so
// its state alone never shows that.

/**
 * @import { RoomEvent } from "../connection.js"
 * @typedef {{count: number, lastAt: number, byObject: Map<string, number>}} Firings `byObject` ends
 *   with the latest, and has only objects that are still in the room
 */

export class GateCounts {
  /** When counting began. A new connection may have missed events, so it starts again. */
  since = Date.now();
  #firstTick = 0;
  /** @type {Map<string, Firings>} */
  #byGate = new Map();

  /**
   * @param {string} graph
   * @param {string} gate
   */
  of(graph, gate) {
    return this.#byGate.get(keyOf(graph, gate));
  }

  /** @param {RoomEvent} event */
  apply(event) {
    if (event.ev === "welcome") {
      this.since = Date.now();
      this.#firstTick = event.tick;
      this.#byGate.clear();
    } else if (event.ev === "despawned") {
      for (const { byObject } of this.#byGate.values()) byObject.delete(event.entity);
    } else if (event.ev === "gate" && event.triggered && event.tick >= this.#firstTick) {
      this.#count(event);
    }
  }

  /** @param {RoomEvent} event */
  #count({ graph, gate, entity }) {
    const firings = this.of(graph, gate) ?? { count: 0, lastAt: 0, byObject: new Map() };
    this.#byGate.set(keyOf(graph, gate), firings);
    firings.count++;
    firings.lastAt = Date.now();
    if (!entity) return;
    const earlier = firings.byObject.get(entity) ?? 0;
    firings.byObject.delete(entity);
    firings.byObject.set(entity, earlier + 1);
  }
}

/**
 * @param {string} graph
 * @param {string} gate
 */
const keyOf = (graph, gate) => JSON.stringify([graph, gate]);
