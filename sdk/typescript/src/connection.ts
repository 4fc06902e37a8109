// Making a link, losing it, and trying again.
import { TriplineError } from "./error.js";
import { Link, type SocketClass } from "./link.js";
import { CODES_BY_NUMBER, type RedirectEvent, type ServerEvent } from "./messages.js";
import type { Nodes } from "./nodes.js";
import { isFaultOfNode, isSilence, MAX_REDIRECTS, Tour } from "./tour.js";

export type ClientState = "joining" | "joined" | "reconnecting" | "leaving" | "closed";

export interface Route {
  nodes: Nodes;
  Socket: SocketClass;
  timeoutMs: number;
  silenceMs: number; // that ends a link to one of several nodes
  reconnectMs: number;
}

export interface ConnectionOwner {
  /** A `pass` stands in for the token, and `resume` is the key of the last welcome. */
  hello(pass: string | undefined, resume: string | undefined): string;
  heard(event: ServerEvent): void;
  /** A link that had a welcome has ended. Another try follows. */
  lost(cause: TriplineError): void;
  ended(failure: TriplineError | undefined): void;
}

const LASTING_LINK_MS = 10000; // one that fails sooner does not start the back-off afresh
const FINAL = ["replaced", "deleted", "version", "forbidden", "bad_value", "limit", "unknown",
               "malformed"];

