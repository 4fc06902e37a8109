// Walks along x through examples/demo.yaml, and opens the first chest that it finds.
import { Client } from "tripline";
import WebSocket from "ws";

let x = -4;
const ann = new Client(process.argv[2], { name: "ann", pos: [x, 0, 0], WebSocket });
ann.on("enter", ({ object, trigger }) => console.log(object, "entered", trigger));
ann.on("focus", ({ object }) => object === ann.entity && ann.press());
ann.on("interact", ({ object, target }) => {
  console.log(object, "used", target);
  ann.leave();
});

await ann.joined;
const walk = setInterval(() => {
  x = Math.min(x + 0.1, 7);
  if (ann.state === "joined") ann.move([x, 0, 0]);
}, 16);
const failure = await ann.closed;
clearInterval(walk);
if (failure) throw failure;
