import { Calls } from "./calls.js";
import { Connection, type ClientState, type Route } from "./connection.js";
import { TriplineError } from "./error.js";
import { Facts } from "./facts.js";
import type { SocketClass } from "./link.js";
import type {
  Command, DeniedEvent, EntityKeys, EventKind, OkEvent, PongEvent, ResultEvent, ServerEvent, Vec3,
  WelcomeEvent,
} from "./messages.js";
import { Motion } from "./motion.js";
import { Nodes } from "./nodes.js";
import { encode, Outbox } from "./outbox.js";
import { View, type Focused } from "./view.js";
import { Wishes } from "./wishes.js";

export interface ClientOptions {
  /** An observer is a player whose entity a backend spawns and moves. */
  role?: "player" | "backend" | "observer";
  /** Of the player's entity. Without it the server makes one up. */
  name?: string;
  room?: string;
  prefab?: string;
  /** Where the player starts. Without it, nowhere until its first move. */
  pos?: Vec3;
  /** Degrees. */
  yaw?: number;
  /** For a server with a secret. Its claims overrule the options above. */
  token?: string;
  /** The silence that counts as a lost link; 10,000, or about 2,000 in a cluster. */
  timeoutMs?: number;
  /** For how long it tries to regain a lost link; 120,000. With 0 it never does. */
  reconnectMs?: number;
  /** Where there is no global one, as in Node.js 20: that of the package `ws`. */
  WebSocket?: SocketClass;
}

export type EventOf<Kind extends EventKind | "*"> =
  Kind extends "*" ? ServerEvent : Extract<ServerEvent, { ev: Kind }>;

export type Reply<Op extends Command["op"]> =
  Op extends "query" ? ResultEvent & Partial<EntityKeys> :
  Op extends "why" | "survey" ? ResultEvent :
  Op extends "ping" ? PongEvent : OkEvent | DeniedEvent;

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const SILENCE_IN_CLUSTER_MS = 2000;
const CONGESTED = 4096, CONGESTION_PAUSE_MS = 50;
const MAX_PLAYERS_FACTS = 1 << 16, MAX_BACKENDS_FACTS = 1 << 22;

function routeOf(url: string | readonly string[], options: ClientOptions): Route {
  const { WebSocket: Socket = globalThis.WebSocket, timeoutMs = 10000, reconnectMs = 120000 } =
    options;
  const nodes = new Nodes(url);
  if (!(timeoutMs > 0) || !(reconnectMs >= 0))
    throw new TriplineError("bad_value", "timeoutMs must be above 0, and reconnectMs 0 or more");
  if (!Socket)
    throw new TriplineError("unsupported", "there is no WebSocket here: pass one as an option");
  return { nodes, Socket, timeoutMs, silenceMs: options.timeoutMs ?? SILENCE_IN_CLUSTER_MS,
           reconnectMs: Math.min(reconnectMs, LONGEST_TIMER_MS) };
}

/** A connection to a Tripline server, which begins to join as it is made. */
export class Client {
  /** The first welcome. It rejects if the client closes before that. */
  readonly joined: Promise<WelcomeEvent>;
  /** It resolves after the last event, with `failure`. */
  readonly closed: Promise<TriplineError | undefined>;
  /** For later tries at reconnecting. An `error` with code `unauthorized` asks for a new one. */
  token: string | undefined;

  readonly #options: ClientOptions;
  readonly #connection: Connection;
  readonly #facts: Facts;
  readonly #view = new View();
  readonly #motion = new Motion();
  readonly #wishes = new Wishes();
  readonly #outbox = new Outbox();
  readonly #calls = new Calls();
  readonly #listeners = new Map<string, readonly ((event: never) => void)[]>();
  #onJoin!: (welcome: WelcomeEvent | Promise<never>) => void;
  #onClose!: (failure: TriplineError | undefined) => void;
  #failure: TriplineError | undefined;
  #bookmark: Pick<WelcomeEvent, "entity" | "incarnation"> | undefined;
  #seq = 0;
  #tick = 0;
  #returned = false; // it has had more than one welcome
  #gapReason: string | undefined; // for what the next snapshot lacks
  #congestion: ReturnType<typeof setTimeout> | undefined;

