// Test players: entities that this page spawns and steers. They are despawned when it disconnects.
import { Connection } from "../connection.js";
import { byId, clip, decimal, el, nameButton, show } from "../dom.js";
import { moveCommand } from "../room/move_command.js";
import { TestPlayerButtons } from "./test_player_buttons.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { Camera } from "../map/camera.js"
 * @import { Cut } from "../map/cut.js"
 * @import { Point } from "../map/footprint.js"
 * @import { MapPosition } from "../room/entity.js"
 * @import { Session } from "../session.js"
 * @import { View } from "../view.js"
 */

/** The server uses this body for players in a world that has no `player` prefab. */
const DEFAULT_PLAYER = {
  tags: ["player"], shape: "capsule", radius: 0.4, height: 1.8,
  interactor: { area: { shape: "sphere", radius: 2 } },
};

export class TestPlayers {
  buttons = new TestPlayerButtons((command) => this.#command({ ...command, entity: this.#active }));
  #prefabs = byId("prefabs", HTMLSelectElement);
  #elevationInput = byId("tester-height", HTMLInputElement);
  /** @type {Set<string>} */
  #names = new Set();
  /** @type {Map<string, string>} the prompt of each focused interactable */
  #prompts = new Map();
  #active = "";
  /** The name of the interactor whose press has not been released yet. */
  #pressing = "";
  /** @type {MapPosition | undefined} the active player's target, until the move is confirmed */
  #goal;
  /** @type {MapPosition | undefined} its last known place, for steering it while out of view */
  #lastSeen;
  /** @type {Connection | undefined} */
  #owner;
  #moveCount = 0;
  #adding = Promise.resolve();

  /**
   * @param {Session} session
   * @param {View} view
   * @param {Camera} camera
   * @param {Cut} cut
   * @param {{added: (name: string) => void, refused: (why: string) => void}} callbacks
   */
  constructor(session, view, camera, cut, callbacks) {
    this.session = session;
    this.room = session.room;
    this.view = view;
    this.camera = camera;
    this.cut = cut;
    this.callbacks = callbacks;
    view.addEventListener("select", () => this.#activate(view.selected));
    byId("add-tester", HTMLElement).onclick = () => this.add();
    byId("remove-tester", HTMLElement).onclick = () => {
      this.#command({ op: "despawn", entity: this.#active });
      byId("add-tester", HTMLElement).focus();
    };
    this.#elevationInput.onchange = () => {
      const from = this.#position(), elevation = this.#elevationInput.valueAsNumber;
      if (from && Number.isFinite(elevation)) this.#moveTo("move", { ...from, elevation });
    };
    const button = byId("press", HTMLElement);
    button.onpointerdown = (event) => event.button === 0 && this.press();
    button.onkeydown = ({ key }) => void ((key === " " || key === "Enter") && this.press());
    button.onpointerup = button.onpointerleave = button.onkeyup = () => this.release();
    addEventListener("blur", () => this.release());
  }

  /** @param {string} name */
  has(name) {
    return this.#names.has(name);
  }

  despawnAll() {
    this.#owner?.close();
  }

  /** @param {RoomEvent} event */
  handleEvent(event) {
    if (event.ev === "teleported" && this.has(event.entity)) {
      const survey = this.room.entities.get(event.entity)?.survey;
      if (survey && !survey.mode) survey.epoch = event.epoch;
      if (event.entity === this.#active) this.#goal = this.room.axes.toMap(event.pos);
    } else if (event.ev === "focus" && this.has(event.object)) {
      this.#prompts.set(event.target, clip(event.prompt ?? "", 100));
    }
  }

  /** Spawns are serialized, so that each one sees the name that the previous one took. */
  add() {
    this.#adding = this.#adding.then(() => this.#spawn());
  }

  /**
   * @param {string} name
   * @param {Point} point
   * @param {"move" | "teleport"} op
   */
  steer(name, point, op) {
    this.#activate(name);
    const from = this.#position();
    if (!from) return;
    const dx = point.x - from.x, dy = point.y - from.y;
    const yaw = dx || dy ? this.room.axes.yaw(Math.atan2(dy, dx)) : undefined;
    // A lift may have risen since the last step, and the step must not undo that.
    const { mode, pos } = this.room.entities.get(name)?.survey ?? {};
    const { elevation } = mode && pos ? this.room.axes.toMap(pos) : from;
    this.#moveTo(op, { ...point, elevation }, yaw);
  }

  /**
   * @param {number} right metres
   * @param {number} down
   */
  walk(right, down) {
    const from = this.#position();
    if (from) this.steer(this.#active, { x: from.x + right, y: from.y + down }, "move");
  }

  press() {
    if (!this.#active || this.#pressing) return;
    this.#pressing = this.room.interactorOf(this.#active)?.name ?? this.#active;
    this.#command({ op: "interact", entity: this.#pressing });
  }

  release() {
    if (this.#pressing) this.session.call({ op: "release", entity: this.#pressing });
    this.#pressing = "";
  }

  update() {
    const { live } = this.session, prefabs = [...new Set(["player", ...this.room.joinable])];
    show(this.#prefabs, ...prefabs.map((name) => el("option", { value: name }, name)));
    this.#prefabs.hidden = prefabs.length < 2;
    byId("add-tester", HTMLButtonElement).disabled = !live;
    const position = live ? this.#position() : undefined;
    byId("tester", HTMLElement).hidden = !position;
    const { entities } = this.room;
    this.buttons.update(position && entities.get(this.#active), entities.get(this.view.selected));
    if (!position) return;
    show(byId("tester-name", HTMLElement), nameButton(this.#active));
    if (document.activeElement !== this.#elevationInput)
      this.#elevationInput.value = decimal(position.elevation);
    const target = [...(this.room.interactorOf(this.#active)?.focused ?? [])].at(-1);
    show(byId("prompt", HTMLElement),
      target ? this.#prompts.get(target) || `Use ${target}` : "Interact");
  }

  /** Where a new test player starts: at a spawn point in view, or else in the middle of the map. */
  #start() {
    const { room, view, camera, cut } = this;
    const inView = room.spawnPoints().filter((e) => view.isOnMap(e) && camera.isVisible(e, 0));
    const spawnPoint = inView.find(({ name }) => name === view.selected) ??
      inView.find((entity) => cut.isNear(entity));
    if (spawnPoint)
      return { pos: room.axes.toWorld(spawnPoint), yaw: room.axes.yaw(spawnPoint.heading) };

    const usual = room.solids.size > 0 ? cut.anchor?.elevation ?? 0 : 0;
    const height = cut.isNear({ elevation: usual, low: 0, high: 0 }) ? usual : cut.height;
    const elevation = Math.max(view.lowest, Math.min(view.highest, height));
    return { pos: room.axes.toWorld({ x: camera.x, y: camera.y, elevation }) };
  }

  /**
   * Test players last as long as the connection that spawned them. So they have their own, because
   * the session's is replaced when the user views the room as a player.
   * @returns {Promise<Connection>}
   */
  async #connect() {
    if (this.#owner?.live) return this.#owner;
    return new Promise((resolve) => {
      const hello = { room: this.session.roomName, events: ["despawned"], snapshot: false };
      const owner = (this.#owner = new Connection(hello, (event) => {
        if (event.ev === "welcome") resolve(owner);
        else if (event.ev === "despawned") this.#forget(event.entity);
      }, (why) => {
        for (const name of this.#names) this.#forget(name);
        this.#prompts.clear();
        this.#pressing = "";
        if (why) this.callbacks.refused(why);
        resolve(owner);
      }));
    });
  }

  /** @param {string} name */
  #forget(name) {
    if (!this.#names.delete(name) || name !== this.#active) return;
    this.#active = "";
    this.#activate([...this.#names].at(-1) ?? "");
  }

  async #spawn() {
    if (!this.session.live) return;
    const owner = await this.#connect();
    if (!owner.live) return;
    let number = 1;
    const taken = (/** @type {string} */ name) => this.has(name) || this.room.entities.has(name);
    while (taken(`tester-${number}`)) number++;
    const name = `tester-${number}`, prefab = this.#prefabs.value, start = this.#start();
    // Record the name first, because the entity's first events arrive before the reply.
    this.#names.add(name);
    const spawned = await this.#command({
      op: "spawn", name, ...start, transient: true,
      ...(this.room.joinable.includes(prefab) ? { prefab } : DEFAULT_PLAYER),
    }, owner) && await this.#command({ op: "survey", entities: [name] });
    if (!spawned) return void this.#names.delete(name);
    this.#activate(name);
    this.#lastSeen = this.room.axes.toMap(start.pos);
    this.callbacks.added(name);
  }

  /** @param {string} name */
  #activate(name) {
    if (!this.has(name) || name === this.#active) return;
    this.#active = name;
    this.#goal = this.#lastSeen = undefined;
  }

  /** @returns {MapPosition | undefined} */
  #position() {
    const entity = this.room.entities.get(this.#active);
    if (entity) this.#lastSeen = { x: entity.x, y: entity.y, elevation: entity.elevation };
    return this.#active ? this.#goal ?? this.#lastSeen : undefined;
  }

  /**
   * @param {"move" | "teleport"} op
   * @param {MapPosition} position
   * @param {number} [yaw]
   */
  async #moveTo(op, position, yaw) {
    const entity = this.#active;
    const pose = { pos: this.room.axes.toWorld(position), yaw };
    this.#goal = position;
    this.#command(op === "move" ? moveCommand(this.room, entity, pose) : { op, entity, ...pose });
    // In a crowded room positions arrive rarely, so fetch this one to keep up with the pointer.
    const moveNumber = ++this.#moveCount;
    await this.session.call({ op: "survey", entities: [entity] });
    if (moveNumber !== this.#moveCount || entity !== this.#active) return;
    this.#lastSeen = this.#goal;
    this.#goal = undefined;
  }

  /**
   * @param {object} command
   * @param {Session | Connection} sender
   */
  async #command(command, sender = this.session) {
    const reply = await sender.call(command);
    if (reply?.ev === "error" && reply.code !== "stale_epoch")
      this.callbacks.refused(reply.message);
    return reply !== undefined && reply.ev !== "error";
  }
}
