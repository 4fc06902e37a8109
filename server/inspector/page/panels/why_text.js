// Turns the results of `why` into sentences. In them, "it" always means the object or the target,
// and never the sensor, which is the trigger or the interactor that should detect it.
import { clip, decimal, el, nameButton } from "../dom.js";
import { durationText } from "../time.js";

/**
 * @import { Child } from "../dom.js"
 * @import { RoomEvent } from "../connection.js"
 * @import { Solid } from "../room/entity.js"
 * @import { Room } from "../room/room.js"
 * @typedef {RoomEvent[string]} Fields a map within a reply
 * @typedef {{kind: "trigger" | "interactor", name: string, keys: Fields, room: Room}} Sensor
 */

/** @param {unknown} value */
const code = (value) => el("code", {}, clip([value].flat().join(", "), 500));

/**
 * @param {boolean} isGood
 * @param {RoomEvent} answer
 * @param {Child[]} words
 */
const paragraph = (isGood, { error }, ...words) =>
  el("p", { "data-kind": isGood ? "good" : "bad" }, ...words,
    ...(error ? [" A condition raised an error: ", code(error)] : []));

/** @param {number} metres */
function length(metres) {
  if (metres < 0.0001) return "under 0.1 mm";
  return metres < 0.1 ? `${decimal(metres * 1000, 1)} mm` : `${decimal(metres)} m`;
}

/**
 * @param {RoomEvent} answer
 * @param {Fields} keys the trigger's
 * @param {Room} room
 */
export function triggerAnswer(answer, keys, room) {
  /** @type {Sensor} */
  const sensor = { kind: "trigger", name: answer.entity, keys, room };
  const isInside = answer.cause === "inside";
  const claim = isInside ? [" is inside ", nameButton(sensor.name)]
    : [" is not in ", nameButton(sensor.name), ": ", ...explain(answer, sensor, answer.object)];
  return paragraph(isInside, answer, nameButton(answer.object), ...claim, ".",
    ...changeSinceEntry(answer, sensor));
}

/**
 * @param {RoomEvent} answer
 * @param {Fields} keys the interactor's
 * @param {RoomEvent} target the reply to a `query` of the interactable's entity
 * @param {Room} room
 */
export function focusAnswer(answer, keys, target, room) {
  const { cause, press } = answer;
  /** @type {Sensor} */
  const sensor = { kind: "interactor", name: press.interactor, keys, room };
  const [actor, object] = [nameButton(press.interactor), nameButton(press.target)];
  const outcome = press.accepted ? [acceptance(target.interactable ?? {})]
    : ["would be denied: ", ...denial(press, target.interactable ?? {})];
  const because = () => cause === "used" && !target.used
    ? [nameButton(answer.entity), " has used it already, and it has ", code("once_per_object")]
    : explain(answer, sensor, press.target);

  const isCandidate = cause === "other_focus" || cause === "unfocused";
  const words = cause === "focused"
    ? [" has ", object, ` in focus, ${press.accepted ? "and" : "but"} a press `, ...outcome]
    : [isCandidate ? " is not focusing " : " cannot focus ", object, ": ", ...because(),
      ...(isCandidate ? [". A press that names it ", ...outcome] : [])];
  return paragraph(cause === "focused" && press.accepted, answer, actor, ...words, ".",
    ...changeSinceEntry(answer, sensor));
}

/**
 * @param {RoomEvent} answer
 * @param {Solid} keys
 * @param {Child} exception a sentence for an object that passes although it is blocked
 */
export function solidAnswer(answer, { when = [], transparent }, exception) {
  const [solid, object] = [nameButton(answer.entity), nameButton(answer.object)];
  if (answer.cause === "blocked") {
    const holds = when.length > 0 && !answer.error;
    return paragraph(false, answer, solid, " blocks ", object,
      transparent && ", though not its sight",
      ...(holds ? [": the condition ", code(when.join(" and ")), " holds"] : []), ".", exception);
  }
  const because = answer.cause === "disabled" ? ["it is disabled"]
    : answer.cause === "nowhere" ? ["it has no position yet"]
      : answer.cause === "own_object" ? ["the two move together"]
        : ["the condition ", code(answer.condition), " does not hold"];
  return paragraph(true, answer, solid, " lets ", object, " through: ", ...because, ".");
}

