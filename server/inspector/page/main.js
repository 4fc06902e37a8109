// The inspector's entry point. A Session keeps the Room model up to date, and the map and the
// panels show it.
import { readAddress, viewAs } from "./address.js";
import { byId, el, show } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { Camera } from "./map/camera.js";
import { Cut } from "./map/cut.js";
import { MapView } from "./map/map.js";
import { Details } from "./panels/details.js";
import { Feed, belongsInFeed } from "./panels/feed.js";
import { Gates } from "./panels/gates.js";
import { Header } from "./panels/header.js";
import { List } from "./panels/list.js";
import { redirectNotice } from "./panels/redirect_notice.js";
import { TestPlayers } from "./panels/test_players.js";
import { ViewpointBanner } from "./panels/viewpoint_banner.js";
import { Why } from "./panels/why.js";
import { Room } from "./room/room.js";
import { Session } from "./session.js";
import { View } from "./view.js";

/** @import { RoomEvent } from "./connection.js" */

const PANELS_MS = 200, NOTICE_MS = 6000;

const room = new Room(), view = new View(), camera = new Camera(), cut = new Cut(room, view);
const session = new Session(room, handleEvent, (listing) => header.sample(listing));
const header = new Header(session), banner = new ViewpointBanner(session), feed = new Feed(view);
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
const panels = [new List(room, view), new Details(session, view), new Gates(room), why];

let refusal = { text: "", until: 0 };
let shownVersion = -1, fitted = false, chosenRoom = "";

/** @param {RoomEvent} event */
function handleEvent(event) {
  if (!belongsInFeed(event)) return;
  feed.handleEvent(event);
  header.countEvent();
}

function notice() {
  const { live, problem, redirect, deleted, roomName } = session;
  if (deleted) return ["The room was deleted. ", el("button", { id: "rejoin" }, "Open it again")];
  if (redirect) return redirectNotice(redirect, roomName);
  return [live ? performance.now() < refusal.until && refusal.text : problem];
}

function updatePanels(always = false) {
  if (document.hidden) return;
  if (room.complete && !fitted) map.fit();
  fitted ||= room.complete;
  header.update();
  banner.update();
  testPlayers.update();
  feed.update();
  show(byId("notice", HTMLElement), ...notice());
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
  feed.clear();
  cut.reset();
  view.set({ selected: "" });
}

/** Another view of the same room keeps the camera, the selection and the test players. */
function followAddress() {
  const address = readAddress();
  if (address.room !== chosenRoom) return enterRoom();
  session.choose(session.roomName, address.as);
  feed.clear();
}

view.addEventListener("change", () => updatePanels(true));
addEventListener("hashchange", followAddress);
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.id === "rejoin") enterRoom();
  if (target instanceof Element && target.id === "view-as") viewAs(view.selected);
  const name = target instanceof Element && target.closest("[data-entity]")
    ?.getAttribute("data-entity");
  if (name) view.reveal(name === "$world" ? "" : name);
});
listenToKeys(view, map, testPlayers);
setInterval(updatePanels, PANELS_MS);
enterRoom();
session.run();