export class Connection {
  state: ClientState = "joining";
  link: Link | undefined;
  readonly #tour: Tour;
  #pass: string | undefined;
  #resume: string | undefined;
  #wasRedirected = false;
  #lastError: TriplineError | undefined; // of this link
  #setback: TriplineError | undefined;
  #openedAt: number | undefined;
  #pauses = 0;
  #lostAt = performance.now(); // or when the first join began
  #pause: ReturnType<typeof setTimeout> | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(private route: Route, private owner: ConnectionOwner) {
    this.#tour = new Tour(route.nodes);
    this.#dial();
  }

  leave(): void {
    if (this.state === "joined") {
      this.state = "leaving";
      this.link?.leave();
    } else if (this.state === "joining" || this.state === "reconnecting") {
      this.#end(undefined);
    }
  }

  get #isInCluster(): boolean {
    return this.#wasRedirected || this.route.nodes.areCluster;
  }

  #dial(): void {
    const { nodes, Socket, timeoutMs, silenceMs } = this.route, dialledAt = performance.now();
    const patience = { openingMs: Math.min(this.#tour.patienceMs, timeoutMs), answerMs: timeoutMs,
                       silenceMs: nodes.areCluster ? silenceMs : timeoutMs };
    this.link = new Link(this.#tour.at, Socket, patience, {
      opened: () => {
        this.#openedAt = performance.now();
        this.#tour.noteAnswer(this.#openedAt - dialledAt);
        this.link?.send(this.owner.hello(this.#pass, this.#resume));
      },
      heard: (event) => this.#hear(event),
      ended: (cause, byServer) => this.#recover(this.#blame(cause, byServer)),
    });
  }

  // A browser throws for an address that the page may not use.
  #redial(): void {
    try {
      this.#dial();
    } catch (error) {
      this.#recover(new TriplineError("network", `${new URL(this.#tour.at).host}: ${error}`));
    }
  }

  #hear(event: ServerEvent): void {
    if (event.ev === "redirect") return this.#follow(event);
    if (event.ev === "error") {
      const code = CODES_BY_NUMBER.includes(event.code) ? event.code : "unknown";
      this.#lastError = new TriplineError(code, event.message);
      const triesElsewhere =
        this.state === "joining" && this.route.nodes.areCluster && isFaultOfNode(code);
      if (triesElsewhere || this.#hasStaleProof(code)) return;
    } else if (event.ev === "welcome") {
      this.state = "joined";
      this.#pass = this.#setback = undefined;
      this.#resume = event.resume;
      clearTimeout(this.#deadline);
    }
    this.owner.heard(event);
  }

  // A key or a pass, which a node may refuse and yet let the client in without.
  #hasStaleProof(code: string): boolean {
    return code === "unauthorized" && this.state !== "joined" && this.#isInCluster &&
      (this.#pass ?? this.#resume) !== undefined;
  }

  // A server that hangs up says why in an `error`, and in its close frame. Either may be lost.
  #blame(cause: TriplineError, byServer: boolean): TriplineError {
    const last = this.#lastError;
    const explains = this.state !== "joined" || last?.code === "replaced" ||
      last?.code === "deleted" || (byServer && last?.code === cause.code);
    return last && explains ? last : cause;
  }

  #follow(redirect: RedirectEvent): void {
    const { at, nodes } = this.#tour, named = nodes.learn(redirect, at);
    this.link?.hangUp(false);
    this.#wasRedirected = true;
    if (typeof redirect.token === "string") this.#pass = redirect.token;
    if (this.state === "joined") this.#resume = undefined; // its place stays behind
    if (named instanceof TriplineError) return this.#recover(named, false);
    const blame = (what: string) => new TriplineError("redirect", `${new URL(at).host}: ${what}`);
    this.#goOn(blame(`the room moves to ${new URL(named).host}`), () => {
      if (this.#tour.follow(named)) return true;
      this.#setback = blame(
        `${MAX_REDIRECTS} redirects in a row have led to no node that has the room`);
      return false;
    });
  }

  #recover(cause: TriplineError, isFinal = FINAL.includes(cause.code)): void {
    const { code } = cause, hadStaleProof = this.#hasStaleProof(code);
    if (this.state === "leaving") return this.#end(undefined);
    if (isFinal) return this.#end(cause);
    this.#wasRedirected ||= code === "redirect";
    if (code === "unauthorized") this.#pass = this.#resume = undefined;
    // What a node has said to a first join tells more than another's silence.
    if (this.state !== "joining" || !isSilence(code) || !this.#setback) this.#setback = cause;
    if (this.state === "joining" && !(this.#isInCluster && isFaultOfNode(code)) && !hadStaleProof)
      return this.#end(cause);
    this.#goOn(cause, () => (isFaultOfNode(code) ? this.#tour.moveOn(code) : hadStaleProof));
  }

  /** `chooseNode` says whether that is to be called at once. */
  #goOn(cause: TriplineError, chooseNode: () => boolean): void {
    const wasJoined = this.state === "joined";
    if (wasJoined && this.route.reconnectMs === 0) return this.#end(cause);
    if (wasJoined) this.#beginToReconnect(cause);
    this.link = this.#lastError = this.#openedAt = undefined;
    const atOnce = chooseNode(), pauseMs = atOnce ? 0 : this.#tour.beginPause(this.#pauses++);
    if (this.#isLate() || (this.state === "joining" && !atOnce && !this.#tour.hopeful))
      return this.#end(this.#setback);
    if (wasJoined) this.owner.lost(cause);
    if (this.state === "closed") return; // a listener has left
    if (atOnce) this.#redial();
    else this.#pause = setTimeout(() => this.#redial(), pauseMs);
  }

  #beginToReconnect(cause: TriplineError): void {
    const now = performance.now(), stayMs = now - (this.#openedAt ?? now);
    this.state = "reconnecting";
    this.#setback = cause;
    this.#lostAt = now;
    if (stayMs >= LASTING_LINK_MS) this.#pauses = 0;
    this.#tour.noteStay(stayMs);
    this.#deadline = setTimeout(() => this.#runOutOfTime(), this.route.reconnectMs);
  }

  // A try that a server has answered may run on, also to the node that it names.
  #isLate(): boolean {
    const spentMs = performance.now() - this.#lostAt;
    if (this.#tour.isFollowing) return false;
    return this.state === "joining" ? spentMs > this.route.timeoutMs && this.#pauses > 0
      : spentMs >= this.route.reconnectMs;
  }

  #runOutOfTime(): void {
    if (this.#openedAt === undefined && !this.#tour.isFollowing) this.#end(this.#setback);
  }

  #end(failure: TriplineError | undefined): void {
    clearTimeout(this.#pause);
    clearTimeout(this.#deadline);
    this.link?.hangUp(true);
    this.link = undefined;
    this.state = "closed";
    this.owner.ended(failure);
  }
}
