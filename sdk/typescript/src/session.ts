// Keeps a client's session in a room going across connections. It connects, and when an attempt or
// a connection ends, it decides whether to try another node, to pause and retry, or to close.
import { TriplineError } from "./error.js";
import { Connection, type ConnectionOwner, type SocketClass } from "./connection.js";
import { CODES_BY_NUMBER, type RedirectEvent, type ServerEvent } from "./messages.js";
import type { NodeList } from "./node_list.js";
import { isNodeFailure, isUnreachable, MAX_REDIRECTS, Failover } from "./failover.js";
import { plaintextError } from "./plaintext.js";

export type ClientState = "joining" | "joined" | "reconnecting" | "leaving" | "closed";

export interface SessionConfig {
  nodes: NodeList;
  Socket: SocketClass;
  timeoutMs: number;
  silenceMs: number; // after which a connection to a cluster's node counts as lost
  reconnectMs: number;
  allowPlaintext: boolean;
}

export interface SessionOwner extends Pick<ConnectionOwner, "onTick" | "needsTicks"> {
  /** Encodes a hello. `handoverToken` replaces the token, and `resume` is the resume key. */
  hello(handoverToken: string | undefined, resume: string | undefined): string;
  hasToken(): boolean;
  onEvent(event: ServerEvent): void;
  /** A connection that had a welcome has ended, and another attempt follows. */
  onConnectionLost(cause: TriplineError): void;
  onClose(failure: TriplineError | undefined): void;
}

const STABLE_CONNECTION_MS = 10000; // A shorter connection does not reset the back-off.
// The server sends these only to end a session for good.
const ENDS_SESSION = ["replaced", "deleted", "kicked", "banned"];
const FATAL = [...ENDS_SESSION, "version", "forbidden", "bad_value", "limit", "unknown",
               "malformed"];

export class Session {
  state: ClientState = "joining";
  connection: Connection | undefined;
  readonly #failover: Failover;
  #handoverToken: string | undefined;
  #resumeKey: string | undefined;
  #wasRedirected = false;
  #lastError: TriplineError | undefined; // on the current connection
  #lastFailure: TriplineError | undefined;
  #openedAt: number | undefined;
  #pauseCount = 0;
  #lostAt = performance.now(); // when the connection was lost, or the first join began
  #pauseTimer: ReturnType<typeof setTimeout> | undefined;
  #deadlineTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private config: SessionConfig, private owner: SessionOwner) {
    const refusal = config.nodes.urls.map((url) => this.#refusePlaintext(url)).find(Boolean);
    if (refusal) throw refusal;
    this.#failover = new Failover(config.nodes);
    this.#connect();
  }

  leave(): void {
    if (this.state === "joined") {
      this.state = "leaving";
      this.connection?.leave();
    } else if (this.state === "joining" || this.state === "reconnecting") {
      this.#shutDown(undefined);
    }
  }

