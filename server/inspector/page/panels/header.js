// The room picker, the state of the connection, and tick time over time.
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
      location.hash = String(new URLSearchParams({ room: this.#picker.value }));
    };
  }

  clear() {
    this.#samples = [];
  }

  countEvent() {
    this.#events++;
  }

  update() {
    const { live, trouble, elsewhere, deleted, room } = this.session;
    const status = byId("status", HTMLElement), retrying = trouble ? "Reconnecting" : "Connecting";
    const waiting = deleted ? "Deleted" : elsewhere ? "Elsewhere" : retrying;
    show(status, live ? (room.complete ? "Live" : "Loading") : waiting);
    status.dataset.kind = live ? "good" : trouble && "bad";
    document.body.classList.toggle("live", live);
    show(byId("entity-count", HTMLElement), count(room.entities.size));
  }

  /** @param {Listing | undefined} listing of the chosen room */
  sample(listing) {
    const at = performance.now();
    this.#samples = this.#samples.filter((sample) => at - sample.at < CHART.ms);
    this.#samples.push({ at, ms: listing?.tick_ms, events: this.#events });
    const lately = this.#samples.at(-5) ?? this.#samples[0];
    const rate = (1000 * (this.#events - lately.events)) / (at - lately.at || 1);
    show(byId("event-rate", HTMLElement), count(Math.round(rate)));
    show(byId("player-count", HTMLElement), listing ? count(listing.players) : "–");
    show(byId("tick-time", HTMLElement), listing ? duration(listing.tick_ms ?? 0) : "–");
    const node = listing?.node ?? this.session.elsewhere?.node;
    byId("node", HTMLElement).hidden = !node;
    show(byId("node-name", HTMLElement), node);
    this.#listRooms();
    this.#drawChart(at);
  }

  #listRooms() {
    const { rooms, roomName } = this.session;
    const names = [...new Set([...rooms.map(({ room }) => room), roomName])].sort();
    // Rooms come and go, but not from under the hand that is choosing one.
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
    /** @type {number[][][]} a run of points for each time that the server was there */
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

    const { tickRate } = this.session.room, figure = byId("tick-peak", HTMLElement);
    show(figure, tickRate ? `${duration(peak)} of ${duration(1000 / tickRate)}` : "–");
    figure.dataset.kind = byId("chart", SVGElement).dataset.kind =
      peak * tickRate > 1000 ? "bad" : "";
  }
}
