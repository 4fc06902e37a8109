// Gives puppets.js its orders in Node.js. It ends only if no timer or socket is left behind.
import { createInterface } from "node:readline";
import WebSocket from "ws";
import { dismiss, obey } from "./puppets.js";

for await (const line of createInterface(process.stdin)) console.log(obey(line, WebSocket));
dismiss();
