// The public Client class. It applies the server's events to its state, and passes them to the
// listeners. session.ts keeps the connection going.
import { Calls } from "./calls.js";
import { DrawClock } from "./clock.js";
import { Session, type ClientState, type SessionConfig } from "./session.js";
import { TriplineError } from "./error.js";
import { KnownState, type Focused } from "./known_state.js";
import type { SocketClass } from "./connection.js";
import type {
  ActCommand, Command, DeniedEvent, EntityKeys, EventKind, InteractCommand, OkEvent, PongEvent,
  ResultEvent, ServerEvent, SnapshotEvent, Vec3, WelcomeEvent,
} from "./messages.js";
import { forwardOf, type Pose } from "./pose.js";
import { PositionSync, type PlaceEvent } from "./position_sync.js";
import type { Ride } from "./ride.js";
import { chooseSeenTick } from "./seen_tick.js";
import { NodeList } from "./node_list.js";
import { encode, PendingCommands } from "./pending_commands.js";
import { View } from "./view.js";
import type { VisibleObject } from "./visible_object.js";
import { Subscriptions } from "./subscriptions.js";

export interface ClientOptions {
  /** An observer is a player whose entity a backend spawns and moves. */
  role?: "player" | "backend" | "observer";
  /** The name of the player's entity. By default the server generates one. */
  name?: string;
  room?: string;
  prefab?: string;
  /** Where the player starts, unless the room decides. Then a `teleported` follows the welcome. */
  pos?: Vec3;
  /** Degrees. */
  yaw?: number;
  /** For a server with a secret. Its claims overrule the options above. */
  token?: string;
  /** Sends a token over ws:// beyond loopback too. Set it only on a private network. */
  allowPlaintext?: boolean;
  /** The silence that counts as a lost connection: 10,000 by default, about 2,000 in a cluster. */
  timeoutMs?: number;
  /** How long to keep trying after a lost connection: 120,000 by default. With 0 it never tries. */
  reconnectMs?: number;
  /** The class to use if there is no global one. In Node.js 20, pass that of the package `ws`. */
  WebSocket?: SocketClass;
}

export type EventOf<Kind extends EventKind | "*"> =
  Kind extends "*" ? ServerEvent : Extract<ServerEvent, { ev: Kind }>;

export type Reply<Op extends Command["op"]> =
  Op extends "query" ? ResultEvent & Partial<EntityKeys> :
  Op extends "why" | "survey" | "history" ? ResultEvent :
  Op extends "ping" ? PongEvent : OkEvent | DeniedEvent;

const MAX_TIMER_MS = 2 ** 31 - 1;
const SILENCE_IN_CLUSTER_MS = 2000;
const CONGESTED_BYTES = 4096, CONGESTION_PAUSE_MS = 50;
const MAX_KNOWN_FOR_PLAYER = 1 << 18, MAX_KNOWN_FOR_BACKEND = 1 << 22;

function sessionConfig(url: string | readonly string[], options: ClientOptions): SessionConfig {
  const { WebSocket: Socket = globalThis.WebSocket, timeoutMs = 10000, reconnectMs = 120000 } =
    options;
  const nodes = new NodeList(url);
  if (!(timeoutMs > 0) || !(reconnectMs >= 0))
    throw new TriplineError("bad_value", "timeoutMs must be above 0, and reconnectMs 0 or more");
  if (!Socket)
    throw new TriplineError("unsupported", "there is no WebSocket here: pass one as an option");
  return { nodes, Socket, timeoutMs, silenceMs: options.timeoutMs ?? SILENCE_IN_CLUSTER_MS,
           reconnectMs: Math.min(reconnectMs, MAX_TIMER_MS),
           allowPlaintext: options.allowPlaintext === true };
}

/** A connection to a Tripline server. It starts joining as soon as it is constructed. */
export class Client {
  /** The first welcome. It rejects if the client closes before that. */
  readonly joined: Promise<WelcomeEvent>;
  /** It resolves after the last event, with `failure`. */
  readonly closed: Promise<TriplineError | undefined>;
  /** The token for later reconnects. An `error` with code `unauthorized` asks for a new one. */
  token: string | undefined;

