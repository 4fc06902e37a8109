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

/* Angle, sight and conditions can change without a crossing, so they are checked in every tick. */
static void schedule_poll(tl_world *world, tl_interactor *interactor, const tl_presence *presence)
{
    const tl_component_spec *spec = interactor->sensor.base.spec;
    if (interactor->polled ||
        !(spec->interactor.has_max_angle || spec->interactor.blocked_by.count ||
          tl_interactable_def_of(presence->entity)->focus_when.count > 0))
        return;
    interactor->polled = true;
    TL_APPEND(&world->heap, world->rules.polled_interactors) = interactor->sensor.base.entity;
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

static tl_entity *choose_one(tl_world *world, tl_interactor *interactor)
{
    best_candidate all = {0}, new_candidates = {0};
    const tl_presence *focused = NULL;
    tl_vec3 centre = tl_area_centre(world, interactor);
    TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor) {
        if (!presence->candidate)
            continue;
        double distance = tl_length(tl_sub(tl_pose_now(world, presence->entity).pos, centre));
        keep_best(&all, presence, distance);
        if (presence->focused)
            focused = presence;
        else if (presence->new_candidate)
            keep_best(&new_candidates, presence, distance);
        presence->new_candidate = false;
    }
    if (!focused && interactor->needs_new_focus)
        return all.best ? all.best->entity : NULL;
    if (new_candidates.best &&
        (!focused || new_candidates.priority >= tl_interactable_def_of(focused->entity)->priority))
        return new_candidates.best->entity;
    return NULL;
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
