// Test players: entities that this page spawns and steers. They are despawned when it disconnects.
import { Connection } from "../connection.js";
import { byId, clip, decimal, el, nameButton, show } from "../dom.js";
import { Walk } from "../room/walk.js";
import { TestPlayerButtons } from "./test_player_buttons.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @import { Camera } from "../map/camera.js"
 * @import { Cut } from "../map/cut.js"
 * @import { Entity, MapPosition } from "../room/entity.js"
 * @import { Session } from "../session.js"
 * @import { View } from "../view.js"
 */

/** The server uses this body for players in a world that has no `player` prefab. */
const DEFAULT_PLAYER = {
  tags: ["player"], shape: "capsule", radius: 0.4, height: 1.8,
  interactor: { area: { shape: "sphere", radius: 2 } },
};

const OWNER_EVENTS = ["despawned", "teleported", "attached", "detached"];

export class TestPlayers {
  buttons = new TestPlayerButtons((command) => this.#command({ ...command, entity: this.#active }));
  #prefabs = byId("prefabs", HTMLSelectElement);
  #elevationInput = byId("tester-height", HTMLInputElement);
  #obeys = byId("tester-obeys", HTMLInputElement);
  #names;
  /** @type {Map<string, Walk>} each one's latest walk */
  #walks = new Map();
  /** @type {Entity | undefined} the interactable whose prompt is on the button */
  #promptedFor;
  #active = "";
  /** The name of the interactor whose press has not been released yet. */
  #pressing = "";
  /** @type {Connection | undefined} */
  #owner;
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
    this.#names = session.room.testPlayers;
    this.view = view;
    this.camera = camera;
    this.cut = cut;
    this.callbacks = callbacks;
    view.addEventListener("select", () => this.#activate(view.selected));
    // Their own connection took the same way, and would take long to notice.
    session.addEventListener("deadlink", () => this.despawnAll());
    byId("add-tester", HTMLElement).onclick = () => this.add();
    byId("remove-tester", HTMLElement).onclick = () => {
      this.#command({ op: "despawn", entity: this.#active });
      byId("add-tester", HTMLElement).focus();
    };
    this.#elevationInput.onchange = () => {
      const elevation = this.#elevationInput.valueAsNumber;
      if (Number.isFinite(elevation))
        this.#walkOf(this.#active)?.add((last) => ({ ...last, elevation }));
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

  /** Whether the server judges their moves as a player's. */
  get obey() {
    return this.#obeys.checked;
  }

  despawnAll() {
    this.#owner?.close();
  }

  /** Spawns are serialized, so that each one sees the name that the previous one took. */
  add() {
    this.#adding = this.#adding.then(() => this.#spawn());
  }

  /**
   * Begins a drag. The caller adds goals to the walk, and clears its `isHeld` at the end.
   * @param {string} name
   */
  grab(name) {
    this.#activate(name);
    this.#walks.get(name)?.stop();
    const walk = this.#walkOf(name);
    if (walk) walk.isHeld = true;
    return walk;
  }

  /**
   * @param {string} name
   * @param {MapPosition} place
   */
  teleport(name, place) {
    this.#walks.get(name)?.stop();
    const pos = this.room.axes.toWorld(place);
    this.#command({ op: "teleport", entity: name, pos }, this.#owner);
  }

  /**
   * @param {number} right metres
   * @param {number} down
   * @param {boolean} isRepeat of a key that is held, which must not run ahead of a slow player
   */
  step(right, down, isRepeat) {
    const walk = this.#walkOf(this.#active);
    if (isRepeat && walk?.isBehind) return;
    walk?.add((last) => ({ ...last, x: last.x + right, y: last.y + down }));
  }

  /** The walks that have not ended. */
  get walks() {
    return [...this.#walks.values()].filter((walk) => !walk.isOver);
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
    const { entities } = this.room, player = live ? entities.get(this.#active) : undefined;
    byId("tester", HTMLElement).hidden = !live || !this.#active;
    this.buttons.update(player, entities.get(this.view.selected));
    if (!live || !this.#active) return;
    show(byId("tester-name", HTMLElement), nameButton(this.#active));
    if (player && document.activeElement !== this.#elevationInput)
      this.#elevationInput.value = decimal(player.elevation);
    byId("press", HTMLElement).hidden = Boolean(player) && !this.room.interactorOf(this.#active);
    this.#showPrompt();
  }

  /** A reload or a `configure` may change a prompt, so it is read again whenever its entity is. */
  async #showPrompt() {
    const name = [...(this.room.interactorOf(this.#active)?.focused ?? [])].at(-1);
    const target = name ? this.room.entities.get(name) : undefined;
    if (target && target === this.#promptedFor) return;
    this.#promptedFor = target;
    const answer = target && await this.session.call({ op: "query", entity: name });
    if (target !== this.#promptedFor) return;
    show(byId("prompt", HTMLElement),
      clip(answer?.interactable?.prompt ?? "", 100) || (name ? `Use ${name}` : "Interact"));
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
      const hello = { room: this.session.roomName, events: OWNER_EVENTS, snapshot: false };
      const owner = (this.#owner = new Connection(hello, (event) => {
        if (event.ev === "welcome") resolve(owner);
        else this.#handleEvent(event);
      }, (why) => {
        for (const name of this.#names) this.#forget(name);
        this.#pressing = "";
        if (why) this.callbacks.refused(why);
        resolve(owner);
      }));
    });
  }

  /** @param {RoomEvent} event */
  #handleEvent(event) {
    const { ev, entity, ref } = event;
    if (ev === "despawned") {
      this.#forget(entity);
    } else if (ev === "error" && !ref) {
      for (const walk of this.walks) walk.stop(event.message);
    } else if (OWNER_EVENTS.includes(ev) && this.has(entity)) {
      this.#walks.get(entity)?.stop(whyItStopped(event));
      this.room.stale.add(entity);
    }
  }

  /** @param {string} name */
  #forget(name) {
    this.#walks.get(name)?.stop();
    this.#walks.delete(name);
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
    }, owner);
    if (!spawned) return void this.#names.delete(name);
    // After one such move, the room judges its sight, its triggers and its speed as a player's.
    owner.send({ op: "move", entity: name, yaw: start.yaw ?? 0, as_player: true });
    await this.#command({ op: "survey", entities: [name] });
    this.#activate(name);
    this.callbacks.added(name);
  }

  /** @param {string} name */
  #activate(name) {
    if (this.has(name)) this.#active = name;
  }

  /**
   * The player's walk, which is a new one if the last has ended.
   * @param {string} name
   */
  #walkOf(name) {
    if (!this.has(name) || !this.#owner) return undefined;
    if (this.#walks.get(name)?.isOver ?? true) {
      this.callbacks.refused("");
      this.#walks.set(name, new Walk(this.#owner, this.room, name,
        { obeys: () => this.obey, interrupted: (why) => this.#interrupted(why) }));
    }
    return this.#walks.get(name);
  }

  /** @param {string} why */
  #interrupted(why) {
    this.callbacks.refused(why);
    // The field must show the real height again, and not one beyond a ceiling.
    if (document.activeElement === this.#elevationInput) byId("map", HTMLElement).focus();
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

/** @param {RoomEvent} event one that gives the player a new epoch */
function whyItStopped({ ev, entity, reason, by, carrier }) {
  if (ev !== "teleported")
    return `${entity} stopped, because it got ${ev === "attached" ? "on" : "off"} ${carrier}.`;
  if (reason === "too_fast") return `${entity} moved too fast, and was put back.`;
  if (reason !== "blocked") return `${entity} stopped, because it was teleported.`;
  return `${entity} is blocked by ${by === "$bounds" ? "the room's bounds" : by}.`;
}
