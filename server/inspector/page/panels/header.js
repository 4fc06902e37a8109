// The page's header: the room picker, the connection status, and the chart of tick times.
import { fragmentFor } from "../address.js";
import { byId, count, decimal, el, show } from "../dom.js";

/**
 * @import { Listing, Session } from "../session.js"
 * @import { Status } from "./status.js"
 */

const CHART = { width: 240, height: 32, ms: 120_000 };

/** @param {number} ms */
const duration = (ms) => `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;

export class Header {
  #picker = byId("rooms", HTMLSelectElement);
  /** @type {{at: number, ms: number | undefined, events: number}[]} */
  #samples = [];
  #events = 0;
  #eventRate = 0;
  /** @type {Listing | undefined} */
  #listing;
  #isLive = false;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.#picker.onchange = () => {
      location.hash = fragmentFor({ room: this.#picker.value });
    };
  }

  clear() {
    this.#samples = [];
    this.sample(undefined);
  }

  countEvent() {
    this.#events++;
  }

  /** @param {Status} status */
  update({ label, kind }) {
    const status = byId("status", HTMLElement), { room, redirect, viewAs } = this.session;
    show(status, label);
    status.dataset.kind = kind;
    const isLive = (this.#isLive = kind === "good"), listing = isLive ? this.#listing : undefined;
    document.body.classList.toggle("live", isLive);
    show(byId("entity-count", HTMLElement), isLive ? count(room.entities.size) : "–");
    show(byId("event-rate", HTMLElement), isLive ? count(Math.round(this.#eventRate)) : "–");
    show(byId("player-count", HTMLElement), listing ? count(listing.players) : "–",
      listing && viewAs && " in the room");
    show(byId("tick-time", HTMLElement), listing ? duration(listing.tick_ms) : "–");
    const node = redirect?.node ?? this.#listing?.node;
    byId("node", HTMLElement).hidden = !node;
    byId("node", HTMLElement).title = node ?? "";
    show(byId("node-name", HTMLElement), node);
  }

  /** @param {Listing | undefined} listing of the chosen room */
  sample(listing) {
    // A room that is closed, or is on another node, is listed with zeros.
    this.#listing = listing?.open ? listing : undefined;
    const at = performance.now(), ms = this.#isLive ? this.#listing?.tick_ms : undefined;
    this.#samples = this.#samples.filter((sample) => at - sample.at < CHART.ms);
    this.#samples.push({ at, ms, events: this.#events });
    const earlier = this.#samples.at(-5) ?? this.#samples[0];
    this.#eventRate = (1000 * (this.#events - earlier.events)) / (at - earlier.at || 1);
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
    const hasTicks = tickRate && line;
    show(peakLabel, hasTicks ? `${duration(peak)} of ${duration(1000 / tickRate)}` : "–");
    peakLabel.dataset.kind = byId("chart", SVGElement).dataset.kind =
      peak * tickRate > 1000 ? "bad" : "";
  }
}
