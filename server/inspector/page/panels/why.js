// The Why panel. It turns the result of the `why` command into a sentence, and keeps it up to date.
import { byId, clip, decimal, el, nameButton, show } from "../dom.js";
import { coalesced } from "./coalesced.js";

/**
 * @import { Child } from "../dom.js"
 * @import { RoomEvent } from "../connection.js"
 * @import { Entity } from "../room/entity.js"
 * @import { Session } from "../session.js"
 * @import { View } from "../view.js"
 * @typedef {"trigger" | "interactor"} Sensor the kind of component that should detect the object
 */

const MAX_SUGGESTIONS = 50;

/** Whether the entity can fire, be used or block. @param {Entity} entity */
const isSubject = ({ survey }) => Boolean(survey.trigger || survey.interactable || survey.solid);
/** Whether the entity can set off a subject. @param {Entity} entity */
const isActor = ({ kind, survey }) => kind === "player" || (kind === "body" && !survey.object);
/** @param {unknown} value */
const code = (value) => el("code", {}, clip([value].flat().join(", "), 500));

export class Why {
  #subject = byId("why-subject", HTMLInputElement);
  #actor = byId("why-actor", HTMLInputElement);

  /**
   * @param {Session} session
   * @param {View} view
   * @param {(name: string) => boolean} isTestPlayer
   */
  constructor(session, view, isTestPlayer) {
    this.session = session;
    this.isTestPlayer = isTestPlayer;
    this.#suggestNames(this.#subject, isSubject);
    this.#suggestNames(this.#actor, isActor);
    view.addEventListener("select", () => {
      const entity = session.room.entities.get(view.selected);
      if (entity && isActor(entity)) this.#actor.value = entity.name;
      else if (entity && isSubject(entity)) this.#subject.value = entity.name;
    });
  }

  /** @param {string} name */
  askAbout(name) {
    this.#actor.value = name;
  }

