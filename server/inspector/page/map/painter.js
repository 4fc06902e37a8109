// Draws one frame of the map.
import { clip } from "../dom.js";

/**
 * @import { Entity, Look } from "../room/entity.js"
 * @import { Room } from "../room/room.js"
 * @import { View } from "../view.js"
 * @import { Camera } from "./camera.js"
 * @import { Figure } from "./figure.js"
 * @typedef {{entities: Entity[], figures: Figure[]}} Layer side by side
 */

/** Of each look's fill, from the bottom layer up. */
const OPACITY = {
  off: 0.08, trigger: 0.09, occupied: 0.17, body: 0.22, marker: 0.5,
  interactable: 0.35, player: 0.9,
};
const LOOKS = /** @type {Look[]} */ (Object.keys(OPACITY));

const MOST_OUTLINES = 400, MOST_FILLS = 1500, SPECK_PIXELS = 5;
const MOST_LABELS = 80, LABEL_LENGTH = 28;
const FONT = "500 11px Inter, system-ui, sans-serif";

export class Painter {
  /** Metres between the lines of the grid. */
  gridStep = 1;
  #context;
  #camera;
  #room;
  #view;
  /** @type {Record<string, string>} */
  #colours = {};
  #ratio = 1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Room} room
   * @param {View} view
   */
  constructor(canvas, camera, room, view) {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.#context = context;
    this.#camera = camera;
    this.#room = room;
    this.#view = view;
    const style = getComputedStyle(canvas);
    for (const name of [...LOOKS, "ground", "line", "text", "muted"])
      this.#colours[name] = style.getPropertyValue(`--${name}`);
  }

  /** @param {string} hovered */
  paint(hovered) {
    const shown = [];
    for (const entity of this.#room.entities.values())
      if (this.#camera.sees(entity, entity.radius) && this.#view.isOnMap(entity))
        shown.push(entity);
    const marked = shown.filter(({ name }) => name === this.#view.selected || name === hovered);

    this.#ratio = this.#context.canvas.width / this.#camera.width;
    this.#context.lineJoin = "round";
    this.#grid();
    const layers = this.#layers(shown);
    for (const [look, layer] of layers) this.#layer(layer, look, OPACITY[look]);
    this.#players(layers.get("player")?.entities ?? []);
    for (const entity of marked) this.#highlight(entity);
    const labelled = new Set(shown.length > MOST_OUTLINES ? marked : [...marked, ...shown]);
    this.#labels([...labelled], marked.length);
    this.#focus(shown);
  }

  #inPixels() {
    this.#context.setTransform(this.#ratio, 0, 0, this.#ratio, 0, 0);
  }

  /** @param {Entity} entity */
  #inMetresFrom(entity) {
    const { x, y } = this.#camera.toScreen(entity), scale = this.#camera.scale * this.#ratio;
    const cos = Math.cos(entity.turn) * scale, sin = Math.sin(entity.turn) * scale;
    this.#context.setTransform(cos, sin, -sin, cos, x * this.#ratio, y * this.#ratio);
  }

  /** @param {string} colour */
  #use(colour, alpha = 1) {
    this.#context.fillStyle = this.#context.strokeStyle = this.#colours[colour];
    this.#context.globalAlpha = alpha;
  }

