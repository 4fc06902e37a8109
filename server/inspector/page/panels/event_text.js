// Turns an event into a short sentence for the feed.
import { clip, decimal } from "../dom.js";
import { dateAndClockText, durationText } from "../time.js";

/**
 * @import { RoomEvent } from "../connection.js"
 * @typedef {string | {name: string}} Word
 */

const MAX_CHARACTERS = 1000;

/**
 * For each kind, a colour from the style sheet and a template. <field> is an entity's name, and
 * {field} is any other value. A part in [] is left out if its field is missing.
 * @type {Record<string, [string, string] | undefined>}
 */
const FORMATS = {
  enter: ["occupied", "<object> entered <trigger>"],
  exit: ["trigger", "<object> left <trigger>[ · {reason}]"],
  stay: ["", "<object> is still in <trigger>"],
  empty: ["trigger", "<trigger> is empty"],
  activate: ["good", "<controller> was activated[ by <trigger>]"],
  deactivate: ["", "<controller> was deactivated[ by <trigger>]"],
  focus: ["interactable", "<object> focused[ <target>][ · {prompt}]"],
  unfocus: ["", "<object> stopped focusing[ <target>][ · {reason}]"],
  hold: ["interactable", "<object> began to hold <target>, for {seconds}"],
  hold_end: ["", "<object> let go of <target>"],
  interact: ["good", "<object> used <target>"],
  used: ["good", "<target> was used up"],
  denied: ["bad", "<object> was denied[ <target>][ {action}] · {reason}[ · by <by>]" +
    "[ · {condition}][ · {seconds} left]"],
  denials_omitted: ["bad", "<object> had more denials, which were left out · {count}"],
  act: ["good", "<entity> did {name}[ · rewound {rewind} s]"],
  hit: ["occupied", "<entity> hit <target> with {name} at {pos}"],
  attached: ["player", "<entity> got on[ <carrier>] · {mode}"],
  detached: ["player", "<entity> got off[ <carrier>]"],
  arrived: ["", "<entity> arrived at point {point}"],
  spawned: ["player", "<entity> was spawned[ from {prefab}]"],
  despawned: ["", "<entity> was despawned"],
  appeared: ["player", "<entity> came into view"],
  disappeared: ["", "<entity> went out of view"],
  left: ["player", "<entity> left the room with {vars} · {reason}"],
  evicted: ["bad", "<entity> was evicted with {vars}"],
  kicked: ["bad", "<entity> was kicked[ · account {account}][ · {reason}]" +
    "[ · banned until {banned_until}]"],
  unbanned: ["good", "<entity> was unbanned[ · account {account}]"],
  configured: ["", "<entity> was configured"],
  enabled: ["", "<entity> was enabled[ · {component}]"],
  disabled: ["", "<entity> was disabled[ · {component}]"],
  restarted: ["", "<entity> was restarted"],
  tagged: ["", "<entity> got the tag {tag}"],
  untagged: ["", "<entity> lost the tag {tag}"],
  teleported: ["player", "<entity> jumped to {pos}"],
  changed: ["player", "<entity> · {var} = {value}"],
  gate: ["occupied", "{graph} · {gate} is {triggered}[ for <entity>]"],
  run: ["", "{graph} ran {root}[ for <entity>]"],
  emit: ["good", "{name}[ · <entity>][ · {data}]"],
  error: ["bad", "[<entity> · ]{message}"],
  welcome: ["good", "Connected to {room}"],
};

export const KINDS = Object.keys(FORMATS).sort();

/** @param {string} kind */
export const colourOf = (kind) => FORMATS[kind]?.[0] ?? "";

/**
 * @param {RoomEvent} event
 * @param {string} field
 */
function textOf(event, field) {
  const value = event[field];
  if (field === "triggered") return value ? "triggered" : "reset";
  if (field === "pos") return value.map((/** @type {number} */ part) => decimal(part)).join(", ");
  if (field === "rewind") return decimal(value, 3);
  if (field === "seconds") return durationText(value);
  if (field === "banned_until") return dateAndClockText(value * 1000);
  const plain = typeof value === "string" && field !== "value";
  return clip(plain ? value : JSON.stringify(value), MAX_CHARACTERS);
}

/**
 * @param {string} template
 * @returns {{optional: boolean, parts: string[], field: string}[]}
 */
function parse(template) {
  return template.split(/[[\]]/).map((segment, i) => {
    const parts = segment.split(/([<{]\w+)[>}]/);
    return { optional: i % 2 === 1, parts, field: parts[1]?.slice(1) };
  });
}

const TEMPLATES = new Map(
  Object.entries(FORMATS).map(([kind, format]) => [kind, parse(format?.[1] ?? "")]));

/** These replace the template of a `teleported` that corrects a player's move. */
const TOO_FAST = parse("<entity> moved too fast, and was put back at {pos}");
const OUT_OF_BOUNDS = parse("<entity> tried to leave the room's bounds, and was put back at {pos}");
const BLOCKED = parse("<entity> was blocked[ by <by>], and put back at {pos}");
const SCALED = parse("<entity> reached its final scale");
const TRUNCATED = "The server has left out its details, because they nest too deeply.";

/** @param {ReturnType<typeof parse>} template */
const ownWordsOf = (template) =>
  template.flatMap(({ parts }) => parts.filter((_, i) => i % 2 === 0)).join(" ").toLowerCase();

/** What sentences may say that their events do not, by kind. */
const OWN_WORDS = [
  ...[...TEMPLATES].map(([kind, template]) => [kind, ownWordsOf(template)]),
  ...[TOO_FAST, OUT_OF_BOUNDS, BLOCKED].map((template) => ["teleported", ownWordsOf(template)]),
  ["arrived", ownWordsOf(SCALED)],
  ["gate", "triggered reset"],
  ["", "true false null min"],
];

/**
 * Whether a line that has this text always got it from a text of its event, or from its kind. Such
 * a text can be searched for on the server.
 * @param {string} text in lower case
 */
export const isAlwaysInEvent = (text) => !/^[\de:-]+$/.test(text) &&
  OWN_WORDS.every(([kind, words]) => kind.includes(text) || !words.includes(text));

/** @param {RoomEvent} event */
function templateOf({ ev, reason, by, point }) {
  if (ev === "arrived" && !point) return SCALED;
  if (ev !== "teleported" || reason === "teleport") return TEMPLATES.get(ev);
  if (reason === "too_fast") return TOO_FAST;
  return by === "$bounds" ? OUT_OF_BOUNDS : BLOCKED;
}

/**
 * @param {RoomEvent} event
 * @param {string} field
 */
const isObvious = ({ ev, reason, account, entity }, field) =>
  (field === "reason" && reason === "left" && ev !== "kicked") ||
  (field === "account" && account === entity);

/**
 * @param {RoomEvent} event
 * @returns {Word[]}
 */
export function describeEvent(event) {
  if (event.truncated) return [TRUNCATED];
  const template = templateOf(event);
  if (!template) return [clip(JSON.stringify(event), MAX_CHARACTERS)];
  /** @type {Word[]} */
  const words = [];
  for (const { optional, parts, field } of template) {
    if (optional && (isObvious(event, field) || (event[field] ?? null) === null)) continue;
    parts.forEach((part, i) => {
      if (i % 2 === 0) words.push(part);
      else if (part[0] === "<") words.push({ name: event[part.slice(1)] ?? "" });
      else words.push(textOf(event, part.slice(1)));
    });
  }
  return words;
}
