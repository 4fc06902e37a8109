// The map view. It handles the controls and the pointer, and redraws when something has changed.
import { byId, count, decimal } from "../dom.js";
import { Renderer } from "./renderer.js";

/**
 * @import { TestPlayers } from "../panels/test_players.js"
 * @import { Room } from "../room/room.js"
 * @import { Walk } from "../room/walk.js"
 * @import { View } from "../view.js"
 * @import { Camera } from "./camera.js"
 * @import { Cut } from "./cut.js"
 * @import { Point } from "./footprint.js"
 * @typedef {{walk: Walk, offset: Point}} Grab a test player, and its offset from the pointer
 * @typedef {{start: Point, last: Point, moved: boolean, name: string, grab?: Grab}} Drag
 */

const PICK_PIXELS = 5, PAN_PIXELS = 60, ZOOM = 1.4;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

export class MapView {
  #canvas = byId("map", HTMLCanvasElement);
  #cutInput = byId("cut", HTMLInputElement);
  #renderer;
  /** @type {Drag | undefined} */
  #drag;
  /** @type {Point | undefined} */
  #pointer;
  #renderedState = "";
  #hovered = "";

  /**
   * @param {Room} room
   * @param {View} view
   * @param {Camera} camera
   * @param {Cut} cut
   * @param {TestPlayers} testPlayers
   */
  constructor(room, view, camera, cut, testPlayers) {
    this.room = room;
    this.view = view;
    this.camera = camera;
    this.cut = cut;
    this.testPlayers = testPlayers;
    this.#renderer = new Renderer(this.#canvas, camera, room, view, cut);
    this.#listenToCanvas();
    this.#listenToControls();
    view.addEventListener("reveal", () => {
      const entity = room.entities.get(view.selected);
      if (entity?.placed) camera.reveal(entity);
    });
    const frame = () => {
      requestAnimationFrame(frame);
      this.#renderIfChanged();
    };
    frame();
  }

  /**
   * Fits the camera to the entities that pass the search and the height filter. Floors and skies
   * can be far larger than the level, so they count only if nothing else does.
   */
  fit() {
    const { room, view, cut } = this;
    cut.update();
    const all = [...room.entities.values()].filter((e) => view.isOnMap(e) && view.matches(e));
    const drawn = all.filter((e) => e.kind !== "solid" || cut.sectionOf(e).length > 0);
    this.camera.fit(drawn.length > 0 ? drawn : all);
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
    const cut = this.#cutInput;
    cut.oninput = () => this.view.set({ cut: cut.value ? cut.valueAsNumber : undefined });
    // An empty field would step from 0, and not from the height that it shows.
    cut.onkeydown = ({ key }) => {
      if (key === "ArrowUp" || key === "ArrowDown") cut.value ||= cut.placeholder;
    };
  }

