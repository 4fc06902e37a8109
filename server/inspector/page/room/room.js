// The page's model of a room: the entities that `survey` returned, kept up to date by events.
import { Axes, Entity } from "./entity.js";
import { GateCounts } from "./gate_counts.js";
import { Viewpoint } from "./viewpoint.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { EntitySurvey } from "./entity.js"
 * @typedef {{name: string, when: string[], reset_when: string[], auto_reset: boolean}} Gate
 * @typedef {{name: string, per?: string, triggered: Set<string>, gates: Gate[],
 *   roots: {name: string, gates: string[]}[]}} Graph
 */

export const MAX_ENTITIES = 250_000;

/** These events do not say enough about the change, so the entity must be fetched again. */
const NEEDS_REFETCH = new Set(["spawned", "appeared", "configured", "enabled", "disabled",
  "restarted", "tagged", "untagged", "attached", "detached"]);

const CHANGES_MAP = new Set(["moved", "enter", "exit", "empty", "focus", "unfocus"]);

export class Room {
  /** @type {Map<string, Entity>} */
  entities = new Map();
  /** @type {Map<string, Entity>} the entities that the floor plan draws */
  solids = new Map();
  /** @type {{min: number[], max: number[]} | undefined} */
  bounds;
  /** @type {Graph[]} */
  graphs = [];
  gateCounts = new GateCounts();
  /** @type {Set<string>} the names of this page's test players */
  testPlayers = new Set();
  /** @type {string[]} */
  joinable = [];
  axes = new Axes();
  tickRate = 0;
  nearRadius = 0;
  /** Whether range decides who sees some entity. */
  usesRange = false;
  /** @type {Viewpoint | undefined} if set, `entities` has only what this player sees */
  viewpoint;
  /** @type {Set<string>} the entities to fetch again */
  stale = new Set();
  /** @type {Set<string>} those whose footprint changes with no event to say how, oldest first */
  #changing = new Set();
  /** @type {Set<string>} the objects whose last `moved` had a tilt */
  #tilted = new Set();
  /** @type {Set<string>} the objects that have moved since the positions' rate was last chosen */
  movers = new Set();
  /** @type {Set<string>} the movers before that, if they were too many for a smooth rate */
  lagging = new Set();
  /** @type {Entity[]} what the map last drew, apart from solids */
  onScreen = [];
  /** @type {Set<string>} the entities that the current full scan has found */
  #found = new Set();
  /** Whether the whole room has been surveyed once. */
  complete = false;
  /** How many full scans have ended. */
  scans = 0;
  /** Increases with every event, so that the panels know when to redraw. */
  version = 0;
  /** Increases only with those that move or light something on the map. */
  mapVersion = 0;
  /** Increases only when one of `entities` is added, replaced or removed. */
  entitiesVersion = 0;
  /** Increases only when one of `solids` changes. */
  solidsVersion = 0;

  clear() {
    this.entities.clear();
    this.solids.clear();
    this.bounds = undefined;
    this.stale.clear();
    this.#changing.clear();
    this.#tilted.clear();
    this.lagging.clear();
    this.graphs = [];
    this.complete = this.usesRange = false;
    this.version++;
    this.entitiesVersion++;
    this.solidsVersion++;
  }

  /**
   * Call this for each new connection.
   * @param {string} name the player whose events it gets, or empty if it gets them all
   */
  viewAs(name) {
    this.viewpoint = name ? new Viewpoint(name) : undefined;
  }

  /** @param {RoomEvent} event */
  apply(event) {
    this.viewpoint?.apply(event);
    this.gateCounts.apply(event);
    if (CHANGES_MAP.has(event.ev)) this.mapVersion++;
    switch (event.ev) {
      case "result":
        if (!event.entities) return;
        this.#applySurvey(event);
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
      case "used":
        this.stale.add(event.target);
        break;
      case "gate":
        toggle(this.#gatesOf(event.graph, event.entity), event.gate, event.triggered);
        break;
      case "despawned":
        for (const { name } of this.subtree(event.entity)) this.#remove(name);
        break;
      case "disappeared":
        this.#hide(event.entity);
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
    // Entities were fetched at different times, so their parents may form a cycle.
    const all = new Set(top ? [top] : []);
    for (const entity of all) {
      for (const childName of entity.survey.children ?? []) {
        const child = this.entities.get(childName);
        if (child?.survey.parent === entity.name) all.add(child);
      }
    }
    return [...all];
  }

  /**
   * A player's interactor may be on a child, such as a hand.
   * @param {string} name
   */
  interactorOf(name) {
    return this.subtree(name).find((entity) => entity.survey.interactor);
  }

  /** The enabled spawn points, beginning with those that any player may use. */
  spawnPoints() {
    const needsTag = (/** @type {Entity} */ { survey }) => Number(survey.spawn_point !== true);
    return [...this.entities.values()].filter(({ survey, placed }) =>
      survey.spawn_point && survey.on && placed).sort((a, b) => needsTag(a) - needsTag(b));
  }

  /**
   * Marks as stale the changing entities that have waited longest. Their surveys queue them again.
   * @param {number} count
   */
  expireChanging(count) {
    for (const name of this.#changing) {
      if (count-- === 0) return;
      this.#changing.delete(name);
      this.stale.add(name);
    }
  }

  /**
   * Marks as stale the lagging objects that are on the screen, unless there are more than `limit`.
   * @param {number} limit
   */
  expireLaggingOnScreen(limit) {
    if (this.lagging.size === 0) return;
    const names = [];
    for (const { name, survey } of this.onScreen)
      if (this.lagging.has(survey.object ?? name) && names.push(name) > limit) return;
    for (const name of names) this.stale.add(name);
  }

  /** Removes the entities that the full scan, which has just ended, did not find. */
  endScan() {
    for (const name of this.entities.keys()) if (!this.#found.has(name)) this.#remove(name);
    this.complete = true;
    this.scans++;
    this.version++;
  }

  /** @param {string} name */
  #remove(name) {
    this.entities.delete(name);
    this.entitiesVersion++;
    this.#changing.delete(name);
    this.#tilted.delete(name);
    if (this.solids.delete(name)) this.solidsVersion++;
  }

  /**
   * Removes an entity with its parts. An object that only rides on it is seen by itself.
   * @param {string} name
   */
  #hide(name) {
    const top = this.entities.get(name), object = top?.survey.object ?? name;
    for (const entity of this.subtree(name))
      if (entity === top || entity.survey.object === object) this.#remove(entity.name);
  }

  /**
   * A child that is surveyed before its parent is fetched again once the parent is shown.
   * @param {EntitySurvey} survey
   */
  #isSeen(survey) {
    return !this.viewpoint || (this.viewpoint.isInAudienceOf(survey) &&
      (!survey.object || this.entities.has(survey.parent ?? "")));
  }

