// Runs driver_core.js in Node.js, with requests from stdin. The process ends only if the SDK leaves
// no timer or socket behind.
import { createInterface } from "node:readline";
import WebSocket from "ws";
import { leaveAll, handleRequest } from "./driver_core.js";

for await (const line of createInterface(process.stdin))
  console.log(handleRequest(line, WebSocket));
leaveAll();