  readonly #options: ClientOptions;
  readonly #session: Session;
  readonly #known: KnownState;
  readonly #view: View;
  readonly #positionSync: PositionSync;
  readonly #subscriptions: Subscriptions;
  readonly #clock = new DrawClock();
  readonly #pending = new PendingCommands();
  readonly #calls = new Calls();
  readonly #listeners = new Map<string, readonly ((event: never) => void)[]>();
  #onJoin!: (welcome: WelcomeEvent | Promise<never>) => void;
  #onClose!: (failure: TriplineError | undefined) => void;
  #failure: TriplineError | undefined;
  #resumeState: Pick<WelcomeEvent, "entity" | "incarnation"> | undefined;
  #seq = 0;
  #tick = 0;
  #hasRejoined = false; // The client has had more than one welcome.
  #gapReason: string | undefined; // for the synthetic exits at the next snapshot
  #congestionTimer: ReturnType<typeof setTimeout> | undefined;

  /** @param url A server's URL, or several of a cluster, in an array or separated by commas. */
  constructor(url: string | readonly string[], options: ClientOptions = {}) {
    this.#options = { ...options, role: options.role ?? "player" };
    this.token = options.token;
    this.#known =
      new KnownState(options.role === "backend" ? MAX_KNOWN_FOR_BACKEND : MAX_KNOWN_FOR_PLAYER);
    this.#view = new View(this.#known, this.#clock);
    this.#positionSync = new PositionSync(this.#options.role === "player", this.#view);
    this.#subscriptions = new Subscriptions(options.role !== "backend");
    if (options.pos) this.#setPosition(options.pos, options.yaw);
    this.#encodeHello(); // Options that cannot be encoded throw here, rather than later.
    this.joined = new Promise((resolve) => (this.#onJoin = resolve));
    this.joined.catch(() => undefined); // The game need not await it.
    this.closed = new Promise((resolve) => (this.#onClose = resolve));
    this.#session = new Session(sessionConfig(url, options), {
      hello: (handoverToken, resume) => this.#encodeHello(handoverToken, resume),
      hasToken: () => Boolean(this.token),
      onEvent: (event) => this.#handleEvent(event),
      onTick: (tick) => this.#clock.sample(tick),
      needsTicks: () => this.#view.hasMotion,
      onConnectionLost: (cause) => this.#handleConnectionLoss(cause),
      // Deferred, so that a listener that calls leave() is not re-entered with the last events.
      onClose: (failure) => queueMicrotask(() => this.#finishClosing(failure)),
    });
  }

  get state(): ClientState { return this.#session.state; }
  /** Why the client has closed. It is undefined if it is still open, or left by itself. */
  get failure(): TriplineError | undefined { return this.#failure; }
  /** The player's name. It is undefined before the first welcome. */
  get entity(): string | undefined { return this.#resumeState?.entity; }
  get epoch(): number { return this.#positionSync.epoch; }
  /** The triggers that the player is in, oldest first. */
  get inside(): readonly string[] { return this.#known.relationsOf(this.entity).inside; }
  /** What the player is focusing, newest first. */
  get focused(): readonly Focused[] { return this.#known.relationsOf(this.entity).focused; }
  /** The objects that the player sees, by name, itself included. A backend's is empty. */
  get visible(): ReadonlyMap<string, VisibleObject> { return this.#view.objects; }
  /** What the player rides on, which decides what `move` means. */
  get ride(): Ride { return this.#positionSync.ride; }
  /** The tick to draw, with a fraction. It stands still until the running code returns. */
  get tick(): number { return this.#clock.tick; }
  /** It is 0 before the first welcome. */
  get tickRate(): number { return this.#clock.tickRate; }
  /** How many seconds late the game draws the room, to interpolate between position reports. */
  get delay(): number { return this.#clock.delay; }
  set delay(seconds: number) { this.#clock.delay = seconds; }

  /** An object's pose in the world at any tick. It is undefined if it is nowhere or not in view. */
  poseAt(name: string, tick: number): Pose | undefined {
    const placement = this.#view.placementOf(name);
    return placement?.isPlaced && Number.isFinite(tick) ? placement.poseAt(tick) : undefined;
  }

  /**
   * The tick of the pose that the view shows for `target`, or else for the nearest moving object.
   * It is undefined, and a press has none, if the view shows no movement.
   */
  seenTick(target?: string): number | undefined {
    return this.#seenTick(target, undefined);
  }

  /** Listens for a kind of event, or with "*" for all. Returns a function that stops it. */
  on<Kind extends EventKind | "*">(kind: Kind,
                                   listener: (event: EventOf<Kind>) => void): () => void {
    const others = () => this.#listeners.get(kind)?.filter((known) => known !== listener) ?? [];
    this.#listeners.set(kind, [...others(), listener]);
    return () => void this.#listeners.set(kind, others());
  }

  /** Sets the player's position, as often as you like. Without `yaw` it keeps the last one. */
  move(pos: Vec3, yaw?: number): void {
    this.#checkOpen();
    this.#setPosition(pos, yaw);
    this.#sendPositionSoon();
  }

  /** The use key went down: on `target`, or on the newest focus. */
  press(target = this.focused[0]?.target, seenTick = this.seenTick(target)): void {
    this.#sendPress({ op: "interact", target }, seenTick);
  }

  /** Performs one of the player's `actions`. `dir` is in world space, and by default forward. */
  act(name: string, dir?: Vec3, seenTick?: number): void {
    const pose = this.#positionSync.worldPose(this.entity);
    const aim = dir ?? (pose && forwardOf(pose.rot, this.#view.up));
    this.#sendPress({ op: "act", name, dir }, seenTick ?? this.#seenTick(undefined, aim));
  }

  /** The use key came up, which ends a hold. */
  release(): void {
    this.#sendPlayerCommand({ op: "release" });
  }

  /** A failure, or any reply that a `ref` asks for, comes as an event. */
  send(command: Command | readonly Command[]): void {
    this.#checkOpen();
    const commands = [command].flat(), { connection } = this.#session;
    if (!commands.every((each) => typeof each === "object" && each !== null))
      throw new TriplineError("bad_value", "a command must be an object");
    const widened = commands.map((each) => this.#subscriptions.widen(each));
    const text = this.#pending.prepare(widened, connection?.bufferedBytes ?? 0);
    for (const each of commands) this.#subscriptions.record(each);
    this.#sendPosition();
    if (this.state === "joined") connection?.send(text);
    else this.#pending.enqueue(text);
  }

  /** Sends a command, and resolves with its reply. It rejects if that is an error. */
  call<Op extends Command["op"]>(command: Command & { op: Op }): Promise<Reply<Op>> {
    return this.#calls.begin(command, (withRef) => this.send(withRef)) as Promise<Reply<Op>>;
  }

  /** Delivers what was sent, and then disconnects. Returns `closed`. */
  leave(): Promise<TriplineError | undefined> {
    this.#sendPosition();
    this.#session.leave();
    return this.closed;
  }

  #checkOpen(): void {
    if (this.state === "leaving" || this.state === "closed")
      throw new TriplineError("network", "the connection is closed");
  }

  #setPosition(pos: Vec3, yaw: number | undefined): void {
    if (this.#options.role !== "player")
      throw new TriplineError("forbidden", "only a player has a position of its own");
    this.#positionSync.move(pos, yaw);
  }

  #sendPosition(): void {
    if (this.state !== "joined") return;
    for (const text of this.#positionSync.takeEncoded()) this.#session.connection?.send(text);
  }

  // TCP drops nothing, so on a congested connection positions are held back and merged.
  #sendPositionSoon(): void {
    clearTimeout(this.#congestionTimer);
    if ((this.#session.connection?.bufferedBytes ?? 0) < CONGESTED_BYTES) this.#sendPosition();
    else this.#congestionTimer = setTimeout(() => this.#sendPositionSoon(), CONGESTION_PAUSE_MS);
  }

  #seenTick(target: string | undefined, dir: Vec3 | undefined): number | undefined {
    const { entity: player, ride: { carrier } } = this;
    if (this.state !== "joined" || player === undefined) return undefined;
    if (this.delay > 0) return this.tick;
    if (!this.#view.hasMotion && !this.#subscriptions.hasPositions) return undefined;
    const from = this.#positionSync.worldPose(player)?.pos;
    return chooseSeenTick(this.#view, { player, carrier, from, target, dir });
  }

  #sendPress(command: ActCommand | InteractCommand, seenTick: number | undefined): void {
    if (seenTick !== undefined && !(Number.isFinite(seenTick) && seenTick >= 0))
      throw new TriplineError("bad_value", `seenTick is ${seenTick}, must be finite and 0 or more`);
    // A press that waits for the welcome has no position, because the welcome may overrule it.
    const move = this.state === "joined" && this.#positionSync.moveKeys;
    this.#sendPlayerCommand({ ...command, ...move, seen_tick: seenTick });
  }

  #sendPlayerCommand(command: Command): void {
    if (this.#options.role === "backend")
      throw new TriplineError("forbidden", `a backend must send ${command.op} with an entity`);
    // A press, release or action would be out of date by the time the client has reconnected.
    if (this.state === "reconnecting")
      throw new TriplineError("network", "the client is reconnecting");
    this.send(command);
  }

  #encodeHello(handoverToken?: string, resume?: string): string {
    const { role, name, room, prefab } = this.#options, state = this.#resumeState;
    const { pos, yaw = this.#options.yaw } = this.#positionSync.takeForHello(this.entity);
    return encode({
      op: "hello", version: 1, role, name, room, prefab, token: handoverToken ?? this.token,
      pos, yaw, events: this.#subscriptions.events, resume, incarnation: state?.incarnation,
      ...(state && !state.entity && { after: this.#seq }),
    });
  }

  #handleEvent(event: ServerEvent): void {
    this.#tick = event.tick;
    if (event.ev === "welcome") return this.#handleWelcome(event);
    if (event.ev === "snapshot" && this.#gapReason) {
      this.#emitDifference(event, this.#gapReason);
      this.#gapReason = undefined;
    }
    this.#apply(event);
    if (!this.#pending.resolve(event) || this.#calls.settle(event)) return;
    if (event.ev === "despawned" && event.entity === this.entity) this.#positionSync.endRide();
    const isWanted = this.#subscriptions.matchReceived(event, this.#hasRejoined);
    if (!isWanted && !this.#changesOwnRide(event)) return;
    // A game that does not see the teleport would undo it with moves under the new epoch.
    if (this.#placesPlayer(event)) {
      this.#positionSync.place(event);
      this.#sendPosition();
    }
    this.#emit(event);
  }

  #placesPlayer(event: ServerEvent): event is PlaceEvent {
    return (event.ev === "teleported" || event.ev === "attached" || event.ev === "detached") &&
      event.entity === this.entity;
  }

  // No subscription hides these, because they change what the game's moves mean.
  #changesOwnRide(event: ServerEvent): boolean {
    return this.#placesPlayer(event) && event.ev !== "teleported";
  }

  #handleWelcome(welcome: WelcomeEvent): void {
    const { entity, incarnation } = welcome, previous = this.#resumeState;
    this.#hasRejoined = previous !== undefined;
    if (previous)
      this.#gapReason = incarnation === previous.incarnation ? "disconnected" : "restart";
    this.#resumeState = { entity, incarnation };
    this.#seq = welcome.seq ?? 0;
    this.#view.up = welcome.up === "z" ? "z" : "y";
    this.#clock.start(welcome.tick_rate, welcome.tick);
    const placeEvents = this.#positionSync.applyWelcome(welcome, this.#hasRejoined);
    const renewal = previous && this.#subscriptions.renewCommand(), { connection } = this.#session;
    this.#sendPosition();
    if (renewal) connection?.send(encode(renewal));
    for (const text of this.#pending.flush()) connection?.send(text);
    const correction = this.#subscriptions.setWidened(Boolean(entity));
    if (correction) connection?.send(encode(correction));
    this.#onJoin(welcome);
    this.#emit(welcome);
    this.#positionSync.stalePos = undefined;
    this.#emitSynthetic(placeEvents);
  }

  #apply(event: ServerEvent): void {
    this.#seq = Math.max(this.#seq, event.seq ?? 0);
    if (this.entity) this.#view.apply(event, this.entity);
    this.#known.apply(event, this.entity);
  }

  // Each visit and focus has an end of its own, so that code that pairs them needs no other rule.
  #emitDifference(snapshot: SnapshotEvent, reason: string): void {
    const { ends, begins } = this.#known.reconcile(snapshot, this.entity, reason);
    const { gone, come } =
      this.entity ? this.#view.reconcile(snapshot, this.entity) : { gone: [], come: [] };
    this.#emitSynthetic([...ends, ...gone, ...come, ...begins]);
  }

  #emitSynthetic(events: readonly ServerEvent[]): void {
    for (const event of events) {
      this.#apply(event);
      if (this.#subscriptions.match(event) || this.#changesOwnRide(event)) this.#emit(event);
    }
  }

  // An exception in a listener is reported as uncaught, and the other listeners still run.
  #emit(event: ServerEvent): void {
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

  #handleConnectionLoss({ message }: TriplineError): void {
    this.#pending.markForResend();
    this.#calls.fail(new TriplineError("network", message), false);
    this.#emit({ ev: "error", tick: this.#tick, code: "network", message });
  }

  // The player's last exits can no longer come from the server, so they are synthesized.
  #finishClosing(failure: TriplineError | undefined): void {
    const error = failure ?? new TriplineError("network", "the connection is closed");
    this.#failure = failure;
    clearTimeout(this.#congestionTimer);
    this.#pending.clear();
    this.#calls.fail(error, true);
    this.#emitSynthetic(this.#known.endObject(this.entity, this.#tick));
    this.#known.clear();
    this.#view.clear();
    if (!this.#resumeState) this.#onJoin(Promise.reject(error));
    this.#onClose(failure);
  }
}
