// Sorts the entities that are in view into what the renderer draws, in one pass for each frame.

/**
 * @import { Entity } from "../room/entity.js"
 * @import { Room } from "../room/room.js"
 * @import { View } from "../view.js"
 * @import { Camera } from "./camera.js"
 * @import { Footprint } from "./footprint.js"
 */

export class Layer {
  /** @type {Entity[]} */
  entities = [];
  /** @type {Footprint[]} one for each of `entities` */
  shapes = [];

  /**
   * @param {Entity} entity
   * @param {Footprint} shape
   */
  add(entity, shape) {
    this.entities.push(entity);
    this.shapes.push(shape);
  }
}

export class Scene {
  #view;
  #camera;
  /** @type {Entity[]} all but the solids, which the floor plan draws */
  shown = [];
  /** @type {Entity[]} */
  players = [];
  /** @type {Entity[]} */
  spawnPoints = [];
  /** @type {Entity[]} the solids that can open */
  doors = [];
  /** @type {Entity[]} */
  withPaths = [];
  /** @type {Record<string, Layer>} by style */
  layers = {
    off: new Layer(), trigger: new Layer(), occupied: new Layer(), body: new Layer(),
    marker: new Layer(), spawn_point: new Layer(), interactable: new Layer(), player: new Layer(),
  };

  /**
   * @param {Room} room
   * @param {View} view
   * @param {Camera} camera
   */
  constructor(room, view, camera) {
    this.#view = view;
    this.#camera = camera;
    for (const entity of room.entities.values()) if (this.shows(entity)) this.#add(entity);
  }

  /** @param {Entity} entity */
  shows(entity) {
    return this.#camera.isVisible(entity, entity.radius) && this.#view.isOnMap(entity);
  }

  /** @param {Entity} entity */
  #add(entity) {
    if (entity.hasPath && this.#view.matches(entity)) this.withPaths.push(entity);
    if (entity.kind === "solid") {
      if (entity.canOpen) this.doors.push(entity);
      return;
    }
    this.shown.push(entity);
    if (entity.kind === "player") this.players.push(entity);
    if (entity.isSpawnPoint) this.spawnPoints.push(entity);
    if (entity.triggerArea) this.layers[entity.triggerStyle].add(entity, entity.triggerArea);
    if (entity.hasShape || !entity.isSpawnPoint) this.layers[entity.style].add(entity, entity.body);
  }
}
