// The scenario's driver for the TypeScript SDK, less the way in which its orders come.
import { Client, TriplineError } from "tripline";

const puppets = new Map();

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

  puppets.set(name, {
    move: (...pos) => client.move(pos.map(Number)),
    press: () => client.press(),
    release: () => client.release(),
    leave: () => void client.leave(),
    token: (fresh) => void (client.token = fresh),
    pay: (entity, amount, key) =>
      call({ op: "add", entity, var: "gold", value: Number(amount), ...(key !== "-" && { key }) }),
    build: (entity) => call({
      op: "spawn", name: entity, pos: [1.5, 2, -3], tags: ["a", "b"], vars: { owner: "Zoë" },
      shape: "sphere", radius: 0.5, trigger: { id: 7 },
    }),
    narrow: (kind, entity) => call({ op: "subscribe", events: [kind], entities: [entity] }),
    poll() {
      const { state, failure, entity, epoch, inside, focused } = client;
      return { events: events.splice(0), answers: answers.splice(0), failure: failure?.code,
               state, entity, epoch, inside, focused };
    },
  });
}

export function obey(line, WebSocket) {
  const [order, who, ...words] = line.split(" ");
  try {
    const answer =
      order === "join" ? join(who, words, WebSocket) : puppets.get(who)[order](...words);
    return JSON.stringify(answer ?? {});
  } catch (error) {
    if (!(error instanceof TriplineError)) throw error;
    return JSON.stringify({ refused: error.code });
  }
}

export function dismiss() {
  for (const puppet of puppets.values()) puppet.leave();
}
