// Which node to try next. A round tries each known node once, without a pause.
import type { Nodes } from "./nodes.js";

export const MAX_REDIRECTS = 8; // in a row
const LEAST_PATIENCE_MS = 1000;
const SHORTEST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 8000, LONGEST_TAKEOVER_PAUSE_MS = 1000;
const REAL_STAY_MS = 1000; // nodes that welcome only to send away must not keep a client running

export const isSilence = (code: string): boolean => code === "timeout" || code === "network";

/** Whether a try that failed so could succeed on another node. */
export const isFaultOfNode = (code: string): boolean =>
  isSilence(code) || ["full", "shutdown", "storage", "redirect", "malformed"].includes(code);

class Round {
  readonly tried = new Set<string>();
  redirectsInARow = 0;
  refused = false;
  timedOut = false;
  misled = false; // by a redirect that led to no answer, as one to a dead owner does
}

export class Tour {
  /** The node to call. */
  at = "";
  /** The last round ended in a way that may soon pass. */
  hopeful = false;
  #round = new Round();
  #awaitsTakeover = false;
  readonly #suspects = new Set<string>(); // silent when last called, so tried last
  #vainRounds = 0; // each doubles the wait for an answer
  #openingMs = 0; // of the last node that answered

  constructor(readonly nodes: Nodes) {
    this.#choose();
  }

  get isFollowing(): boolean {
    return this.#round.redirectsInARow > 0;
  }

  /** How long a call may ring. */
  get patienceMs(): number {
    if (!this.nodes.areCluster) return Infinity;
    return LEAST_PATIENCE_MS * 2 ** this.#vainRounds + 2 * this.#openingMs;
  }

  /** Chooses `at`. False if the round is over, and a pause is due before the call. */
  moveOn(fault: string): boolean {
    const round = this.#round;
    round.tried.add(this.at);
    round.misled ||= fault === "redirect" || (this.isFollowing && isSilence(fault));
    round.timedOut ||= fault === "timeout";
    round.refused ||= !isSilence(fault) && fault !== "redirect";
    round.redirectsInARow = 0;
    if (isSilence(fault)) this.#suspects.add(this.at);
    if (this.#choose()) return true;

    // A dead owner is soon replaced, and a slow network needs more patience. A refusal stands.
    this.hopeful = round.misled || (round.timedOut && !round.refused);
    this.#awaitsTakeover = round.misled;
    if (round.timedOut) this.#vainRounds++;
    this.#round = new Round();
    this.#choose();
    return false;
  }

  /** As `moveOn`, but to the node that a redirect has named. */
  follow(named: string): boolean {
    this.#round.tried.add(this.at);
    this.at = named;
    if (++this.#round.redirectsInARow < MAX_REDIRECTS) return true;
    this.hopeful = true;
    this.#awaitsTakeover = false;
    this.#round = new Round();
    return false;
  }

  noteAnswer(openingMs: number): void {
    this.#suspects.delete(this.at);
    this.#openingMs = openingMs;
  }

  /** A link that had a welcome has ended. */
  noteStay(stayMs: number): void {
    this.#vainRounds = 0;
    if (stayMs >= REAL_STAY_MS) this.#round = new Round();
  }

  /** Its milliseconds, after so many in a row: between half of the step and all of it, so that a
   * crowd which was cut off together spreads. A dead node's port refuses at once, so rounds are
   * quick, and pauses that went on doubling would outlast its takeover. */
  beginPause(pauses: number): number {
    this.#round.redirectsInARow = 0;
    const longest = this.#awaitsTakeover ? LONGEST_TAKEOVER_PAUSE_MS : LONGEST_PAUSE_MS;
    return Math.min(SHORTEST_PAUSE_MS * 2 ** pauses, longest) * (1 - Math.random() / 2);
  }

  // At random, which spreads a crowd over the nodes. False if all have been tried.
  #choose(): boolean {
    const { urls } = this.nodes;
    for (const url of this.#suspects) if (!urls.includes(url)) this.#suspects.delete(url);
    const untried = urls.filter((url) => !this.#round.tried.has(url));
    const trusted = untried.filter((url) => !this.#suspects.has(url));
    const choice = trusted.length > 0 ? trusted : untried;
    this.at = choice[Math.floor(Math.random() * choice.length)] ?? this.at;
    return choice.length > 0;
  }
}
