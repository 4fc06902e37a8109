// The Why panel. It chooses the questions for the `why` command, and keeps asking them.
import { byId, el, nameButton, show } from "../dom.js";
import { coalesced } from "./coalesced.js";
import { focusAnswer, solidAnswer, triggerAnswer } from "./why_text.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Entity } from "../room/entity.js"
 * @import { Session } from "../session.js"
 * @import { View } from "../view.js"
 */

const MAX_SUGGESTIONS = 50;

/** Whether the entity can fire, be used or block. @param {Entity} entity */
const isSubject = ({ survey }) => Boolean(survey.trigger || survey.interactable || survey.solid);
/** Whether the entity is an object that can set off a subject. @param {Entity} entity */
const isActor = ({ kind, survey }) => !survey.object &&
  (kind === "player" || kind === "body" || (kind === "marker" && Boolean(survey.children)));

export class Why {
  #subject = byId("why-subject", HTMLInputElement);
  #actor = byId("why-actor", HTMLInputElement);

  /**
   * @param {Session} session
   * @param {View} view
   * @param {(name: string) => boolean} ignoresSolids
   */
  constructor(session, view, ignoresSolids) {
    this.session = session;
    this.ignoresSolids = ignoresSolids;
    this.#suggestNames(this.#subject, isSubject);
    this.#suggestNames(this.#actor, isActor);
    view.addEventListener("select", () => {
      const entity = session.room.entities.get(view.selected);
      if (entity) this.#fillWith(entity);
    });
  }

  /** @param {string} name */
  askAbout(name) {
    this.#actor.value = name;
  }

  /** @param {boolean} isRoomAnswering if not, the last answer may have become untrue */
  update(isRoomAnswering) {
    if (isRoomAnswering || !this.#subject.value || !this.#actor.value) this.#ask();
    else show(byId("why", HTMLElement), waiting());
  }

  #ask = coalesced(async () => {
    const subject = this.#subject.value, actor = this.#actor.value;
    const answers = await Promise.all(this.#questions(subject, actor));
    if (subject !== this.#subject.value || actor !== this.#actor.value) return;
    show(byId("why", HTMLElement), ...(answers.every(Boolean) ? answers : [waiting()]));
  });

  /** A child collider stands for its object, or for its interactable. @param {Entity} entity */
  #fillWith(entity) {
    const object = this.session.room.entities.get(entity.survey.object ?? "") ?? entity;
    if (entity.kind !== "player" && isSubject(entity)) {
      this.#subject.value = entity.name;
      return;
    }
    const isPlayer = entity.kind === "player" || object.kind === "player";
    const subject = !isPlayer && (this.#interactableOf(entity) ?? (isSubject(object) && object));
    if (subject) this.#subject.value = subject.name;
    else if (isPlayer || isActor(object)) this.#actor.value = object.name;
  }

  /**
   * The nearest interactable among the entity and its ancestors.
   * @param {Entity | undefined} entity
   */
  #interactableOf(entity) {
    while (entity && !entity.survey.interactable)
      entity = this.session.room.entities.get(entity.survey.parent ?? "");
    return entity;
  }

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
      this.#ask();
    };
  }

  /**
   * @param {string} subject
   * @param {string} actor
   * @returns {(Child | Promise<Child>)[]} an answer is undefined if the connection was lost
   */
  #questions(subject, actor) {
    const { room, live } = this.session, entity = room.entities.get(subject);
    if (!subject || !actor)
      return [note("Select a player and a trigger or solid, to see why it fires or blocks.")];
    if (!entity || !room.entities.has(actor)) {
      const start = room.viewpoint ? "No entity in view is named " : "No entity is named ";
      const name = el("bdi", {}, entity ? actor : subject);
      return [live && room.complete ? note(start, name, ".") : waiting()];
    }

    const questions = [], target = this.#interactableOf(entity);
    if (entity.survey.trigger) questions.push(this.#askTrigger(subject, actor));
    if (target) questions.push(this.#askFocus(target.name, actor));
    if (entity.solid) questions.push(this.#askSolid(entity, actor));
    if (questions.length > 0) return questions;
    return [note(nameButton(subject), " is not a trigger, an interactable or a solid.")];
  }

  /** @param {string} entity */
  #query(entity) {
    return this.session.call({ op: "query", entity });
  }

  /**
   * @param {string} entity
   * @param {string} object
   */
  async #askTrigger(entity, object) {
    const [answer, keys] = await Promise.all([
      this.session.call({ op: "why", entity, object, about: "trigger" }), this.#query(entity)]);
    if (answer?.ev !== "result") return answer && note(answer.message);
    return keys && triggerAnswer(answer, keys.trigger ?? {}, this.session.room);
  }

  /**
   * @param {string} target
   * @param {string} actor
   */
  async #askFocus(target, actor) {
    const answer = await this.session.call(
      { op: "why", entity: actor, object: target, about: "focus" });
    if (answer?.ev !== "result") return answer && note(answer.message);
    if (!answer.press) return waiting(); // a component was removed in that tick
    const [actorKeys, targetKeys] =
      await Promise.all([this.#query(answer.press.interactor), this.#query(target)]);
    return actorKeys && targetKeys &&
      focusAnswer(answer, actorKeys.interactor ?? {}, targetKeys, this.session.room);
  }

  /**
   * @param {Entity} solid
   * @param {string} object
   */
  async #askSolid(solid, object) {
    const answer =
      await this.session.call({ op: "why", entity: solid.name, object, about: "solid" });
    if (answer?.ev !== "result") return answer && note(answer.message);
    const isPlayer = this.session.room.entities.get(object)?.kind === "player";
    const exception = this.ignoresSolids(object)
      ? " A test player is moved through solids all the same."
      : !isPlayer && " Solids stop only the moves that a player makes, and not a backend's.";
    return solidAnswer(answer, solid.solid ?? {}, exception);
  }
}

/** @param {Child[]} children */
const note = (...children) => el("p", { class: "muted" }, ...children);
const waiting = () => note("Waiting for the server.");
