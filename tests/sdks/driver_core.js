// The scenario's driver for the TypeScript SDK, without its input. Node.js and the browser share
// it.
import { Client, TriplineError } from "tripline";

const clients = new Map();

function describe(object) {
  const { prefab, pos, yaw, rot, scale, tags, vars, enabled, used, inside, mode, carrier } = object;
  return { prefab, pos, yaw, rot, scale, tags, vars, enabled, used, inside, mode, carrier,
           pose_tick: object.poseTick, local_pos: object.localPos, local_yaw: object.localYaw,
           focused: object.focused.map(({ target }) => target) };
}

const optional = (word, read = String) => (word === "-" ? undefined : read(word));

function join(name, [url, role, timeout, reconnect, token], WebSocket) {
  const client = new Client(url.includes("+") ? url.split("+") : url, {
    role, WebSocket, timeoutMs: timeout === "-" ? undefined : timeout * 1000,
    reconnectMs: reconnect * 1000,
    token: token === "-" ? undefined : token,
    ...(role === "player" && { name: name === "-" ? undefined : name, pos: [-10, 0, 0] }),
  });
  const events = [], answers = [];
  client.on("*", (event) => events.push(event));
  const call = (command) => void client.call(command).then(
    (reply) => answers.push(reply.ev), (error) => answers.push(error.code));

  clients.set(name, {
    move: (...pos) => client.move(pos.map(Number)),
    turn: (x, y, z, yaw) => client.move([x, y, z].map(Number), Number(yaw)),
    press: () => client.press(),
    press_on: (target, tick) => client.press(target, optional(tick, Number)),
    act: (action, x, y, z, tick) =>
      client.act(action, optional(x, () => [x, y, z].map(Number)), optional(tick, Number)),
    swing(target) {
      client.press(target);
      const { pos, poseTick } = client.visible.get(target);
      return { pos, pose_tick: poseTick };
    },
    delay: (seconds) => void (client.delay = Number(seconds)),
    seen_tick: (target) => ({ tick: client.seenTick(optional(target)) ?? null }),
    pose_at: (entity, tick) => client.poseAt(entity, Number(tick)),
    release: () => client.release(),
    leave: () => void client.leave(),
    token: (fresh) => void (client.token = fresh),
    add_gold: (entity, amount, key) =>
      call({ op: "add", entity, var: "gold", value: Number(amount), ...(key !== "-" && { key }) }),
    spawn: (entity) => call({
      op: "spawn", name: entity, pos: [1.5, 2, -3], tags: ["a", "b"], vars: { owner: "Zoë" },
      shape: "sphere", radius: 0.5, trigger: { id: 7 },
    }),
    subscribe: (kind, entity) => call({ op: "subscribe", events: [kind], entities: [entity] }),
    positions: (hertz) => call({ op: "subscribe", positions: Number(hertz) }),
    poll() {
      const visible = Object.fromEntries(
        [...client.visible].map(([entity, object]) => [entity, describe(object)]));
      const { state, failure, entity, epoch, inside, focused, tick, tickRate, ride } = client;
      return { events: events.splice(0), answers: answers.splice(0), failure: failure?.code,
               state, entity, epoch, inside, focused, visible, tick, tick_rate: tickRate, ride };
    },
  });
}

export function handleRequest(line, WebSocket) {
  const [request, who, ...words] = line.split(" ");
  try {
    const answer =
      request === "join" ? join(who, words, WebSocket) : clients.get(who)[request](...words);
    return JSON.stringify(answer ?? {});
  } catch (error) {
    if (!(error instanceof TriplineError)) throw error;
    return JSON.stringify({ refused: error.code });
  }
}

export function leaveAll() {
  for (const client of clients.values()) client.leave();
}
