// Draws one frame of the map.
import { clip, decimal } from "../dom.js";
import { BlockImage } from "./block_image.js";
import { FloorPlan } from "./floor_plan.js";
import { outerOutline } from "./footprint.js";
import { drawPaths, drawSelectedPath } from "./paths.js";
import { Scene } from "./scene.js";

/**
 * @import { Entity, Style } from "../room/entity.js"
 * @import { Room } from "../room/room.js"
 * @import { Walk } from "../room/walk.js"
 * @import { View } from "../view.js"
 * @import { Camera } from "./camera.js"
 * @import { Cut } from "./cut.js"
 * @import { Footprint } from "./footprint.js"
 * @import { Layer } from "./scene.js"
 */

/** The fill opacity of each style, from the bottom layer up. The floor plan is under them all. */
const OPACITY = {
  off: 0.08, trigger: 0.09, occupied: 0.17, body: 0.22, marker: 0.5, spawn_point: 0.15,
  interactable: 0.35, player: 0.9,
};
const STYLES = /** @type {(keyof typeof OPACITY)[]} */ (Object.keys(OPACITY));

const MAX_OUTLINES = 400, MAX_FILLS = 1500, BLOCK_PIXELS = 5;
/** A BlockImage is faster than the canvas for blocks that are this many, and this small. */
const IMAGE_BLOCKS = { count: 3000, pixels: 12 };
const FEW_LABELS = 20, MAX_LABELS = 80, LABEL_LENGTH = 28, SPAWN_PIXELS = 6;
const UNMATCHED_ALPHA = 0.2, OTHER_FLOOR_ALPHA = 0.35;
const RIDES = { seat: "sits on", walk: "walks on", drive: "drives" };
const FONT = "500 11px Inter, system-ui, sans-serif";