  #listenToCanvas() {
    const canvas = this.#canvas, camera = this.camera;
    const measure = () => {
      camera.width = Math.max(1, canvas.clientWidth);
      camera.height = Math.max(1, canvas.clientHeight);
    };
    measure();
    new ResizeObserver(measure).observe(canvas);
    canvas.onpointerdown = (event) => this.#onPointerDown(event);
    canvas.onpointermove = (event) => this.#onPointerMove(event);
    canvas.onpointerup = (event) => this.#onPointerUp(event);
    canvas.onpointercancel = () => this.#endDrag();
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
      const direction = ARROWS[event.key];
      if (!direction || event.altKey || event.metaKey) return;
      event.preventDefault();
      camera.pan(direction[0] * PAN_PIXELS, direction[1] * PAN_PIXELS);
    };
  }

  /**
   * The name of the smallest entity at that pixel. Test players win, so that they can be dragged.
   * @param {Point} pixel
   */
  #pick(pixel) {
    const point = this.camera.toMap(pixel), tolerance = PICK_PIXELS / this.camera.scale;
    let best = "", bestRank = Infinity;
    for (const entity of this.room.entities.values()) {
      const reach = entity.radius + tolerance;
      if (Math.abs(entity.x - point.x) > reach || Math.abs(entity.y - point.y) > reach) continue;
      if (!this.view.isOnMap(entity)) continue;
      const object = entity.survey.object ?? entity.name;
      const isTestPlayer = this.testPlayers.has(object);
      const section = entity.kind === "solid" ? this.cut.sectionOf(entity) : undefined;
      for (const shape of [entity.body, entity.triggerArea]) {
        if (!shape?.covers(entity.toLocal(point), tolerance, section)) continue;
        const area = (shape.right - shape.left) * (shape.bottom - shape.top);
        const rank = isTestPlayer && shape === entity.body ? -1 : area;
        if (rank < bestRank) [best, bestRank] = [rank < 0 ? object : entity.name, rank];
      }
    }
    return best;
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    if (!event.isPrimary || event.button === 2) return;
    const pixel = pixelOf(event), name = this.#pick(pixel), point = this.camera.toMap(pixel);
    const dragged =
      this.testPlayers.has(name) && event.button === 0 && this.room.entities.get(name);
    this.#endDrag();
    this.#drag = { start: pixel, last: pixel, moved: false, name };
    const walk = dragged && this.testPlayers.grab(name);
    if (dragged && walk)
      this.#drag.grab = { walk, offset: { x: dragged.x - point.x, y: dragged.y - point.y } };
    this.#canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #onPointerMove(event) {
    if (!event.isPrimary) return;
    const pixel = (this.#pointer = pixelOf(event)), drag = this.#drag;
    if (!drag) {
      this.#hovered = this.#pick(pixel);
      const over = this.testPlayers.has(this.#hovered) ? "move" : "pointer";
      this.#canvas.style.cursor = this.#hovered ? over : "";
      return;
    }
    drag.moved ||= Math.hypot(pixel.x - drag.start.x, pixel.y - drag.start.y) > 3;
    if (!drag.moved) return;
    if (!drag.grab) {
      this.camera.pan(drag.last.x - pixel.x, drag.last.y - pixel.y);
    } else if (!event.shiftKey) {
      const point = this.#pointOf(drag.grab, pixel);
      drag.grab.walk.add(({ elevation }) => ({ ...point, elevation }));
    }
    drag.last = pixel;
  }

  /** @param {PointerEvent} event */
  #onPointerUp(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    this.#endDrag();
    const { moved, name, grab } = drag, elevation = this.room.entities.get(name)?.elevation;
    if (!moved) this.view.set({ selected: name });
    else if (event.shiftKey && grab && !grab.walk.isOver && elevation !== undefined)
      this.testPlayers.teleport(name, { ...this.#pointOf(grab, pixelOf(event)), elevation });
  }

  #endDrag() {
    if (this.#drag?.grab) this.#drag.grab.walk.isHeld = false;
    this.#drag = undefined;
  }

  /**
   * @param {Grab} grab
   * @param {Point} pixel
   */
  #pointOf({ offset }, pixel) {
    const { x, y } = this.camera.toMap(pixel);
    return { x: x + offset.x, y: y + offset.y };
  }

  #renderIfChanged() {
    const canvas = this.#canvas, { x, y, scale, width, height } = this.camera;
    const { floorPlan } = this.#renderer;
    this.cut.update();
    floorPlan.update();
    const state = [this.room.mapVersion, this.room.entitiesVersion, this.view.version,
      floorPlan.version, x, y, scale, width, height, devicePixelRatio, this.#hovered].join();
    if (state !== this.#renderedState) {
      this.#renderedState = state;
      const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
      if (canvas.width !== across) canvas.width = across;
      if (canvas.height !== down) canvas.height = down;
      this.#renderer.render(this.#hovered, this.testPlayers.walks);
      this.#showCut();
    }
    this.#showCoordinates();
  }

  #showCut() {
    document.body.classList.toggle("has-solids", this.room.solids.size > 0);
    document.body.classList.toggle("has-bounds", Boolean(this.room.bounds));
    const height = decimal(this.cut.height, 1);
    if (this.#cutInput.placeholder !== height) this.#cutInput.placeholder = height;
  }

  #showCoordinates() {
    const { axes } = this.room, step = this.#renderer.gridStep;
    const { x, y } = this.#pointer ? this.camera.toMap(this.#pointer) : this.camera;
    const text = `x ${decimal(x)}, ${axes.yUp ? "z" : "y"} ${decimal(y * axes.down)} · ` +
      `grid ${count(step)} m`;
    const place = byId("place", HTMLElement);
    if (place.textContent !== text) place.textContent = text;
  }
}