  /** @param {Entity} entity */
  #put(entity) {
    const { name, survey } = entity, before = appearanceOf(this.solids.get(name));
    if (this.viewpoint && survey.trigger) entity.inside = this.viewpoint.inside.of(name);
    if (this.viewpoint && survey.interactor) entity.focused = this.viewpoint.focused.of(name);
    this.entities.set(name, entity);
    this.entitiesVersion++;
    // Until the first positions arrive, anything that can move is assumed to.
    if (!this.complete && survey.movable && !survey.object) this.movers.add(name);
    // A player is sent no `moved` for a motion.
    if (this.viewpoint ? survey.moving : survey.deforming) this.#changing.add(name);
    if (entity.solid && entity.kind !== "player") this.solids.set(name, entity);
    else this.solids.delete(name);
    // Every entity is reread in turn, and most have not changed.
    if (appearanceOf(this.solids.get(name)) !== before) this.solidsVersion++;
  }

  /** @param {RoomEvent} result */
  #applySurvey(result) {
    if (result.graphs) {
      this.#found.clear();
      this.axes = new Axes(result.up);
      this.tickRate = result.tick_rate;
      this.nearRadius = result.near_radius;
      this.joinable = result.joinable;
      this.bounds = result.bounds;
      this.graphs = result.graphs.map(
        (/** @type {Graph} */ graph) => ({ ...graph, triggered: new Set(graph.triggered) }));
    }
    for (const survey of /** @type {EntitySurvey[]} */ (result.entities)) {
      this.usesRange ||= survey.by_range ?? false;
      if (!this.#isSeen(survey)) {
        this.#hide(survey.entity);
        continue;
      }
      if (this.entities.size >= MAX_ENTITIES && !this.entities.has(survey.entity)) continue;
      if (this.testPlayers.has(survey.entity)) survey.player = true;
      this.#put(new Entity(survey, this.axes));
      this.#found.add(survey.entity);
      this.stale.delete(survey.entity);
      for (const child of survey.children ?? [])
        if (!this.entities.has(child)) this.stale.add(child);
    }
  }

  /**
   * `moved` is sent only for a whole object, so this moves the descendants that belong to it. A
   * footprint can be turned only about the up axis, so that of a tilted object is fetched again.
   * @param {RoomEvent} event
   */
  #move({ entity: name, pos, yaw, rot }) {
    const object = this.entities.get(name);
    if (!object) return;
    this.movers.add(object.name);
    const tilts = Boolean(rot) || this.#tilted.has(name);
    toggle(this.#tilted, name, Boolean(rot));
    const to = this.axes.toMap(pos), turn = tilts ? 0 : this.axes.heading(yaw) - object.heading;
    const { x, y, elevation } = object, cos = Math.cos(turn), sin = Math.sin(turn);
    for (const entity of object.survey.children ? this.subtree(name) : [object]) {
      if (entity !== object && entity.survey.object !== name) continue;
      if (!entity.placed) this.stale.add(entity.name);
      if (tilts) this.#changing.add(entity.name);
      const dx = entity.x - x, dy = entity.y - y;
      entity.x = to.x + dx * cos - dy * sin;
      entity.y = to.y + dx * sin + dy * cos;
      entity.elevation = to.elevation + (entity.elevation - elevation);
      entity.heading += turn;
      entity.turn += turn;
      if (this.solids.has(entity.name)) this.solidsVersion++;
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

/** @param {Entity | undefined} solid */
const appearanceOf = (solid) =>
  solid && JSON.stringify([solid.survey, solid.x, solid.y, solid.elevation, solid.turn]);

/**
 * @param {Set<string> | undefined} set
 * @param {string | null} item
 * @param {boolean} isPresent
 */
function toggle(set, item, isPresent) {
  if (item === null) return;
  if (isPresent) set?.add(item);
  else set?.delete(item);
}
