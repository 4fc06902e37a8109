// What one player sees, rebuilt from its snapshot and events. The replies to `survey` and `query`
// are a backend's, so they say more than the player knows.

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { EntitySurvey } from "./entity.js"
 */

/** What each trigger holds, or what each interactor focuses. */
class Relations {
  /** @type {Map<string, Set<string>>} */
  #bySensor = new Map();
  /** @type {Map<string, Set<string>>} the sensors of each object's relations, past ones included */
  #sensorsByObject = new Map();

  /**
   * The set stays up to date until the sensor is forgotten.
   * @param {string} sensor
   */
  of(sensor) {
    return setAt(this.#bySensor, sensor);
  }

  /**
   * @param {string} sensor
   * @param {string | null} item
   * @param {string} object
   */
  add(sensor, item, object) {
    if (item === null) return;
    this.of(sensor).add(item);
    setAt(this.#sensorsByObject, object).add(sensor);
  }

  /**
   * @param {string} name
   * @returns {Set<string>[]} the sets that may hold a relation whose `object` it is
   */
  forget(name) {
    const sensors = [...this.#sensorsByObject.get(name) ?? []];
    this.#sensorsByObject.delete(name);
    this.#bySensor.delete(name);
    return sensors.flatMap((sensor) => this.#bySensor.get(sensor) ?? []);
  }
}

export class Viewpoint {
  inside = new Relations();
  focused = new Relations();
  /** @type {Set<string>} the entities that the player has been introduced to */
  #introduced = new Set();
  /** @type {Map<string, Set<string>>} the names of the vars that it has been sent, by entity */
  #vars = new Map();

  /** @param {string} name the player's entity */
  constructor(name) {
    this.name = name;
  }

  /**
   * Whether the entity's own audience has the player. A child also needs its parent to be seen.
   * @param {EntitySurvey} survey
   */
  isInAudienceOf({ entity, restricted }) {
    return !restricted || this.#introduced.has(entity);
  }

  /**
   * @param {string} entity
   * @param {Record<string, unknown>} vars
   */
  visibleVars(entity, vars) {
    const sent = this.#vars.get(entity);
    return Object.fromEntries(Object.entries(vars).filter(([name]) => sent?.has(name)));
  }

  /** @param {RoomEvent} event */
  apply(event) {
    switch (event.ev) {
      case "snapshot":
        for (const { entity } of event.entities) this.#introduced.add(entity);
        this.#setVars(event.vars);
        return this.#addRelations(event);
      case "appeared":
      case "spawned":
      case "configured":
        for (const { entity } of [event, ...event.children ?? []]) this.#introduced.add(entity);
        this.#setVars({ [event.entity]: event.vars ?? {}, ...event.child_vars });
        return this.#addRelations(event);
      case "disappeared":
      case "despawned":
        for (const name of [event.entity, ...event.children ?? []]) this.#forget(name);
        return;
      case "changed":
        return void setAt(this.#vars, event.entity).add(event.var);
      case "enter":
        return this.inside.add(event.trigger, event.object, event.object);
      case "exit":
        return void this.inside.of(event.trigger).delete(event.object);
      case "empty":
        return this.inside.of(event.trigger).clear();
      case "disabled":
        if (event.component === "trigger") this.inside.of(event.entity).clear();
        return;
      case "focus":
        return this.focused.add(event.interactor, event.target, event.object);
      case "unfocus":
        return void this.focused.of(event.interactor).delete(event.target);
    }
  }

  /** @param {Record<string, object>} byEntity */
  #setVars(byEntity) {
    for (const [entity, vars] of Object.entries(byEntity))
      this.#vars.set(entity, new Set(Object.keys(vars)));
  }

  /** @param {RoomEvent} event */
  #addRelations({ inside = [], focused = [] }) {
    for (const { trigger, object } of inside) this.inside.add(trigger, object, object);
    for (const { interactor, target, object } of focused)
      this.focused.add(interactor, target, object);
  }

  /** @param {string} name */
  #forget(name) {
    this.#introduced.delete(name);
    this.#vars.delete(name);
    for (const visitors of this.inside.forget(name)) visitors.delete(name);
    for (const targets of this.focused.forget(name)) targets.clear();
  }
}

/**
 * @param {Map<string, Set<string>>} map
 * @param {string} key
 */
function setAt(map, key) {
  const set = map.get(key) ?? new Set();
  map.set(key, set);
  return set;
}
