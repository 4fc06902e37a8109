// The banner that says whose view of the room the page shows.
import { viewAs } from "../address.js";
import { byId, el, nameButton, show } from "../dom.js";

/** @import { Session } from "../session.js" */

export class ViewpointBanner {
  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    byId("whole-room", HTMLElement).onclick = () => viewAs("");
  }

  update() {
    const { viewAs: name, room } = this.session;
    byId("viewpoint", HTMLElement).hidden = !name;
    const isAbsent = room.complete && !room.entities.has(name);
    show(byId("viewpoint-text", HTMLElement), "You see and hear the room as ", nameButton(name),
      ".", isAbsent && el("span", {}, " It is not in the room, or is hidden from itself."));
  }
}