  /**
   * What the search does not find is faint.
   * @param {Entity} entity
   */
  #strength(entity) {
    return this.#view.matches(entity) ? 1 : 0.2;
  }

  #grid() {
    const context = this.#context, camera = this.#camera, { width, height, scale } = camera;
    this.#inPixels();
    this.#use("ground");
    context.fillRect(0, 0, width, height);
    this.gridStep = 10 ** Math.ceil(Math.log10(12 / scale));
    const first = camera.toMap({ x: 0, y: 0 });
    for (const [step, alpha] of [[this.gridStep, 0.25], [this.gridStep * 10, 0.6]]) {
      this.#use("line", alpha);
      const start = camera.toScreen(
        { x: Math.ceil(first.x / step) * step, y: Math.ceil(first.y / step) * step });
      for (let x = start.x; x < width; x += step * scale) context.fillRect(x | 0, 0, 1, height);
      for (let y = start.y; y < height; y += step * scale) context.fillRect(0, y | 0, width, 1);
    }
  }

  /** @param {Entity[]} shown */
  #layers(shown) {
    /** @type {Map<Look, Layer>} */
    const layers = new Map(LOOKS.map((look) => [look, { entities: [], figures: [] }]));
    const add = (/** @type {Look} */ look, /** @type {Entity} */ entity, figure = entity.body) => {
      const layer = layers.get(look);
      layer?.entities.push(entity);
      layer?.figures.push(figure);
    };
    for (const entity of shown) {
      if (entity.zone) add(entity.triggerLook, entity, entity.zone);
      add(entity.look, entity);
    }
    return layers;
  }

  /**
   * The fuller a layer, the plainer it is drawn: first without outlines, then as blocks.
   * @param {Layer} layer
   * @param {Look} look
   * @param {number} opacity
   */
  #layer({ entities, figures }, look, opacity) {
    const context = this.#context, scale = this.#camera.scale;
    const over = (/** @type {number} */ size) =>
      figures.reduce((count, figure) => count + Number(figure.size > size), 0);
    let speck = SPECK_PIXELS / scale;
    while (over(speck) > MOST_FILLS && speck * scale < 40) speck *= 1.5;
    const outlined = over(speck) <= MOST_OUTLINES ? 0 : 60 / scale;
    const plain = look === "trigger" || look === "body" ? 0.45 : 0.9;

    this.#use(look);
    this.#inPixels();
    this.#specks({ entities, figures }, speck, figures.length > MOST_OUTLINES ? plain : 0.9);
    context.lineWidth = (look === "occupied" ? 1.75 : 1.25) / scale;
    figures.forEach((figure, i) => {
      if (figure.size <= speck) return;
      const strength = this.#strength(entities[i]), full = figure.size > outlined;
      this.#inMetresFrom(entities[i]);
      context.globalAlpha = (full ? opacity : plain) * strength;
      context.fill(figure.paths.fill);
      if (!full) return;
      context.globalAlpha = strength;
      context.stroke(figure.paths.outline);
    });
  }

  /**
   * @param {Layer} layer
   * @param {number} speck the metres up to which a figure is one
   * @param {number} opacity
   */
  #specks({ entities, figures }, speck, opacity) {
    const context = this.#context, { scale } = this.#camera;
    const origin = this.#camera.toScreen({ x: 0, y: 0 });
    const least = scale < 2 && figures.length > 50 ? 2 : figures.length > MOST_OUTLINES ? 3 : 5;
    let last = 0;
    for (let i = 0; i < figures.length; i++) {
      const figure = figures[i];
      if (figure.size > speck) continue;
      const strength = this.#strength(entities[i]), { x, y } = entities[i].middleOf(figure);
      if (strength !== last) context.globalAlpha = opacity * (last = strength);
      const width = Math.max(least, Math.round((figure.right - figure.left) * scale));
      const height = Math.max(least, Math.round((figure.bottom - figure.top) * scale));
      context.fillRect(Math.round(origin.x + x * scale - width / 2),
        Math.round(origin.y + y * scale - height / 2), width, height);
    }
  }

  /**
   * How far each reaches, and which way it faces.
   * @param {Entity[]} players
   */
  #players(players) {
    const context = this.#context, scale = this.#camera.scale;
    if (players.length > MOST_OUTLINES / 2) return;
    for (const entity of players) {
      const strength = this.#strength(entity);
      this.#inMetresFrom(entity);
      if (entity.reach && entity.reach.size * scale > 16 && entity.row.interactor?.on) {
        this.#use("player", 0.07 * strength);
        context.fill(entity.reach.paths.fill);
        context.globalAlpha = 0.35 * strength;
        context.lineWidth = 1 / scale;
        context.stroke(entity.reach.paths.outline);
      }
      if (entity.body.size * scale <= SPECK_PIXELS) continue;
      const rim = entity.body.radius + 2 / scale;
      this.#use("player", strength);
      context.rotate(entity.heading - entity.turn);
      context.beginPath();
      context.moveTo(rim + 5 / scale, 0);
      context.lineTo(rim, 3.5 / scale);
      context.lineTo(rim, -3.5 / scale);
      context.fill();
    }
  }

  /** @param {Entity[]} shown */
  #focus(shown) {
    const context = this.#context;
    this.#inPixels();
    this.#use("interactable");
    context.lineWidth = 2;
    for (const entity of shown) {
      if (entity.focused.size === 0) continue;
      for (const name of entity.focused) {
        const target = this.#room.entities.get(name);
        if (!target) continue;
        const from = this.#camera.toScreen(entity);
        const to = this.#camera.toScreen(target.middleOf(target.body));
        if (Math.hypot(to.x - from.x, to.y - from.y) < 4) continue;
        context.beginPath();
        context.moveTo(from.x, from.y);
        context.lineTo(to.x, to.y);
        context.stroke();
        context.beginPath();
        context.arc(to.x, to.y, 3.5, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }

  /** @param {Entity} entity */
  #highlight(entity) {
    const context = this.#context, scale = this.#camera.scale, figure = entity.zone ?? entity.body;
    this.#use("text", entity.name === this.#view.selected ? 1 : 0.5);
    this.#inMetresFrom(entity);
    context.lineWidth = 2 / scale;
    if (figure.size * scale > 10) return context.stroke(figure.paths.outline);
    context.beginPath();
    context.arc((figure.left + figure.right) / 2, (figure.top + figure.bottom) / 2, 8 / scale,
      0, 2 * Math.PI);
    context.stroke();
  }

  /**
   * A label that would cover an earlier one goes to the other side, or is left out.
   * @param {Entity[]} entities
   * @param {number} marked how many of the first are selected or pointed at
   */
  #labels(entities, marked) {
    const context = this.#context, scale = this.#camera.scale;
    /** @type {{x: number, y: number, width: number}[]} */
    const taken = [];
    this.#inPixels();
    context.font = FONT;
    context.textAlign = "center";
    for (const [i, entity] of entities.entries()) {
      const figure = entity.zone ?? entity.body;
      const minor = entity.row.object && entity.kind === "body";
      const crowded = scale < 5 || (entities.length > MOST_LABELS && entity.kind !== "player");
      const small = crowded && figure.size * scale < 60;
      if (i >= marked && (minor || small || !this.#view.matches(entity))) continue;
      const text = labelOf(entity);
      const { x, y: centre } = this.#camera.toScreen(entity.middleOf(figure));
      const half = Math.max(4, ((figure.bottom - figure.top) / 2) * scale);
      const above = centre - half - 7, below = centre + half + 16;
      const width = context.measureText(text).width;
      const y = (entity.kind === "trigger" ? [above, below] : [below, above]).find((line) =>
        taken.every((other) => Math.abs(other.y - line) >= 13 ||
          Math.abs(other.x - x) >= (other.width + width) / 2 + 4));
      if (y === undefined) continue;
      this.#use("ground", 0.55);
      context.fillRect(Math.round(x - width / 2 - 2), Math.round(y - 10), Math.ceil(width + 4), 13);
      this.#use(i < marked ? "text" : entity.look === "off" ? "muted" : entity.look);
      context.fillText(text, Math.round(x), Math.round(y));
      if (taken.push({ x, y, width }) === MOST_LABELS) return;
    }
  }
}

/** @param {Entity} entity */
function labelOf({ name, inside }) {
  const text = clip(name, LABEL_LENGTH);
  return inside.size > 0 ? `${text} · ${inside.size}` : text;
}
