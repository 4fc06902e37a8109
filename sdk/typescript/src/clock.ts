// Estimates the tick that the game should draw, from the `tick` of events.
import { TriplineError } from "./error.js";

const PERIOD_SECONDS = 1, MAX_PERIOD_AGE_SECONDS = 3, MAX_DELAY_SECONDS = 10;
// An error up to this is corrected by running a little faster or slower.
const MAX_SLEWED_SECONDS = 0.25, SLEW_RATE = 0.1;

const secondsNow = (): number => performance.now() / 1000;

/** An offset is the server's time less ours, in seconds. */
export class DrawClock {
  tickRate = 0;
  #delay = 0;
  #tick = 0;
  #offset = 0;
  #advancedAt = 0;
  #isCurrent = false;
  // Delays only ever lower an offset, so the highest recent one is the best. Older ones must be
  // forgotten, because a late server does not make up lost ticks.
  #bestOffset = 0;
  #previousBestOffset = 0;
  #periodBeganAt = 0;
  #sampledTick = 0;

  get delay(): number { return this.#delay; }
  set delay(seconds: number) {
    if (!(seconds >= 0 && seconds <= MAX_DELAY_SECONDS))
      throw new TriplineError(
        "bad_value", `the delay is ${seconds}, must be 0 to ${MAX_DELAY_SECONDS} seconds`);
    this.#delay = seconds;
  }

  /** It stands still until the running code returns, so that a frame shows one moment. */
  get tick(): number {
    if (!this.#isCurrent) {
      this.#advance(secondsNow());
      this.#isCurrent = true;
      queueMicrotask(() => (this.#isCurrent = false));
    }
    return Math.max(0, this.#tick - this.#delay * this.tickRate);
  }

  start(tickRate: number, tick: number): void {
    const now = secondsNow();
    this.tickRate = tickRate > 0 ? tickRate : 0;
    this.#tick = this.#sampledTick = tickRate > 0 ? tick : 0;
    this.#offset = this.#bestOffset = this.#previousBestOffset =
      tickRate > 0 ? tick / tickRate - now : 0;
    this.#advancedAt = this.#periodBeganAt = now;
  }

  /** After a reload has changed the rate, only the motions tell of it. */
  adoptRate(tickRate: number): void {
    if (tickRate !== this.tickRate) this.start(tickRate, Math.max(this.#tick, this.#sampledTick));
  }

  /** Notes that an event of this tick has just arrived. */
  sample(tick: number): void {
    if (this.tickRate === 0 || !(tick > this.#sampledTick)) return;
    const now = secondsNow(), offset = tick / this.tickRate - now, age = now - this.#periodBeganAt;
    if (age >= PERIOD_SECONDS) {
      this.#previousBestOffset = age < MAX_PERIOD_AGE_SECONDS ? this.#bestOffset : offset;
      this.#bestOffset = offset;
      this.#periodBeganAt = now;
    }
    this.#bestOffset = Math.max(this.#bestOffset, offset);
    this.#sampledTick = tick;
  }

  #advance(now: number): void {
    const elapsed = now - this.#advancedAt;
    const behind = Math.max(this.#bestOffset, this.#previousBestOffset) - this.#offset;
    // Far ahead, the clock stands still.
    const limit = behind < -MAX_SLEWED_SECONDS ? elapsed : elapsed * SLEW_RATE;
    this.#offset +=
      behind > MAX_SLEWED_SECONDS ? behind : Math.max(-limit, Math.min(behind, limit));
    this.#advancedAt = now;
    this.#tick = Math.max(this.#tick, (this.#offset + now) * this.tickRate);
  }
}
