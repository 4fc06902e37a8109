// Draws the paths of motions, in pixels and in the context's colour.
import { clip } from "../dom.js";

/**
 * @import { Entity } from "../room/entity.js"
 * @import { Point } from "./footprint.js"
 * @typedef {(point: number[]) => Point} ToScreen
 */

const MAX_LABELS = 80, LABEL_LENGTH = 28, LABEL_CELL_PIXELS = 8;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Entity[]} entities
 * @param {ToScreen} toScreen
 */
export function drawPaths(context, entities, toScreen, width = 1) {
  context.lineWidth = width;
  context.beginPath();
  for (const { survey: { path = [], loops } } of entities) {
    path.map(toScreen).forEach(({ x, y }, i) => context[i === 0 ? "moveTo" : "lineTo"](x, y));
    if (loops) context.closePath();
  }
  context.stroke();
}

/**
 * Also numbers the points, as `arrived` does.
 * @param {CanvasRenderingContext2D} context
 * @param {Entity} entity
 * @param {ToScreen} toScreen
 */
export function drawSelectedPath(context, entity, toScreen) {
  drawPaths(context, [entity], toScreen, 2);
  // The points of a lift are above one another, and share a label.
  /** @type {Map<string, Point & {numbers: number[]}>} */
  const labels = new Map();
  entity.survey.path?.map(toScreen).forEach(({ x, y }, i) => {
    const cell = [x, y].map((at) => Math.floor(at / LABEL_CELL_PIXELS)).join();
    const label = labels.get(cell) ?? { x, y, numbers: [] };
    label.numbers.push(i + 1);
    labels.set(cell, label);
  });
  context.textAlign = "left";
  for (const { x, y, numbers } of labels.values()) {
    context.fillRect(x - 3, y - 3, 6, 6);
    if (labels.size <= MAX_LABELS)
      context.fillText(clip(numbers.join(", "), LABEL_LENGTH), x + 6, y - 6);
  }
}
