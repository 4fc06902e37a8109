// Chooses the `seen_tick` of a press or an action. The view shows a motion at the draw clock's
// tick, but anything else as last reported, so the tick is that of the object which the player aims
// at.
import type { Vec3 } from "./messages.js";
import { MAX_HIERARCHY } from "./placement.js";
import { distance, dot, minus } from "./pose.js";
import type { View } from "./view.js";
import type { VisibleObject } from "./visible_object.js";

const AT_REST_SECONDS = 1; // without a report

export interface Aim {
  player: string;
  carrier: string | undefined;
  /** Where the player is in the world. */
  from: Vec3 | undefined;
  target?: string | undefined;
  dir?: Vec3 | undefined;
}

function isMoving({ clock }: View, object: VisibleObject | undefined): object is VisibleObject {
  return object?.pos !== undefined &&
    object.poseTick >= clock.tick - AT_REST_SECONDS * clock.tickRate;
}

function isPartOf(view: View, player: string, object: VisibleObject): boolean {
  let name: string | undefined = object.entity;
  for (let depth = 0; name !== undefined && name !== player && depth < MAX_HIERARCHY; depth++)
    name = view.objects.get(name)?.parent;
  return name === player;
}

// Lower is better. With a direction, it grows with the angle.
function aimError(from: Vec3, dir: Vec3 | undefined, to: Vec3): number {
  const length = distance(from, to);
  return dir ? -dot(minus(to, from), dir) / (length || 1) : length;
}

function findAimedAt(view: View, { player, from, dir }: Aim): VisibleObject | undefined {
  let best: VisibleObject | undefined, lowest = Infinity;
  for (const object of view.objects.values()) {
    const { pos } = object;
    const error = from && pos && isMoving(view, object) ? aimError(from, dir, pos) : Infinity;
    if (error < lowest && !isPartOf(view, player, object)) [best, lowest] = [object, error];
  }
  return best;
}

export function chooseSeenTick(view: View, aim: Aim): number {
  const seen = aim.target === undefined ? findAimedAt(view, aim) : view.objects.get(aim.target);
  // The server rewinds the player's carrier too, so a target at rest leaves the choice to it.
  const carrier = aim.carrier === undefined ? undefined : view.objects.get(aim.carrier);
  return [seen, carrier].find((object) => isMoving(view, object))?.poseTick ?? view.clock.tick;
}
