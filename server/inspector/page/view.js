// What the user has chosen to look at, shared by the map and the panels.

/** @import { Entity } from "./room/entity.js" */

export class View extends EventTarget {
  selected = "";
  /** @type {string[]} the search words, in lower case */
  search = [];
  /** The map shows only entities that reach into this range of elevations, in metres. */
  lowest = -Infinity;
  highest = Infinity;
  /** @type {number | undefined} the height at which to cut solids, if the user has typed one */
  cut;
  /** Increases with every change. */
  version = 0;

  /** @param {Partial<Pick<View, "selected" | "search" | "lowest" | "highest" | "cut">>} change */
  set(change) {
    Object.assign(this, change);
    this.version++;
    if (change.selected) this.dispatchEvent(new Event("select"));
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Selects the entity, and makes the map scroll to it.
   * @param {string} name
   */
  reveal(name) {
    this.set({ selected: name });
    this.dispatchEvent(new Event("reveal"));
  }

  /** @param {Entity} entity */
  matches(entity) {
    return this.search.length === 0 || entity.matches(this.search);
  }

  /** @param {Entity} entity */
  isOnMap({ placed, elevation, low, high }) {
    return placed && elevation + high >= this.lowest && elevation + low <= this.highest;
  }
}

/** @param {string} text */
export const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
