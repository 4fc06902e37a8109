// The page's header: the room picker, the connection status, and the chart of tick times.
import { fragmentFor } from "../address.js";
import { byId, count, decimal, el, show } from "../dom.js";

/** @import { Listing, Session } from "../session.js" */

const CHART = { width: 240, height: 32, ms: 120_000 };

/** @param {number} ms */
const duration = (ms) => `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;

export class Header {
  #picker = byId("rooms", HTMLSelectElement);
  /** @type {{at: number, ms: number | undefined, events: number}[]} */
  #samples = [];
  #events = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.#picker.onchange = () => {
      location.hash = fragmentFor({ room: this.#picker.value });
    };
  }

  clear() {
    this.#samples = [];
  }

  countEvent() {
    this.#events++;
  }

  update() {
    const { live, problem, redirect, deleted, room } = this.session;
    const status = byId("status", HTMLElement), retrying = problem ? "Reconnecting" : "Connecting";
    const waiting = deleted ? "Deleted" : redirect ? "Elsewhere" : retrying;
    show(status, live ? (room.complete ? "Live" : "Loading") : waiting);
    status.dataset.kind = live ? "good" : problem && "bad";
    document.body.classList.toggle("live", live);
    show(byId("entity-count", HTMLElement), count(room.entities.size));
  }

  /** @param {Listing | undefined} listing of the chosen room */
  sample(listing) {
    const at = performance.now();
    this.#samples = this.#samples.filter((sample) => at - sample.at < CHART.ms);
    this.#samples.push({ at, ms: listing?.tick_ms, events: this.#events });
    const earlier = this.#samples.at(-5) ?? this.#samples[0];
    const rate = (1000 * (this.#events - earlier.events)) / (at - earlier.at || 1);
    show(byId("event-rate", HTMLElement), count(Math.round(rate)));
    show(byId("player-count", HTMLElement), listing ? count(listing.players) : "–");
    show(byId("tick-time", HTMLElement), listing ? duration(listing.tick_ms ?? 0) : "–");
    const node = listing?.node ?? this.session.redirect?.node;
    byId("node", HTMLElement).hidden = !node;
    show(byId("node-name", HTMLElement), node);
    this.#listRooms();
    this.#drawChart(at);
  }

  #listRooms() {
    const { rooms, roomName } = this.session;
    const names = [...new Set([...rooms.map(({ room }) => room), roomName])].sort();
    // Do not change the options while the user has the picker open.
    const choosing = CSS.supports("selector(:open)") && this.#picker.matches(":open");
    if (choosing) return;
    show(this.#picker, ...names.map((name) => el("option", { value: name }, name)));
    if (this.#picker.value !== roomName) this.#picker.value = roomName;
    document.title = `${roomName} · Tripline`;
  }

  /** @param {number} now */
  #drawChart(now) {
    const peak = Math.max(...this.#samples.map(({ ms }) => ms ?? 0));
    const span = Math.max(CHART.ms / 4, now - this.#samples[0].at);
    /** @type {number[][][]} one run of points for each period in which the server answered */
    const runs = [[]];
    for (const { at, ms } of this.#samples) {
      if (ms === undefined) runs.push([]);
      else runs.at(-1)?.push([CHART.width * (1 - (now - at) / span),
        CHART.height - 1 - ((CHART.height - 4) * ms) / Math.max(peak, 0.01)]);
    }
    let line = "", area = "";
    for (const run of runs.filter((points) => points.length > 0)) {
      const path = `M${run.map((point) => point.map((part) => decimal(part, 1))).join("L")}`;
      line += path;
      area += `${path}V${CHART.height}H${run[0][0]}Z`;
    }
    byId("chart-line", SVGElement).setAttribute("d", line);
    byId("chart-area", SVGElement).setAttribute("d", area);

    const { tickRate } = this.session.room, peakLabel = byId("tick-peak", HTMLElement);
    show(peakLabel, tickRate ? `${duration(peak)} of ${duration(1000 / tickRate)}` : "–");
    peakLabel.dataset.kind = byId("chart", SVGElement).dataset.kind =
      peak * tickRate > 1000 ? "bad" : "";
  }
}
