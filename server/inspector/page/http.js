// Requests to the server's HTTP API.
import { token } from "./login.js";

const TIMEOUT_MS = 5000;

/** @param {string} path */
export const get = (path) => fetch(path, {
  headers: token() ? { Authorization: `Bearer ${token()}` } : {},
  cache: "no-store",
  redirect: "manual",
  signal: AbortSignal.timeout(TIMEOUT_MS),
});