export class Renderer {
  /** Metres between the lines of the grid. */
  gridStep = 1;
  #context;
  #camera;
  #room;
  #view;
  #cut;
  /** @type {Record<string, string>} */
  #colours = {};
  #ratio = 1;
  #blockImage = new BlockImage();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Room} room
   * @param {View} view
   * @param {Cut} cut
   */
  constructor(canvas, camera, room, view, cut) {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.#context = context;
    this.#camera = camera;
    this.#room = room;
    this.#view = view;
    this.#cut = cut;
    const css = getComputedStyle(canvas);
    for (const name of [...STYLES, "solid", "conditional", "transparent", "bounds", "ground",
      "viewpoint", "path", "line", "text", "muted"])
      this.#colours[name] = css.getPropertyValue(`--${name}`);
    this.floorPlan = new FloorPlan(room, view, camera, cut, (name) => this.#colours[name]);
  }

  /**
   * @param {string} hovered
   * @param {Walk[]} walks
   */
  render(hovered, walks) {
    const { entities } = this.#room, scene = new Scene(this.#room, this.#view, this.#camera);
    this.#room.onScreen = scene.shown;
    const marked = [...new Set([this.#view.selected, hovered])]
      .flatMap((name) => entities.get(name) ?? []).filter((entity) => scene.shows(entity));

    this.#ratio = this.#context.canvas.width / this.#camera.width;
    this.#context.lineJoin = "round";
    this.#drawGrid();
    this.#context.resetTransform();
    this.#context.globalAlpha = 1;
    this.floorPlan.drawTo(this.#context);
    this.#drawBounds();
    this.#drawRange();
    this.#drawPaths(scene.withPaths, entities.get(this.#view.selected));
    this.#drawWalks(walks);
    for (const style of STYLES) {
      if (style === "spawn_point") this.#drawSpawnPoints(scene.spawnPoints);
      this.#drawLayer(scene.layers[style], style, OPACITY[style]);
    }
    this.#drawPlayers(scene.layers.player.entities);
    for (const entity of marked) this.#drawHighlight(entity);
    // Players start on spawn points, and their names matter more.
    const labelled = scene.shown.length > MAX_OUTLINES ? [] : [
      ...scene.shown.filter(({ kind }) => kind !== "spawn_point"),
      ...(scene.doors.length > MAX_LABELS ? [] : scene.doors), ...scene.spawnPoints,
    ].filter((entity) => this.#cut.isNear(entity));
    this.#drawLabels([...new Set([...marked, ...labelled])], marked.length);
    this.#drawFocusLines(scene.players);
  }

  #usePixelSpace() {
    this.#context.setTransform(this.#ratio, 0, 0, this.#ratio, 0, 0);
  }

  /** @param {Entity} entity */
  #useEntitySpace(entity) {
    this.#context.setTransform(...this.#camera.transformOf(entity, this.#ratio));
  }

  /** @param {string} colour */
  #setColour(colour, alpha = 1) {
    this.#context.fillStyle = this.#context.strokeStyle = this.#colours[colour];
    this.#context.globalAlpha = alpha;
  }

  /**
   * Entities that the search does not match are drawn faintly, as are those on other floors.
   * @param {Entity} entity
   */
  #alphaOf(entity) {
    if (!this.#view.matches(entity)) return UNMATCHED_ALPHA;
    return this.#cut.isNear(entity) ? 1 : OTHER_FLOOR_ALPHA;
  }

  #drawGrid() {
    const context = this.#context, camera = this.#camera, { width, height, scale } = camera;
    this.#usePixelSpace();
    this.#setColour("ground");
    context.fillRect(0, 0, width, height);
    this.gridStep = 10 ** Math.ceil(Math.log10(12 / scale));
    const first = camera.toMap({ x: 0, y: 0 });
    for (const [step, alpha] of [[this.gridStep, 0.25], [this.gridStep * 10, 0.6]]) {
      this.#setColour("line", alpha);
      const start = camera.toScreen(
        { x: Math.ceil(first.x / step) * step, y: Math.ceil(first.y / step) * step });
      for (let x = start.x; x < width; x += step * scale) context.fillRect(x | 0, 0, 1, height);
      for (let y = start.y; y < height; y += step * scale) context.fillRect(0, y | 0, width, 1);
    }
  }

  #drawBounds() {
    const context = this.#context, camera = this.#camera, { bounds, axes } = this.#room;
    if (!bounds) return;
    // Dashing a line costs time in proportion to its length, so it ends just off the screen.
    const [a, b] = [bounds.min, bounds.max].map((corner) => {
      const { x, y } = camera.toScreen(axes.toMap(corner));
      return { x: Math.max(-9, Math.min(camera.width + 9, x)),
        y: Math.max(-9, Math.min(camera.height + 9, y)) };
    });
    this.#usePixelSpace();
    this.#setColour("bounds");
    context.lineWidth = 1.5;
    context.setLineDash([9, 5]);
    context.strokeRect(a.x, a.y, b.x - a.x, b.y - a.y);
    context.setLineDash([]);
  }

  /** Draws the circle within which the player whose view is shown sees what is `near`. */
  #drawRange() {
    const context = this.#context, { entities, viewpoint, usesRange, nearRadius } = this.#room;
    const player = viewpoint && entities.get(viewpoint.name);
    if (!player?.placed || !usesRange) return;
    const { x, y } = this.#camera.toScreen(player), radius = nearRadius * this.#camera.scale;
    this.#usePixelSpace();
    this.#setColour("viewpoint");
    context.lineWidth = 2;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
    context.font = FONT;
    context.textAlign = "center";
    context.fillText(`near · ${decimal(nearRadius)} m`, x, y - radius - 7);
  }

  /**
   * Draws a crowded layer with less detail: first without outlines, then as plain rectangles.
   * @param {Layer} layer
   * @param {Style} style
   * @param {number} opacity
   */
  #drawLayer(layer, style, opacity) {
    const { entities, shapes } = layer, context = this.#context, scale = this.#camera.scale;
    if (shapes.length === 0) return;
    let blockSize = BLOCK_PIXELS / scale, larger = countLarger(shapes, blockSize);
    while (larger > MAX_FILLS && blockSize * scale < 40)
      larger = countLarger(shapes, (blockSize *= 1.5));
    const minOutlinedSize = larger <= MAX_OUTLINES ? 0 : 60 / scale;
    const flatOpacity = style === "trigger" || style === "body" ? 0.45 : 0.9;

