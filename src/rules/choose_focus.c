/* Chooses what each interactor focuses. A change only marks the interactor as dirty, and the choice
 * is made once all changes of that instant are known. */
#include "rules/rules.h"

void tl_mark_focus_dirty(tl_world *world, tl_interactor *interactor)
{
    if (!interactor->focus_dirty)
        TL_APPEND(&world->heap, world->rules.dirty_interactors) = interactor->sensor.base.entity;
    interactor->focus_dirty = true;
}

void tl_mark_focus_dirty_around(tl_world *world, const tl_entity *target)
{
    TL_EACH_LINKED (tl_presence, presence, target->presences, in_entity)
        if (tl_is_area(presence->sensor))
            tl_mark_focus_dirty(world, (tl_interactor *)presence->sensor);
}

void tl_recheck_seen_candidates(tl_world *world, tl_entities tree)
{
    TL_EACH (entity, tree) {
        tl_mark_focus_dirty_around(world, *entity);
        if (tl_interactor_of(*entity))
            tl_mark_focus_dirty(world, tl_interactor_of(*entity));
    }
}

void tl_area_begin_contact(tl_world *world, tl_interactor *interactor, tl_entity *collider)
{
    tl_contact *contact = tl_contact_create(world, &interactor->sensor, collider);
    tl_filter_result filter_result = tl_filter_collider(world, &interactor->sensor, collider);
    if (filter_result.cause) {
        tl_debug_log(world, &interactor->sensor.base, "refuses", collider,
                     tl_cause_names[filter_result.cause]);
        tl_contact_refuse(world, contact, filter_result);
        return;
    }
    tl_contact_admit(world, contact, tl_interactable_entity_of(collider));
    tl_mark_focus_dirty(world, interactor);
}

void tl_area_end_contact(tl_world *world, tl_contact *contact, tl_reason reason)
{
    tl_presence *presence = contact->presence;
    tl_contact_destroy(world, contact);
    if (!presence)
        return;
    bool moved = reason == TL_REASON_TELEPORTED || reason == TL_REASON_FILTERED;
    presence->exit_reason = moved ? TL_REASON_LEFT : reason;
    presence->forced &= presence->collider_count > 0;
    tl_mark_focus_dirty(world, (tl_interactor *)presence->sensor);
}

static tl_reason unfocus_reason(tl_cause cause, const tl_presence *presence)
{
    if (cause == TL_CAUSE_DISABLED)
        return TL_REASON_DISABLED;
    if (cause == TL_CAUSE_USED)
        return TL_REASON_USED;
    return cause == TL_CAUSE_DISTANCE && presence->exit_reason ? presence->exit_reason
                                                               : TL_REASON_LEFT;
}

/* Angle, sight, distance and conditions can change without a crossing, so they are checked in every
 * tick. */
static void schedule_poll(tl_world *world, tl_interactor *interactor, const tl_presence *presence)
{
    const tl_interactor_def *def = &interactor->sensor.base.spec->interactor;
    if (interactor->polled ||
        !(def->has_max_angle || def->blocked_by.count || tl_solids_can_hide_from(world, def) ||
          def->prefer == TL_PREFER_NEAREST ||
          tl_interactable_def_of(presence->entity)->focus_when.count > 0))
        return;
    interactor->polled = true;
    TL_APPEND(&world->heap, world->rules.polled_interactors) = interactor->sensor.base.entity;
}

/* The table's order has no effect, because polled interactors are updated oldest first. */
void tl_poll_all_candidates(tl_world *world)
{
    uint32_t cursor = 0;
    for (const tl_presence *presence;
         (presence = tl_table_next(&world->rules.contacts.presences, &cursor));)
        if (presence->candidate)
            schedule_poll(world, (tl_interactor *)presence->sensor, presence);
}

typedef struct lost_candidate {
    tl_entity *target;
    tl_reason reason;
} lost_candidate;

typedef TL_ARRAY(lost_candidate) lost_candidates;

static lost_candidates update_candidates(tl_world *world, tl_interactor *interactor)
{
    lost_candidates losses = {0};
    TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor) {
        tl_cause cause =
            presence->forced
                ? TL_CAUSE_NONE
                : tl_evaluate_candidate(world, interactor, presence->entity, false).cause;
        if (cause == TL_CAUSE_NONE || cause >= TL_CAUSE_ANGLE || cause == TL_CAUSE_CONDITION)
            schedule_poll(world, interactor, presence);
        if (cause && (presence->candidate || presence->collider_count == 0)) {
            TL_APPEND_IN(world->scratch, losses) =
                (lost_candidate){presence->entity, unfocus_reason(cause, presence)};
        } else if (!cause && !presence->candidate) {
            presence->candidate = presence->new_candidate = true;
            presence->since = ++world->rules.focus_counter;
        }
    }
    return losses;
}

typedef struct best_candidate {
    tl_presence *best;
    double priority, distance;
} best_candidate;

/* The highest priority wins, then the shortest distance, then the earliest arrival. */
static void keep_best(best_candidate *current, tl_presence *presence, double distance)
{
    double priority = tl_interactable_def_of(presence->entity)->priority;
    bool better = !current->best || priority > current->priority ||
                  (priority == current->priority &&
                   (distance < current->distance ||
                    (distance == current->distance && presence->since < current->best->since)));
    if (better)
        *current = (best_candidate){presence, priority, distance};
}

/* The focus passes to a nearer candidate only once the player is this many metres past the point
 * halfway between the two, so that it does not flicker while the player stands about there. */
#define SWITCH_METRES 0.1