/** @param {Fields} keys the interactable's */
const acceptance = ({ hold }) =>
  hold ? `would be accepted if it is held for ${durationText(hold)}` : "would be accepted";

/**
 * @param {Fields} press
 * @param {Fields} keys the interactable's
 * @returns {Child[]}
 */
function denial({ reason, condition, seconds, by }, keys) {
  switch (reason) {
    case "condition": return ["the condition ", code(condition), " does not hold"];
    case "cooldown": return [`its cooldown has ${durationText(seconds)} left`];
    case "busy": return [nameButton(by), " is holding it"];
    case "wrong_interactor":
      return ["it needs an interactor with ", code(`id: ${keys.interactor_id}`)];
    default: return [code(reason)];
  }
}

/**
 * Filters are judged on entry, so they may say something else by now.
 * @param {RoomEvent} answer
 * @param {Sensor} sensor
 * @returns {Child[]}
 */
function changeSinceEntry({ now, object }, sensor) {
  if (!now) return [];
  const change = now.passes ? [" It would pass now."]
    : [" If it entered now, it would be refused: ", ...explain(now, sensor, object), "."];
  if (sensor.keys.recheck)
    return [...change, " The trigger has ", code("recheck"), ", so the next tick judges it again."];
  return [...change, " Filters are judged only on entry",
    now.passes && ", so it must leave and come back", ".",
    ...(sensor.kind === "trigger"
      ? [" With ", code("recheck: true"), ", the trigger judges them in every tick."] : [])];
}

/**
 * @param {Fields} answer
 * @param {Sensor} sensor
 * @param {string} object
 * @returns {Child[]}
 */
function explain(answer, { kind, name, keys, room }, object) {
  const { cause, which, condition, by, now } = answer;
  const culprit = which === name ? `the ${kind}` : which === object ? "it" : nameButton(which);
  switch (cause) {
    case "distance":
      if (answer.too_high) return [`it is ${length(answer.too_high)} too high`];
      if (answer.too_low) return [`it is ${length(answer.too_low)} too low`];
      return [`it is ${length(answer.metres)} ${kind === "trigger" ? "away" : "out of reach"}`];
    case "no_shape": return [culprit, " has no shape"];
    case "nowhere": return [culprit, " has no position yet"];
    case "disabled":
      return [culprit, " is disabled", ...(which === name && keys.once
        ? [". It has ", code("once"), ", which disables it after its first entry"] : [])];
    case "own_object": return ["both belong to the same object"];
    case "owner": return [`it is the ${kind}'s owner`];
    case "static": return [`it is static, and the ${kind} ignores what is static`];
    case "trigger": return ["it is a trigger itself, and ", code("hits_triggers"), " is off"];
    case "layer": return ["it is on none of the layers [", code(keys.layers), "]"];
    case "tags":
      return [`it ${now ? "had" : "has"} none of the tags [`, code(keys.tags), "]",
        now && " when it entered"];
    case "condition":
      return ["the condition ", code(condition),
        now && kind === "trigger" ? " did not hold when it entered" : " does not hold"];
    case "dwell":
      return [`it must stay for ${keys.dwell} s, `,
        `and has ${durationText(answer.seconds ?? 0)} to go`];
    case "reset": return ["it has not left since the trigger was reset"];
    case "pending": return ["a reaction has just put it there, and the next tick tests it"];
    case "not_interactable": return ["it is not interactable"];
    case "used": return ["it is used up"];
    case "unseen": return ["its audience hides it from this player"];
    case "dropped":
      return [code("drop"), " or ", code("restart"), " excludes it until it has been out of reach"];
    case "angle": return [`it is more than ${keys.max_angle}° from straight ahead`];
    case "blocked": {
      const blocker = by ? nameButton(by) : "something";
      if (kind === "interactor") return [blocker, " is in the way"];
      return keys.sight && !room.entities.get(by)?.solid?.transparent
        ? [blocker, " hides it, and the trigger needs ", code("sight")]
        : ["it touches the trigger, but ", blocker, " is between the trigger and its core"];
    }
    case "other_focus": return [nameButton(by), " has the focus"];
    case "unfocused": return ["no focus has been chosen since an ", code("unfocus"), " command"];
    default: return [code(cause)];
  }
}
