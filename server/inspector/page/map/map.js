// The map: its controls, the pointer, and when to draw.
import { byId, count, decimal } from "../dom.js";
import { Painter } from "./painter.js";

/**
 * @import { Testers } from "../panels/testers.js"
 * @import { Room } from "../room/room.js"
 * @import { View } from "../view.js"
 * @import { Camera } from "./camera.js"
 * @import { Point } from "./figure.js"
 * @typedef {{start: Point, last: Point, moved: boolean, name: string, grip?: Point}} Drag
 */

const SLACK_PIXELS = 5, PAN_PIXELS = 60, ZOOM = 1.4;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

export class MapView {
  #canvas = byId("map", HTMLCanvasElement);
  #painter;
  /** @type {Drag | undefined} */
  #drag;
  /** @type {Point | undefined} */
  #pointer;
  #painted = "";
  #hovered = "";

  /**
   * @param {Room} room
   * @param {View} view
   * @param {Camera} camera
   * @param {Testers} testers
   */
  constructor(room, view, camera, testers) {
    this.room = room;
    this.view = view;
    this.camera = camera;
    this.testers = testers;
    this.#painter = new Painter(this.#canvas, camera, room, view);
    this.#listenToCanvas();
    this.#listenToControls();
    view.addEventListener("reveal", () => {
      const entity = room.entities.get(view.selected);
      if (entity?.placed) camera.reveal(entity);
    });
    const frame = () => {
      requestAnimationFrame(frame);
      this.#paintIfChanged();
    };
    frame();
  }

  /** Shows all that the search and the height filter let through. */
  fit() {
    const { room, view } = this;
    this.camera.fit([...room.entities.values()].filter((e) => view.isOnMap(e) && view.matches(e)));
  }

  /** @param {number} steps */
  zoom(steps) {
    this.camera.zoom(ZOOM ** steps);
  }

  #listenToControls() {
    byId("fit", HTMLElement).onclick = () => this.fit();
    byId("zoom-in", HTMLElement).onclick = () => this.zoom(1);
    byId("zoom-out", HTMLElement).onclick = () => this.zoom(-1);
    const lowest = byId("lowest", HTMLInputElement), highest = byId("highest", HTMLInputElement);
    lowest.oninput = highest.oninput = () => this.view.set({
      lowest: lowest.value ? lowest.valueAsNumber : -Infinity,
      highest: highest.value ? highest.valueAsNumber : Infinity,
    });
  }

  #listenToCanvas() {
    const canvas = this.#canvas, camera = this.camera;
    const measure = () => {
      camera.width = Math.max(1, canvas.clientWidth);
      camera.height = Math.max(1, canvas.clientHeight);
    };
    measure();
    new ResizeObserver(measure).observe(canvas);
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#point(event);
    canvas.onpointerup = (event) => this.#release(event);
    canvas.onpointercancel = () => (this.#drag = undefined);
    canvas.onpointerleave = () => {
      this.#pointer = undefined;
      this.#hovered = "";
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 30);
      camera.zoom(ZOOM ** (-pixels / (event.ctrlKey ? 30 : 150)), pixelOf(event));
    }, { passive: false });
    canvas.onkeydown = (event) => {
      const way = ARROWS[event.key];
      if (!way || event.altKey || event.metaKey) return;
      event.preventDefault();
      camera.pan(way[0] * PAN_PIXELS, way[1] * PAN_PIXELS);
    };
  }

  /**
   * The name of the smallest thing there. Test players come first, so that they can be dragged.
   * @param {Point} pixel
   */
  #pick(pixel) {
    const point = this.camera.toMap(pixel), slack = SLACK_PIXELS / this.camera.scale;
    let best = "", least = Infinity;
    for (const entity of this.room.entities.values()) {
      const reach = entity.radius + slack;
      if (Math.abs(entity.x - point.x) > reach || Math.abs(entity.y - point.y) > reach) continue;
      if (!this.view.isOnMap(entity)) continue;
      const object = entity.row.object ?? entity.name, ours = this.testers.has(object);
      for (const figure of [entity.body, entity.zone]) {
        if (!figure?.covers(entity.toOwn(point), slack)) continue;
        const area = (figure.right - figure.left) * (figure.bottom - figure.top);
        const rank = ours && figure === entity.body ? -1 : area;
        if (rank < least) [best, least] = [rank < 0 ? object : entity.name, rank];
      }
    }
    return best;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (!event.isPrimary || event.button === 2) return;
    const pixel = pixelOf(event), name = this.#pick(pixel), point = this.camera.toMap(pixel);
    const tester = this.testers.has(name) && event.button === 0 && this.room.entities.get(name);
    const grip = tester ? { x: tester.x - point.x, y: tester.y - point.y } : undefined;
    this.#drag = { start: pixel, last: pixel, moved: false, name, grip };
    this.#canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #point(event) {
    if (!event.isPrimary) return;
    const pixel = (this.#pointer = pixelOf(event)), drag = this.#drag;
    if (!drag) {
      this.#hovered = this.#pick(pixel);
      const over = this.testers.has(this.#hovered) ? "move" : "pointer";
      this.#canvas.style.cursor = this.#hovered ? over : "";
      return;
    }
    drag.moved ||= Math.hypot(pixel.x - drag.start.x, pixel.y - drag.start.y) > 3;
    if (!drag.moved) return;
    if (!drag.grip) this.camera.pan(drag.last.x - pixel.x, drag.last.y - pixel.y);
    else if (!event.shiftKey) this.#carry(drag.name, drag.grip, pixel, "move");
    drag.last = pixel;
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    this.#drag = undefined;
    if (!drag.moved) this.view.set({ selected: drag.name });
    else if (drag.grip && event.shiftKey)
      this.#carry(drag.name, drag.grip, pixelOf(event), "teleport");
  }

  /**
   * @param {string} name
   * @param {Point} grip
   * @param {Point} pixel
   * @param {"move" | "teleport"} op
   */
  #carry(name, grip, pixel, op) {
    const { x, y } = this.camera.toMap(pixel);
    this.testers.send(name, { x: x + grip.x, y: y + grip.y }, op);
  }

  #paintIfChanged() {
    const canvas = this.#canvas, { x, y, scale, width, height } = this.camera;
    const state = [this.room.version, this.view.version, x, y, scale, width, height,
      devicePixelRatio, this.#hovered].join();
    if (state !== this.#painted) {
      this.#painted = state;
      const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
      if (canvas.width !== across) canvas.width = across;
      if (canvas.height !== down) canvas.height = down;
      this.#painter.paint(this.#hovered);
    }
    this.#showPlace();
  }

  #showPlace() {
    const { axes } = this.room, step = this.#painter.gridStep;
    const { x, y } = this.#pointer ? this.camera.toMap(this.#pointer) : this.camera;
    const text = `x ${decimal(x)}, ${axes.yUp ? "z" : "y"} ${decimal(y * axes.down)} · ` +
      `grid ${count(step)} m`;
    const place = byId("place", HTMLElement);
    if (place.textContent !== text) place.textContent = text;
  }
}