  /** @param url A server's; or those of a cluster's nodes, in an array or with commas between. */
  constructor(url: string | readonly string[], options: ClientOptions = {}) {
    this.#options = { ...options, role: options.role ?? "player" };
    this.token = options.token;
    this.#facts = new Facts(options.role === "backend" ? MAX_BACKENDS_FACTS : MAX_PLAYERS_FACTS);
    if (options.pos) this.#place(options.pos, options.yaw);
    this.#hello(); // so that options which cannot be sent fail here
    this.joined = new Promise((resolve) => (this.#onJoin = resolve));
    this.joined.catch(() => undefined); // nobody has to wait for it
    this.closed = new Promise((resolve) => (this.#onClose = resolve));
    this.#connection = new Connection(routeOf(url, options), {
      hello: (pass, resume) => this.#hello(pass, resume),
      heard: (event) => this.#hear(event),
      lost: (cause) => this.#lose(cause),
      // A listener that leaves does not get the last events in the middle of its own.
      ended: (failure) => queueMicrotask(() => this.#windUp(failure)),
    });
  }

  get state(): ClientState { return this.#connection.state; }
  /** Why it is closed, unless it has left. */
  get failure(): TriplineError | undefined { return this.#failure; }
  /** The player's name, from the welcome on. */
  get entity(): string | undefined { return this.#bookmark?.entity; }
  get epoch(): number { return this.#motion.epoch; }
  /** The triggers that the player is in, oldest first. */
  get inside(): readonly string[] { return this.#view.inside; }
  /** What the player is focusing, newest first. */
  get focused(): readonly Focused[] { return this.#view.focused; }

  /** Listens for a kind of event, or with "*" for all. Returns a function that stops it. */
  on<Kind extends EventKind | "*">(kind: Kind,
                                   listener: (event: EventOf<Kind>) => void): () => void {
    const others = () => this.#listeners.get(kind)?.filter((known) => known !== listener) ?? [];
    this.#listeners.set(kind, [...others(), listener]);
    return () => void this.#listeners.set(kind, others());
  }

  /** Says where the player is, as often as you like. Without `yaw` it keeps the last one. */
  move(pos: Vec3, yaw?: number): void {
    this.#checkOpen();
    this.#place(pos, yaw);
    this.#sendPositionSoon();
  }

  /** The use key went down: on `target`, or on the newest focus. */
  press(target = this.focused[0]?.target): void {
    const { pos, yaw, epoch } = this.#motion;
    this.#sendOwn({ op: "interact", target, ...(pos && { pos, yaw, epoch }) });
  }

  /** The use key came up, which ends a hold. */
  release(): void {
    this.#sendOwn({ op: "release" });
  }

  /** A failure, or any reply that a `ref` asks for, comes as an event. */
  send(command: Command | readonly Command[]): void {
    this.#checkOpen();
    const commands = [command].flat(), { link } = this.#connection;
    if (!commands.every((each) => typeof each === "object" && each !== null))
      throw new TriplineError("bad_value", "a command must be an object");
    const text = this.#outbox.prepare(commands, link?.backlog ?? 0);
    for (const each of commands) this.#wishes.note(each);
    this.#sendPosition();
    if (this.state === "joined") link?.send(text);
    else this.#outbox.hold(text);
  }

  /** Sends a command, and resolves with its reply. It rejects if that is an error. */
  call<Op extends Command["op"]>(command: Command & { op: Op }): Promise<Reply<Op>> {
    return this.#calls.begin(command, (asking) => this.send(asking)) as Promise<Reply<Op>>;
  }

  /** Delivers what was sent, and says goodbye. Returns `closed`. */
  leave(): Promise<TriplineError | undefined> {
    this.#sendPosition();
    this.#connection.leave();
    return this.closed;
  }

  #checkOpen(): void {
    if (this.state === "leaving" || this.state === "closed")
      throw new TriplineError("network", "the connection is closed");
  }

  #place(pos: Vec3, yaw: number | undefined): void {
    if (this.#options.role !== "player")
      throw new TriplineError("forbidden", "only a player has a position of its own");
    this.#motion.move(pos, yaw);
  }

  #sendPosition(): void {
    if (this.state === "joined" && this.#motion.unsent)
      this.#connection.link?.send(this.#motion.take());
  }

  // A stream loses nothing, so on a slow one only the newest position is worth its place.
  #sendPositionSoon(): void {
    clearTimeout(this.#congestion);
    if ((this.#connection.link?.backlog ?? 0) < CONGESTED) this.#sendPosition();
    else this.#congestion = setTimeout(() => this.#sendPositionSoon(), CONGESTION_PAUSE_MS);
  }

  #sendOwn(command: Command): void {
    if (this.#options.role === "backend")
      throw new TriplineError("forbidden", `a backend must send ${command.op} with an entity`);
    // By the time that it could arrive, the player would no longer mean it.
    if (this.state === "reconnecting")
      throw new TriplineError("network", "the client is reconnecting");
    this.send(command);
  }

  #hello(pass?: string, resume?: string): string {
    const { role, name, room, prefab } = this.#options, mark = this.#bookmark;
    const { pos, yaw = this.#options.yaw } = this.#motion;
    this.#motion.unsent = false;
    return encode({
      op: "hello", version: 1, role, name, room, prefab, token: pass ?? this.token, pos, yaw,
      events: this.#wishes.events, resume, incarnation: mark?.incarnation,
      ...(mark && !mark.entity && { after: this.#seq }),
    });
  }

  #hear(event: ServerEvent): void {
    this.#tick = event.tick;
    if (event.ev === "welcome") return this.#welcome(event);
    if (event.ev === "snapshot" && this.#gapReason) {
      this.#makeUp(this.#facts.reconcile(event, this.entity, this.#gapReason));
      this.#gapReason = undefined;
    }
    if (!this.#outbox.settle(event) || this.#calls.settle(event)) return;
    this.#note(event);
    // A server cannot narrow by entities until the subscription is renewed.
    if (!this.#returned || !event.seq || event.ev === "snapshot" || this.#wishes.coversNames(event))
      this.#tell(event);
  }

  #welcome(welcome: WelcomeEvent): void {
    const { entity, incarnation } = welcome, before = this.#bookmark;
    this.#returned = before !== undefined;
    if (before) this.#gapReason = incarnation === before.incarnation ? "disconnected" : "restart";
    this.#bookmark = { entity, incarnation };
    this.#seq = welcome.seq ?? 0;
    const jump = this.#motion.rejoin(welcome, this.#returned);
    const renewal = before && this.#wishes.renewal(), { link } = this.#connection;
    this.#sendPosition();
    if (renewal) link?.send(encode(renewal));
    for (const text of this.#outbox.flush()) link?.send(text);
    this.#onJoin(welcome);
    this.#tell(welcome);
    if (jump) this.#makeUp([jump]);
  }

  #note(event: ServerEvent): void {
    this.#seq = Math.max(this.#seq, event.seq ?? 0);
    if (event.ev === "teleported" && event.entity === this.entity)
      this.#motion.jump(event, this.#options.role === "player");
    this.#view.apply(event, this.entity);
    this.#facts.apply(event, this.entity);
  }

  #makeUp(events: readonly ServerEvent[]): void {
    for (const event of events) {
      this.#note(event);
      if (this.#wishes.coversKind(event) && this.#wishes.coversNames(event)) this.#tell(event);
    }
  }

  // A listener that throws is reported as uncaught, and costs nobody an event.
  #tell(event: ServerEvent): void {
    for (const kind of [event.ev, "*"]) {
      for (const listener of this.#listeners.get(kind) ?? []) {
        try {
          listener(event as never);
        } catch (error) {
          queueMicrotask(() => { throw error; });
        }
      }
    }
  }

  #lose({ message }: TriplineError): void {
    this.#outbox.doubt();
    this.#calls.fail(new TriplineError("network", message), false);
    this.#tell({ ev: "error", tick: this.#tick, code: "network", message });
  }

  // No server will tell of the player's last exits.
  #windUp(failure: TriplineError | undefined): void {
    const error = failure ?? new TriplineError("network", "the connection is closed");
    this.#failure = failure;
    clearTimeout(this.#congestion);
    this.#outbox.clear();
    this.#calls.fail(error, true);
    this.#makeUp(this.#facts.part(this.entity, this.#tick));
    this.#view.clear();
    if (!this.#bookmark) this.#onJoin(Promise.reject(error));
    this.#onClose(failure);
  }
}
