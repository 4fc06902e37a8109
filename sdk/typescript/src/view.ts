// The triggers that the player is inside, and what it focuses. The lists are replaced rather than
// modified, so the game may keep them.
import type { Attention, ServerEvent } from "./messages.js";

/** Everything that is needed to draw a "Press E" prompt. */
export interface Focused {
  readonly target: string;
  readonly interactor: string;
  readonly prompt?: string;
  /** Seconds for which the key must stay down. */
  readonly hold: number;
  readonly index: number;
}

export class View {
  inside: readonly string[] = [];
  focused: readonly Focused[] = [];

  clear(): void {
    this.inside = [];
    this.focused = [];
  }

  apply(event: ServerEvent, player: string | undefined): void {
    if (event.ev === "snapshot") {
      this.clear();
      this.inside = event.inside.filter((row) => row.object === player).map((row) => row.trigger);
      for (const row of event.focused) if (row.object === player) this.#focus(row);
    } else if (event.ev === "empty") { // `reset` and `once` release objects without an exit.
      this.#exit(event.trigger);
    } else if (event.ev === "disabled") {
      if (event.component === "trigger") this.#exit(event.entity);
    } else if ("object" in event && event.object === player) {
      if (event.ev === "enter" || event.ev === "exit") this.#exit(event.trigger);
      if (event.ev === "enter") this.inside = [...this.inside, event.trigger];
      if (event.ev === "focus" || event.ev === "unfocus") this.#unfocus(event);
      if (event.ev === "focus") this.#focus(event);
    }
  }

  #exit(trigger: string): void {
    if (this.inside.includes(trigger)) this.inside = this.inside.filter((name) => name !== trigger);
  }

  // A restarted interactor announces a focus with no target.
  #focus({ target, interactor, prompt, hold = 0, index }: Attention): void {
    if (target) this.focused = [{ target, interactor, prompt, hold, index }, ...this.focused];
  }

  #unfocus({ target, interactor }: Attention): void {
    this.focused = this.focused.filter(
      (focus) => focus.target !== target || focus.interactor !== interactor);
  }
}