  update = coalesced(async () => {
    const subject = this.#subject.value, actor = this.#actor.value;
    const answers = await Promise.all(this.#questions(subject, actor));
    if (subject !== this.#subject.value || actor !== this.#actor.value) return;
    if (answers.every(Boolean)) show(byId("why", HTMLElement), ...answers);
  });

  /**
   * @param {HTMLInputElement} input
   * @param {(entity: Entity) => boolean} fits
   */
  #suggestNames(input, fits) {
    input.onfocus = input.oninput = () => {
      const typed = input.value.toLowerCase(), options = [];
      for (const entity of this.session.room.entities.values()) {
        if (fits(entity) && entity.name.toLowerCase().includes(typed))
          options.push(el("option", { value: entity.name }));
        if (options.length === MAX_SUGGESTIONS) break;
      }
      input.list?.replaceChildren(...options);
      this.update();
    };
  }

  /**
   * @param {string} subject
   * @param {string} actor
   * @returns {(Child | Promise<Child>)[]}
   */
  #questions(subject, actor) {
    const { room } = this.session, survey = room.entities.get(subject)?.survey;
    if (!subject || !actor)
      return [note("Select a player and a trigger or solid, to see why it fires or blocks.")];
    const unknown = [subject, actor].find((name) => !room.entities.has(name));
    if (unknown) {
      const start = room.viewpoint ? "No entity in view is named " : "No entity is named ";
      return [note(start, el("bdi", {}, unknown), ".")];
    }

    const questions = [], interactor = room.interactorOf(actor)?.name;
    if (survey?.trigger) questions.push(this.#ask("trigger", subject, actor));
    if (survey?.interactable) {
      questions.push(interactor ? this.#ask("interactor", interactor, subject)
        : note(nameButton(actor), " has no interactor, so it can focus nothing."));
    }
    // `why` on a trigger is about the trigger, so such a solid is named second. If it may be part
    // of an interactable too, that question is about the focus, and there is no way to ask.
    if (survey?.solid && !(survey.trigger && (survey.interactable || survey.parent)))
      questions.push(this.#askSolid(subject, actor, Boolean(survey.trigger)));
    if (questions.length > 0) return questions;
    return [note(nameButton(subject), " is not a trigger, an interactable or a solid.")];
  }

  /**
   * @param {string} entity
   * @param {string} object
   * @param {boolean} swapped
   */
  async #askSolid(entity, object, swapped) {
    const answer = await this.session.call(
      swapped ? { op: "why", entity: object, object: entity } : { op: "why", entity, object });
    if (answer?.ev !== "result") return answer && note(answer.message);
    const [solidName, objectName] = [nameButton(entity), nameButton(object)];
    if (answer.cause !== "blocked") {
      const reason = answer.cause === "disabled" ? ["it is disabled"]
        : answer.cause === "nowhere" ? ["it has no position yet"]
          : this.#reason(answer, "trigger", {});
      return el("p", { "data-kind": "good" }, solidName, " lets ", objectName, " through: ",
        ...reason, ".");
    }
    const { when = [], transparent } = this.session.room.entities.get(entity)?.solid ?? {};
    return el("p", { "data-kind": "bad" }, solidName, " blocks ", objectName,
      transparent && ", though not its sight",
      ...(when.length > 0 ? [": the condition ", code(when.join(" and ")), " holds"] : []), ".",
      this.isTestPlayer(object) && " A test player is moved through solids all the same.");
  }

  /**
   * @param {Sensor} sensor
   * @param {string} entity
   * @param {string} object
   */
  async #ask(sensor, entity, object) {
    const answer = await this.session.call({ op: "why", entity, object });
    if (answer?.ev !== "result") return answer && note(answer.message);
    const [sensorName, objectName] = [nameButton(entity), nameButton(object)];
    if (answer.cause === "inside" && sensor === "trigger")
      return el("p", { "data-kind": "good" }, objectName, " is inside ", sensorName, ".");
    if (answer.cause === "focused")
      return el("p", { "data-kind": "good" }, sensorName, " has ", objectName, " in focus.");

    const needsSettings = ["tags", "layer", "dwell", "angle", "blocked"].includes(answer.cause);
    const settings = needsSettings
      ? (await this.session.call({ op: "query", entity }))?.[sensor] : {};
    const claim = sensor === "trigger" ? [objectName, " is not in ", sensorName]
      : [sensorName, " cannot focus ", objectName];
    if (answer.cause === "unfocused" || answer.cause === "other_focus")
      claim[1] = " is not focusing ";
    return settings && el("p", { "data-kind": "bad" }, ...claim, ": ",
      ...this.#reason(answer, sensor, settings), ".");
  }

  /**
   * Explains the cause. In the sentences, "it" always means the object, never the sensor.
   * @param {RoomEvent} answer
   * @param {Sensor} sensor
   * @param {Record<string, unknown>} settings from a `query` of the sensor
   * @returns {Child[]}
   */
  #reason({ cause, entity, collider, metres, condition, by }, sensor, settings) {
    const { entities } = this.session.room, sensorEntity = entities.get(entity);
    const component = sensorEntity?.survey[sensor];
    const culprit = (/** @type {unknown} */ sensorIsOk) => (sensorIsOk ? "it" : `the ${sensor}`);
    switch (cause) {
      case "distance": {
        const gap = metres < 0.1 ? `${decimal(metres * 1000, 1)} mm` : `${decimal(metres)} m`;
        return [`it is ${gap} ${direction(sensor, sensorEntity, entities.get(collider), metres)}`];
      }
      case "no_shape":
        return [`${culprit(component?.footprint ?? sensorEntity?.survey.footprint)} has no shape`];
      case "nowhere": return [`${culprit(sensorEntity?.placed)} has no position yet`];
      case "disabled": return [`${culprit(component?.on)} is disabled`];
      case "own_object": return ["both belong to the same object"];
      case "owner": return [`it is the ${sensor}'s owner`];
      case "static": return [`it is static, and the ${sensor} ignores what is static`];
      case "trigger": return ["it is a trigger itself, and ", code("hits_triggers"), " is off"];
      case "layer": return ["it is on none of the layers [", code(settings.layers), "]"];
      case "tags": return ["it has none of the tags [", code(settings.tags), "]"];
      case "condition": return ["the condition ", code(condition), " did not hold"];
      case "dwell": return [`it has not yet stayed for ${settings.dwell} s`];
      case "reset": return ["it has not left since the trigger was reset"];
      case "pending": return ["a reaction has just put it there, and the next tick tests it"];
      case "not_interactable": return ["it is not interactable"];
      case "used": return ["it is used up"];
      case "unseen": return ["its audience hides it from this player"];
      case "dropped": return ["it was dropped, and must first leave and come back"];
      case "angle": return [`it is more than ${settings.max_angle}° from straight ahead`];
      case "blocked": {
        const blocker = by ? nameButton(by) : "something";
        if (sensor === "interactor") return [blocker, " is in the way"];
        return settings.sight ? [blocker, " hides it, and the trigger needs ", code("sight")]
          : ["it touches the trigger, but ", blocker, " is between the trigger and its core"];
      }
      case "other_focus": return [nameButton(by), " has the focus"];
      case "unfocused": return ["the ", code("unfocus"), " command took the focus away"];
      default: return [code(cause)];
    }
  }
}

/**
 * A purely vertical gap does not show on the map, so the sentence says "too high" or "too low".
 * @param {Sensor} sensor
 * @param {Entity | undefined} sensorEntity
 * @param {Entity | undefined} collider
 * @param {number} metres
 */
function direction(sensor, sensorEntity, collider, metres) {
  if (sensorEntity && collider) {
    const area = sensor === "trigger" ? sensorEntity.triggerArea : sensorEntity.interactorArea;
    const { low, high } = area ?? sensorEntity.body;
    const rise = collider.elevation - sensorEntity.elevation;
    if (rise + collider.body.low - high > 0.99 * metres) return "too high";
    if (low - rise - collider.body.high > 0.99 * metres) return "too low";
  }
  return sensor === "trigger" ? "away" : "out of reach";
}

/** @param {Child[]} children */
const note = (...children) => el("p", { class: "muted" }, ...children);
