// Walks a test player along the path of one drag, or of some key presses.
//
// Each round surveys the player, and sends the moves for the ticks that have passed. They all carry
// the walk's first `epoch`, and say where they start. So once anything else has moved or attached
// the player, the server drops the moves that are in flight, and the next survey ends the walk.
import { between, metresBetween, moveTo, startOf } from "./move_frame.js";

/**
 * @import { Connection } from "../connection.js"
 * @import { EntitySurvey, MapPosition } from "./entity.js"
 * @import { Pose } from "./move_frame.js"
 * @import { Room } from "./room.js"
 * @typedef {(previous: MapPosition) => MapPosition} Goal
 */

const SAME_PLACE_METRES = 0.001;
/** A blocked move is undone whole, so short steps let the player get close to the wall. */
const STEP_METRES = 0.1, MAX_STEPS = 50;
/** After a delay, the server lets a player catch up on no more than 1.5 s. */
const MAX_CATCH_UP_SECONDS = 1;

export class Walk {
  /** @type {(Pose & {place: MapPosition})[]} the corners of the path that lie ahead */
  ahead = [];
  isOver = false;
  /** While this is set, the walk waits for more goals. */
  isHeld = false;
  /** @type {Goal[]} */
  #goals = [];
  /** @type {number | undefined} */
  #epoch;
  /** @type {number[] | undefined} where the moves so far end, as `startOf` would give it */
  #end;

  /**
   * @param {Connection} connection
   * @param {Room} room
   * @param {string} name
   * @param {{obeys: () => boolean, interrupted: (why: string) => void}} callbacks
   */
  constructor(connection, room, name, callbacks) {
    this.connection = connection;
    this.room = room;
    this.name = name;
    this.callbacks = callbacks;
    this.#run();
  }

  get isBehind() {
    return this.#goals.length + this.ahead.length > 0;
  }

  /** @param {Goal} goal */
  add(goal) {
    if (!this.isOver) this.#goals.push(goal);
  }

  /** @param {string} [why] for the user, unless the user has stopped it */
  stop(why) {
    if (this.isOver) return;
    this.isOver = true;
    this.ahead = [];
    this.room.stale.add(this.name);
    if (why) this.callbacks.interrupted(why);
  }

  async #run() {
    for (let lastTick; !this.isOver;) {
      const { entities, tick } =
        await this.connection.call({ op: "survey", entities: [this.name] });
      this.#round(entities?.[0], (lastTick ? tick - lastTick : 1) / this.room.tickRate);
      lastTick = tick;
    }
  }

  /**
   * @param {EntitySurvey | undefined} survey
   * @param {number} seconds since the last round
   */
  #round(survey, seconds) {
    if (this.isOver || !survey?.pos) return this.stop();
    const start = startOf(survey), epoch = survey.epoch ?? 0;
    this.#epoch ??= epoch;
    if (epoch !== this.#epoch ||
      (start && this.#end && metresBetween(survey, start, this.#end) > SAME_PLACE_METRES))
      return this.stop(`${this.name} stopped, because something else has moved it.`);
    this.#end = start;

    this.#plan(survey, this.room.axes.toMap(survey.pos));
    if (this.ahead.length === 0) return this.isHeld ? undefined : this.stop();
    const obeys = this.callbacks.obeys(), speed = obeys ? survey.max_speed ?? Infinity : Infinity;
    this.#advance(survey, speed * Math.min(seconds, MAX_CATCH_UP_SECONDS), obeys);
    if (speed === 0) this.stop(`${this.name} can only turn, because the max_speed is 0.`);
    // In a crowded room positions arrive rarely, so the map fetches these to keep up.
    this.room.stale.add(this.name);
    if (survey.mode === "drive" && survey.carrier) this.room.stale.add(survey.carrier);
  }

  /**
   * Turns the new goals into corners, at each of which the player faces the way that it came.
   * @param {EntitySurvey} survey
   * @param {MapPosition} here
   */
  #plan(survey, here) {
    const { axes } = this.room;
    for (const goal of this.#goals.splice(0)) {
      const last = this.ahead.at(-1)?.place ?? here;
      // A lift may have risen since that corner was planned, and the next must not undo that.
      const previous = survey.mode ? { ...last, elevation: here.elevation } : last;
      const place = goal(previous), dx = place.x - previous.x, dy = place.y - previous.y;
      const yaw = dx || dy ? axes.yaw(Math.atan2(dy, dx)) : undefined;
      this.ahead.push({ place, ...moveTo(survey, axes, { pos: axes.toWorld(place), yaw }) });
    }
  }

  /**
   * @param {EntitySurvey} survey
   * @param {number} metres how far the player may go
   * @param {boolean} obeys
   */
  #advance(survey, metres, obeys) {
    while (this.ahead.length > 0) {
      const { pos, yaw } = this.ahead[0], from = this.#end;
      if (!pos || !from) {
        if (yaw !== undefined) this.#send({ pos: undefined, yaw }, obeys);
        this.ahead.shift();
        continue;
      }
      const length = metresBetween(survey, from, pos), walked = Math.min(length, metres);
      const steps = obeys ? Math.min(MAX_STEPS, Math.ceil(walked / STEP_METRES) || 1) : 1;
      const to = walked < length ? between(from, pos, walked / length) : pos;
      for (let step = 1; step <= steps; step++)
        this.#send({ pos: step < steps ? between(from, to, step / steps) : to, yaw }, obeys);
      if (walked < length) return;
      metres -= walked;
      this.ahead.shift();
    }
  }

  /**
   * @param {Pose} pose
   * @param {boolean} obeys
   */
  #send(pose, obeys) {
    this.connection.send({
      op: "move", entity: this.name, ...pose, from: this.#end, epoch: this.#epoch, as_player: obeys,
    });
    this.#end = pose.pos;
  }
}