static bool is_clearly_nearer(tl_vec3 centre, tl_vec3 other, tl_vec3 focused)
{
    tl_vec3 between = tl_sub(other, focused);
    double apart = tl_length(between);
    return tl_dot(tl_sub(centre, tl_lerp(focused, other, 0.5)), between) >
           apart * tl_min(SWITCH_METRES, apart / 4);
}

static bool takes_focus_as_nearest(tl_world *world, const tl_interactor *interactor,
                                   const best_candidate *other, const tl_presence *focused,
                                   tl_vec3 centre)
{
    double priority = tl_interactable_def_of(focused->entity)->priority;
    if (focused->pinned)
        return other->priority > priority;
    return other->best != focused &&
           (other->priority > priority ||
            is_clearly_nearer(
                centre, tl_nearest_point_in_area(world, interactor, other->best->entity, centre),
                tl_nearest_point_in_area(world, interactor, focused->entity, centre)));
}

static tl_entity *choose_one(tl_world *world, tl_interactor *interactor)
{
    best_candidate all = {0}, new_candidates = {0};
    const tl_presence *focused = NULL;
    bool prefers_nearest = interactor->sensor.base.spec->interactor.prefer == TL_PREFER_NEAREST;
    tl_vec3 centre = tl_sensor_centre(world, &interactor->sensor, NULL);
    TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor) {
        if (!presence->candidate)
            continue;
        tl_vec3 point = prefers_nearest
                            ? tl_nearest_point_in_area(world, interactor, presence->entity, centre)
                            : tl_pose_now(world, presence->entity).pos;
        double distance = tl_length(tl_sub(point, centre));
        keep_best(&all, presence, distance);
        if (presence->focused)
            focused = presence;
        else if (presence->new_candidate)
            keep_best(&new_candidates, presence, distance);
        presence->new_candidate = false;
    }

    if (!focused) {
        bool among_all = interactor->needs_new_focus || (prefers_nearest && new_candidates.best);
        const tl_presence *best = among_all ? all.best : new_candidates.best;
        return best ? best->entity : NULL;
    }
    const best_candidate *rival = prefers_nearest && !focused->pinned ? &all : &new_candidates;
    bool wins =
        rival->best &&
        (prefers_nearest ? takes_focus_as_nearest(world, interactor, rival, focused, centre)
                         : rival->priority >= tl_interactable_def_of(focused->entity)->priority);
    return wins ? rival->best->entity : NULL;
}

static tl_entities choose_targets(tl_world *world, tl_interactor *interactor)
{
    tl_entities chosen = {0};
    if (interactor->sensor.base.spec->interactor.single_focus) {
        tl_entity *one = choose_one(world, interactor);
        if (one)
            TL_APPEND_IN(world->scratch, chosen) = one;
    } else {
        TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor) {
            if (presence->new_candidate)
                TL_APPEND_IN(world->scratch, chosen) = presence->entity;
            presence->new_candidate = false;
        }
    }
    interactor->needs_new_focus = false;
    return chosen;
}

/* Stops an endless loop, such as an interactable that is used on focus and restarts when used. */
static bool count_and_detect_loop(tl_world *world, tl_interactor *interactor)
{
    if (interactor->focus_pass != world->rules.focus_pass)
        interactor->focus_changes = 0;
    interactor->focus_pass = world->rules.focus_pass;
    if (interactor->focus_changes++ == TL_MAX_REACTIONS)
        tl_report_error(world, interactor->sensor.base.entity, TL_ERR_REACTION_LOOP,
                        "reactions kept handing its focus on");
    return interactor->focus_changes > TL_MAX_REACTIONS;
}

void tl_update_focus(tl_world *world, tl_interactor *interactor)
{
    if (interactor->updating_focus || !tl_is_on(&interactor->sensor.base))
        return;
    interactor->updating_focus = true;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    lost_candidates losses = update_candidates(world, interactor);

    /* Candidates are updated whatever the player does, so charge only the resulting events. */
    const tl_component_state *state = &interactor->sensor.base;
    bool is_charged =
        state->spec->interactor.has_max_angle && tl_costs_charge_turning(world, state->entity);
    TL_EACH (lost, losses)
        tl_remove_candidate(world, interactor, lost->target, lost->reason);
    if (tl_is_on(&interactor->sensor.base)) {
        tl_entities chosen = choose_targets(world, interactor);
        if (chosen.count > 0 && !count_and_detect_loop(world, interactor))
            TL_EACH (target, chosen)
                tl_focus(world, interactor, *target);
    }
    if (is_charged)
        tl_costs_pause(world);
    tl_arena_rewind(world->scratch, mark);
    interactor->updating_focus = false;
}

void tl_update_dirty_focus(tl_world *world)
{
    tl_entities *waiting = &world->rules.dirty_interactors;
    while (waiting->count > 0) {
        uint32_t count = waiting->count;
        TL_SORT(world->scratch, *waiting, tl_entity_is_older);
        for (uint32_t i = 0; i < count; i++) {
            tl_interactor *interactor = tl_interactor_state(waiting->items[i]);
            interactor->focus_dirty = false;
            tl_update_focus(world, interactor);
        }
        waiting->count -= count;
        memmove(waiting->items, waiting->items + count, waiting->count * sizeof *waiting->items);
    }
    world->rules.focus_pass++;
}

void tl_poll_interactors(tl_world *world)
{
    TL_EACH (entity, world->rules.polled_interactors) {
        tl_interactor_state(*entity)->polled = false;
        tl_mark_focus_dirty(world, tl_interactor_state(*entity));
    }
    world->rules.polled_interactors.count = 0;
    tl_update_dirty_focus(world);
}
