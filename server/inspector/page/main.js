// The inspector's entry point. A Session keeps the Room model up to date, and the map and the
// panels show it.
import { readAddress, viewAs } from "./address.js";
import { byId, show } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { forgetToken } from "./login.js";
import { Camera } from "./map/camera.js";
import { Cut } from "./map/cut.js";
import { MapView } from "./map/map.js";
import { Details } from "./panels/details.js";
import { Feed, belongsInFeed } from "./panels/feed.js";
import { Gates } from "./panels/gates.js";
import { Header } from "./panels/header.js";
import { List } from "./panels/list.js";
import { statusOf } from "./panels/status.js";
import { TestPlayers } from "./panels/test_players.js";
import { ViewpointBanner } from "./panels/viewpoint_banner.js";
import { Why } from "./panels/why.js";
import { showWorldFaults } from "./panels/world_faults.js";
import { Room } from "./room/room.js";
import { Session } from "./session.js";
import { View } from "./view.js";

/** @import { RoomEvent } from "./connection.js" */

const PANELS_MS = 200, NOTICE_MS = 6000;

const room = new Room(), view = new View(), camera = new Camera(), cut = new Cut(room, view);
const session = new Session(room, handleEvent, (listing) => header.sample(listing));
const header = new Header(session), banner = new ViewpointBanner(session);
const feed = new Feed(session, view);
const why = new Why(session, view, (name) => testPlayers.has(name) && !testPlayers.obey);
const testPlayers = new TestPlayers(session, view, camera, cut, {
  added(name) {
    why.askAbout(name);
    cut.moveTo(name);
    updatePanels(true);
  },
  refused(text) {
    refusal = { text, until: performance.now() + NOTICE_MS };
  },
});
const map = new MapView(room, view, camera, cut, testPlayers);
const panels = [new List(room, view), new Details(session, view), new Gates(room)];

let refusal = { text: "", until: 0 };
let shownVersion = -1, fitted = false, chosenRoom = "";

/** @param {RoomEvent} event */
function handleEvent(event) {
  if (!belongsInFeed(event)) return;
  feed.handleEvent(event);
  header.countEvent();
}

function updatePanels(always = false) {
  if (document.hidden) return;
  if (room.complete && !fitted) map.fit();
  fitted ||= room.complete;
  const status = statusOf(session);
  header.update(status);
  banner.update();
  testPlayers.update();
  feed.update();
  showWorldFaults(session.server.worldFaults);
  show(byId("notice", HTMLElement), ...status.notice,
    status.kind === "good" && performance.now() < refusal.until && refusal.text);
  why.update(status.kind === "good"); // time changes its answer without any event
  if (!always && room.version === shownVersion) return;
  shownVersion = room.version;
  for (const panel of panels) panel.update();
}

function enterRoom() {
  const address = readAddress();
  chosenRoom = address.room;
  fitted = false;
  session.choose(address.room, address.as);
  testPlayers.despawnAll();
  header.clear();
  feed.reset();
  cut.reset();
  refusal.until = 0;
  // These panels show the room's answers, which a room that cannot be joined never gives.
  for (const id of ["details", "why"]) show(byId(id, HTMLElement));
  for (const id of ["why-subject", "why-actor"]) byId(id, HTMLInputElement).value = "";
  view.set({ selected: "" });
}

/** Another view of the same room keeps the camera, the selection and the test players. */
function followAddress() {
  const address = readAddress();
  if (address.room !== chosenRoom) return enterRoom();
  session.choose(session.roomName, address.as);
  feed.reset();
}

view.addEventListener("change", () => updatePanels(true));
addEventListener("hashchange", followAddress);
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.id === "rejoin") enterRoom();
  if (target instanceof Element && target.id === "change-token") forgetToken();
  if (target instanceof Element && target.id === "view-as") viewAs(view.selected);
  const name = target instanceof Element && target.closest("[data-entity]")
    ?.getAttribute("data-entity");
  if (name) view.reveal(name === "$world" ? "" : name);
});
listenToKeys(view, map, testPlayers);
setInterval(updatePanels, PANELS_MS);
enterRoom();
session.run();