    this.#setColour(style);
    this.#usePixelSpace();
    const blockOpacity = shapes.length > MAX_OUTLINES ? flatOpacity : 0.9;
    const image = shapes.length - larger > IMAGE_BLOCKS.count &&
      blockSize * scale <= IMAGE_BLOCKS.pixels &&
      this.#blockImage.begin(this.#camera.width, this.#camera.height, this.#colours[style]);
    this.#drawBlocks(image || context, layer, blockSize, blockOpacity);
    if (image) image.drawTo(context);
    context.lineWidth = (style === "occupied" ? 1.75 : 1.25) / scale;
    for (let i = 0; larger > 0 && i < shapes.length; i++) {
      const shape = shapes[i];
      if (shape.size <= blockSize) continue;
      const alpha = this.#alphaOf(entities[i]), hasOutline = shape.size > minOutlinedSize;
      this.#useEntitySpace(entities[i]);
      context.globalAlpha = (hasOutline ? opacity : flatOpacity) * alpha;
      context.fill(shape.paths.fill);
      if (!hasOutline) continue;
      context.globalAlpha = alpha;
      context.stroke(shape.paths.outline);
    }
  }

  /**
   * @param {CanvasRenderingContext2D | BlockImage} context
   * @param {Layer} layer
   * @param {number} blockSize footprints up to this size in metres are drawn as blocks
   * @param {number} opacity
   */
  #drawBlocks(context, { entities, shapes }, blockSize, opacity) {
    const { scale } = this.#camera;
    const origin = this.#camera.toScreen({ x: 0, y: 0 });
    const minPixels = scale < 2 && shapes.length > 50 ? 2 : shapes.length > MAX_OUTLINES ? 3 : 5;
    // A canvas is slow to change its alpha, so each alpha has a pass.
    const alphas = entities.map((entity, i) =>
      (shapes[i].size > blockSize ? 0 : this.#alphaOf(entity)));
    for (const alpha of [UNMATCHED_ALPHA, OTHER_FLOOR_ALPHA, 1]) {
      context.globalAlpha = opacity * alpha;
      for (let i = 0; i < shapes.length; i++) {
        if (alphas[i] !== alpha) continue;
        const shape = shapes[i], { x, y } = entities[i].centreOf(shape);
        const width = Math.max(minPixels, Math.round((shape.right - shape.left) * scale));
        const height = Math.max(minPixels, Math.round((shape.bottom - shape.top) * scale));
        context.fillRect(Math.round(origin.x + x * scale - width / 2),
          Math.round(origin.y + y * scale - height / 2), width, height);
      }
    }
  }

  /**
   * Draws a ring for each, with a line for its heading.
   * @param {Entity[]} spawnPoints
   */
  #drawSpawnPoints(spawnPoints) {
    const context = this.#context;
    this.#usePixelSpace();
    context.lineWidth = 1.5;
    for (const entity of spawnPoints) {
      const { x, y } = this.#camera.toScreen(entity), { heading } = entity;
      this.#setColour(entity.survey.on ? "spawn_point" : "off", this.#alphaOf(entity));
      if (spawnPoints.length > MAX_OUTLINES) {
        context.fillRect(x - 1, y - 1, 3, 3);
        continue;
      }
      context.beginPath();
      context.arc(x, y, SPAWN_PIXELS, heading, heading + 2 * Math.PI);
      context.lineTo(x + 2 * SPAWN_PIXELS * Math.cos(heading),
        y + 2 * SPAWN_PIXELS * Math.sin(heading));
      context.stroke();
    }
  }

  /**
   * Draws each player's interactor area, and an arrow for its heading.
   * @param {Entity[]} players
   */
  #drawPlayers(players) {
    const context = this.#context, scale = this.#camera.scale;
    if (players.length > MAX_OUTLINES / 2) return;
    for (const entity of players) {
      const alpha = this.#alphaOf(entity), area = entity.interactorArea;
      this.#useEntitySpace(entity);
      if (area && area.size * scale > 16 && entity.survey.interactor?.on) {
        this.#setColour("player", 0.07 * alpha);
        context.fill(area.paths.fill);
        context.globalAlpha = 0.35 * alpha;
        context.lineWidth = 1 / scale;
        context.stroke(area.paths.outline);
      }
      if (entity.body.size * scale <= BLOCK_PIXELS) continue;
      const rim = entity.body.radius + 2 / scale;
      this.#setColour("player", alpha);
      context.rotate(entity.heading - entity.turn);
      context.beginPath();
      context.moveTo(rim + 5 / scale, 0);
      context.lineTo(rim, 3.5 / scale);
      context.lineTo(rim, -3.5 / scale);
      context.fill();
    }
  }

  /** @param {Entity[]} players */
  #drawFocusLines(players) {
    const context = this.#context;
    this.#usePixelSpace();
    this.#setColour("interactable");
    context.lineWidth = 2;
    for (const entity of players) {
      for (const name of entity.focused) {
        const target = this.#room.entities.get(name);
        if (!target) continue;
        const from = this.#camera.toScreen(entity);
        const to = this.#camera.toScreen(target.centreOf(target.body));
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

  /**
   * @param {Entity[]} withPaths
   * @param {Entity | undefined} selected
   */
  #drawPaths(withPaths, selected) {
    const context = this.#context, { axes } = this.#room;
    const toScreen = (/** @type {number[]} */ point) => this.#camera.toScreen(axes.toMap(point));
    this.#usePixelSpace();
    context.font = FONT;
    this.#setColour("muted", 0.6);
    if (withPaths.length <= MAX_OUTLINES) drawPaths(context, withPaths, toScreen);
    this.#setColour("path");
    if (selected) drawSelectedPath(context, selected, toScreen);
  }

  /**
   * Draws the way that each test player has still to go.
   * @param {Walk[]} walks
   */
  #drawWalks(walks) {
    const context = this.#context;
    this.#usePixelSpace();
    this.#setColour("player", 0.5);
    context.lineWidth = 1.5;
    for (const { name, ahead } of walks) {
      const player = this.#room.entities.get(name);
      if (!player) continue;
      context.beginPath();
      for (const point of [player, ...ahead.map(({ place }) => place)]) {
        const { x, y } = this.#camera.toScreen(point);
        context.lineTo(x, y);
      }
      context.stroke();
    }
  }

  /** @param {Entity} entity */
  #drawHighlight(entity) {
    const context = this.#context, scale = this.#camera.scale;
    const shape = entity.triggerArea ?? entity.body;
    this.#setColour("text", entity.name === this.#view.selected ? 1 : 0.5);
    this.#useEntitySpace(entity);
    context.lineWidth = 2 / scale;
    const section = entity.kind === "solid" ? this.#cut.sectionOf(entity) : [];
    if (shape.size * scale > 10)
      return context.stroke(section.length > 0 ? outerOutline(section) : shape.paths.outline);
    context.beginPath();
    context.arc((shape.left + shape.right) / 2, (shape.top + shape.bottom) / 2, 8 / scale,
      0, 2 * Math.PI);
    context.stroke();
  }

  /**
   * A label that would overlap an earlier one moves to the other side, or is left out.
   * @param {Entity[]} entities
   * @param {number} marked how many of the first entities are selected or hovered
   */
  #drawLabels(entities, marked) {
    const context = this.#context, scale = this.#camera.scale;
    /** @type {{x: number, y: number, width: number}[]} */
    const taken = [];
    this.#usePixelSpace();
    context.font = FONT;
    context.textAlign = "center";
    for (const [i, entity] of entities.entries()) {
      const shape = entity.triggerArea ?? entity.body;
      const minor = entity.survey.object && entity.kind === "body";
      const crowded = (scale < 5 && entities.length > FEW_LABELS) ||
        (entities.length > MAX_LABELS && entity.kind !== "player");
      const small = crowded && shape.size * scale < 60;
      if (i >= marked && (minor || small || !this.#view.matches(entity))) continue;
      const text = labelOf(entity, this.#room);
      const { x, y: centre } = this.#camera.toScreen(entity.centreOf(shape));
      const half = Math.max(4, ((shape.bottom - shape.top) / 2) * scale);
      const above = centre - half - 7, below = centre + half + 16;
      const width = context.measureText(text).width;
      const y = (entity.kind === "trigger" ? [above, below] : [below, above]).find((line) =>
        taken.every((other) => Math.abs(other.y - line) >= 13 ||
          Math.abs(other.x - x) >= (other.width + width) / 2 + 4));
      if (y === undefined) continue;
      this.#setColour("ground", 0.7);
      context.fillRect(Math.round(x - width / 2 - 2), Math.round(y - 10), Math.ceil(width + 4), 13);
      this.#setColour(i < marked ? "text" : entity.style === "off" ? "muted" : entity.style);
      context.fillText(text, Math.round(x), Math.round(y));
      if (taken.push({ x, y, width }) === MAX_LABELS) return;
    }
  }
}

/**
 * @param {Entity} entity
 * @param {Room} room a player's view of it may lack the carrier
 */
function labelOf({ name, inside, survey: { mode, carrier = "" } }, room) {
  const ride =
    mode && room.entities.has(carrier) && `${RIDES[mode]} ${clip(carrier, LABEL_LENGTH)}`;
  return [clip(name, LABEL_LENGTH), ride, inside.size].filter(Boolean).join(" · ");
}

/**
 * @param {Footprint[]} shapes
 * @param {number} size
 */
function countLarger(shapes, size) {
  let count = 0;
  for (const shape of shapes) if (shape.size > size) count++;
  return count;
}