  get #isInCluster(): boolean {
    return this.#wasRedirected || this.config.nodes.isCluster;
  }

  #refusePlaintext(url: string): TriplineError | undefined {
    const hasToken = this.#handoverToken !== undefined || this.owner.hasToken();
    return hasToken && !this.config.allowPlaintext ? plaintextError(url) : undefined;
  }

  #connect(): void {
    const { nodes, Socket, timeoutMs, silenceMs } = this.config, startedAt = performance.now();
    const timeouts = { connectMs: Math.min(this.#failover.connectTimeoutMs, timeoutMs),
                       answerMs: timeoutMs, silenceMs: nodes.isCluster ? silenceMs : timeoutMs };
    this.connection = new Connection(this.#failover.node, Socket, timeouts, {
      onOpen: () => {
        this.#openedAt = performance.now();
        this.#failover.onConnect(this.#openedAt - startedAt);
        this.#sendHello();
      },
      onEvent: (event) => this.#handleEvent(event),
      onTick: (tick) => this.owner.onTick(tick),
      needsTicks: () => this.state === "joined" && this.owner.needsTicks(),
      onClose: (cause, byServer) => this.#recover(this.#chooseCause(cause, byServer)),
    });
  }

  #sendHello(): void {
    // The game may have set a token since the connection was begun.
    const refusal = this.#refusePlaintext(this.#failover.node);
    if (refusal) this.#shutDown(refusal);
    else this.connection?.send(this.owner.hello(this.#handoverToken, this.#resumeKey));
  }

  #reconnect(): void {
    const refusal = this.#refusePlaintext(this.#failover.node);
    if (refusal) return this.#shutDown(refusal);
    try {
      this.#connect();
    } catch (error) { // A browser throws for an address that the page may not use.
      this.#recover(new TriplineError("network", `${new URL(this.#failover.node).host}: ${error}`));
    }
  }

  #handleEvent(event: ServerEvent): void {
    if (event.ev === "redirect") return this.#handleRedirect(event);
    if (event.ev === "error") {
      const code = CODES_BY_NUMBER.includes(event.code) ? event.code : "unknown";
      this.#lastError = new TriplineError(code, event.message);
      const failsOver =
        this.state === "joining" && this.config.nodes.isCluster && isNodeFailure(code);
      if (failsOver || this.#hasStaleCredentials(code)) return;
    } else if (event.ev === "welcome") {
      this.state = "joined";
      this.#handoverToken = this.#lastFailure = undefined;
      this.#resumeKey = event.resume;
      clearTimeout(this.#deadlineTimer);
    }
    this.owner.onEvent(event);
  }

  // Whether a node refused a resume key or handover token, and may admit the client without it.
  #hasStaleCredentials(code: string): boolean {
    return code === "unauthorized" && this.state !== "joined" && this.#isInCluster &&
      (this.#handoverToken ?? this.#resumeKey) !== undefined;
  }

  // A server that disconnects a client gives the cause twice: in an `error` event, and in its close
  // frame. Either may be lost.
  #chooseCause(cause: TriplineError, byServer: boolean): TriplineError {
    const last = this.#lastError;
    if (!last) return cause;
    const explains = this.state !== "joined" || ENDS_SESSION.includes(last.code) ||
      (byServer && last.code === cause.code);
    return explains ? last : cause;
  }

  #handleRedirect(redirect: RedirectEvent): void {
    const { node, nodes } = this.#failover, target = nodes.learn(redirect, node);
    this.connection?.disconnect(false);
    this.#wasRedirected = true;
    if (typeof redirect.token === "string") this.#handoverToken = redirect.token;
    if (this.state === "joined") this.#resumeKey = undefined; // Only the old node knows it.
    if (target instanceof TriplineError) return this.#recover(target, false);
    const redirectError = (message: string) =>
      new TriplineError("redirect", `${new URL(node).host}: ${message}`);
    this.#scheduleRetry(redirectError(`the room moves to ${new URL(target).host}`), () => {
      if (this.#failover.redirect(target)) return true;
      this.#lastFailure = redirectError(
        `${MAX_REDIRECTS} redirects in a row have led to no node that has the room`);
      return false;
    });
  }

  #recover(cause: TriplineError, isFatal = FATAL.includes(cause.code)): void {
    const { code } = cause, wasStale = this.#hasStaleCredentials(code);
    if (this.state === "leaving") return this.#shutDown(undefined);
    if (isFatal) return this.#shutDown(cause);
    this.#wasRedirected ||= code === "redirect";
    if (code === "unauthorized") this.#handoverToken = this.#resumeKey = undefined;
    // For a first join, one node's refusal is more informative than another's silence.
    if (this.state !== "joining" || !isUnreachable(code) || !this.#lastFailure)
      this.#lastFailure = cause;
    if (this.state === "joining" && !(this.#isInCluster && isNodeFailure(code)) && !wasStale)
      return this.#shutDown(cause);
    this.#scheduleRetry(
      cause, () => (isNodeFailure(code) ? this.#failover.nextNode(code) : wasStale));
  }

  /** Retries or closes. `chooseNode` returns true if the next attempt needs no pause. */
  #scheduleRetry(cause: TriplineError, chooseNode: () => boolean): void {
    const wasJoined = this.state === "joined";
    if (wasJoined && this.config.reconnectMs === 0) return this.#shutDown(cause);
    if (wasJoined) this.#beginReconnecting(cause);
    this.connection = this.#lastError = this.#openedAt = undefined;
    const immediately = chooseNode();
    const pauseMs = immediately ? 0 : this.#failover.beginPause(this.#pauseCount++);
    const isRefused = this.state === "joining" && !immediately && !this.#failover.worthRetrying;
    if (this.#isPastDeadline() || isRefused) return this.#shutDown(this.#lastFailure);
    if (wasJoined) this.owner.onConnectionLost(cause);
    if (this.state === "closed") return; // A listener has called leave().
    if (immediately) this.#reconnect();
    else this.#pauseTimer = setTimeout(() => this.#reconnect(), pauseMs);
  }

  #beginReconnecting(cause: TriplineError): void {
    const now = performance.now(), sessionMs = now - (this.#openedAt ?? now);
    this.state = "reconnecting";
    this.#lastFailure = cause;
    this.#lostAt = now;
    if (sessionMs >= STABLE_CONNECTION_MS) this.#pauseCount = 0;
    this.#failover.onSessionEnd(sessionMs);
    this.#deadlineTimer = setTimeout(() => this.#onDeadline(), this.config.reconnectMs);
  }

  // Whether the time for joining has run out. An attempt that a server has accepted may finish, and
  // so may the redirects that follow from it.
  #isPastDeadline(): boolean {
    const elapsedMs = performance.now() - this.#lostAt;
    if (this.#failover.isFollowingRedirect) return false;
    return this.state === "joining" ? elapsedMs > this.config.timeoutMs && this.#pauseCount > 0
      : elapsedMs >= this.config.reconnectMs;
  }

  #onDeadline(): void {
    if (this.#openedAt === undefined && !this.#failover.isFollowingRedirect)
      this.#shutDown(this.#lastFailure);
  }

  #shutDown(failure: TriplineError | undefined): void {
    clearTimeout(this.#pauseTimer);
    clearTimeout(this.#deadlineTimer);
    this.connection?.disconnect(true);
    this.connection = undefined;
    this.state = "closed";
    this.owner.onClose(failure);
  }
}
