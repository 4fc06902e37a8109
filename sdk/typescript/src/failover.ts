// Chooses which node to connect to next, and how long to wait. A round tries each known node once,
// in random order to spread clients out, and a pause separates the rounds.
import type { NodeList } from "./node_list.js";

export const MAX_REDIRECTS = 8; // in a row
const MIN_CONNECT_TIMEOUT_MS = 1000;
const MIN_PAUSE_MS = 250, MAX_PAUSE_MS = 8000, MAX_TAKEOVER_PAUSE_MS = 1000;
const MIN_SESSION_MS = 1000; // A shorter session does not reset the round, to stop busy loops.

export const isUnreachable = (code: string): boolean => code === "timeout" || code === "network";

/** Whether an attempt that failed with this code could succeed on another node. */
export const isNodeFailure = (code: string): boolean =>
  isUnreachable(code) || ["full", "shutdown", "storage", "redirect", "malformed"].includes(code);

class Round {
  readonly tried = new Set<string>();
  redirectsInARow = 0;
  refused = false;
  timedOut = false;
  redirectFailed = false; // A redirect led to no answer, as when the owner is dead.
}

export class Failover {
  /** The node to connect to. */
  node = "";
  /** The last round failed for a reason that may be temporary. */
  worthRetrying = false;
  #round = new Round();
  #awaitsTakeover = false;
  readonly #silentNodes = new Set<string>(); // These did not answer, so they are tried last.
  #failedRounds = 0; // Each one doubles the connect timeout.
  #connectMs = 0; // how long the last successful connect took

  constructor(readonly nodes: NodeList) {
    this.#chooseUntried();
  }

  get isFollowingRedirect(): boolean {
    return this.#round.redirectsInARow > 0;
  }

  /** How long to wait for a node to accept the connection. */
  get connectTimeoutMs(): number {
    if (!this.nodes.isCluster) return Infinity;
    return MIN_CONNECT_TIMEOUT_MS * 2 ** this.#failedRounds + 2 * this.#connectMs;
  }

  /** Sets `node`. Returns false if the round is over, so the caller must pause first. */
  nextNode(code: string): boolean {
    const round = this.#round;
    round.tried.add(this.node);
    round.redirectFailed ||=
      code === "redirect" || (this.isFollowingRedirect && isUnreachable(code));
    round.timedOut ||= code === "timeout";
    round.refused ||= !isUnreachable(code) && code !== "redirect";
    round.redirectsInARow = 0;
    if (isUnreachable(code)) this.#silentNodes.add(this.node);
    if (this.#chooseUntried()) return true;

    // Timeouts are worth a retry: a dead room owner is soon replaced, and a slow network needs a
    // longer timeout. A refusal is final, unless some node also sent a redirect.
    this.worthRetrying = round.redirectFailed || (round.timedOut && !round.refused);
    this.#awaitsTakeover = round.redirectFailed;
    if (round.timedOut) this.#failedRounds++;
    this.#round = new Round();
    this.#chooseUntried();
    return false;
  }

  /** Like `nextNode`, but it moves to the node that a redirect has named. */
  redirect(url: string): boolean {
    this.#round.tried.add(this.node);
    this.node = url;
    if (++this.#round.redirectsInARow < MAX_REDIRECTS) return true;
    this.worthRetrying = true;
    this.#awaitsTakeover = false;
    this.#round = new Round();
    return false;
  }

  onConnect(connectMs: number): void {
    this.#silentNodes.delete(this.node);
    this.#connectMs = connectMs;
  }

  /** Call this when a connection that had a welcome has ended. */
  onSessionEnd(sessionMs: number): void {
    this.#failedRounds = 0;
    if (sessionMs >= MIN_SESSION_MS) this.#round = new Round();
  }

  /**
   * Returns the next pause in milliseconds, given the number of pauses before it. Up to 50% of
   * jitter spreads out clients that were disconnected together. A dead node's port
   * refuses at once, so rounds are quick, and pauses that kept doubling would outlast the takeover.
   */
  beginPause(pauseCount: number): number {
    this.#round.redirectsInARow = 0;
    const maxMs = this.#awaitsTakeover ? MAX_TAKEOVER_PAUSE_MS : MAX_PAUSE_MS;
    return Math.min(MIN_PAUSE_MS * 2 ** pauseCount, maxMs) * (1 - Math.random() / 2);
  }

  // Picks a random untried node, and prefers those that were not silent. Returns false if none is
  // left.
  #chooseUntried(): boolean {
    const { urls } = this.nodes;
    for (const url of this.#silentNodes) if (!urls.includes(url)) this.#silentNodes.delete(url);
    const untried = urls.filter((url) => !this.#round.tried.has(url));
    const preferred = untried.filter((url) => !this.#silentNodes.has(url));
    const candidates = preferred.length > 0 ? preferred : untried;
    this.node = candidates[Math.floor(Math.random() * candidates.length)] ?? this.node;
    return candidates.length > 0;
  }
}
