// The scenario's driver for the TypeScript SDK, without its input. Node.js and the browser share
// it.
import { Client, TriplineError } from "tripline";

const clients = new Map();

function describe({ prefab, pos, yaw, tags, vars, enabled, used, inside, focused }) {
  return { prefab, pos, yaw, tags, vars, enabled, used, inside,
           focused: focused.map(({ target }) => target) };
}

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
    press: () => client.press(),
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
      const { state, failure, entity, epoch, inside, focused } = client;
      return { events: events.splice(0), answers: answers.splice(0), failure: failure?.code,
               state, entity, epoch, inside, focused, visible };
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
