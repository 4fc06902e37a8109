/* Judges the targets in an interactor's area, and chooses which of them it focuses. */
#include "rules/focus_updates.h"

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
    tl_mark_target_changed(world, interactor, contact->presence->entity);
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
    tl_mark_target_changed(world, (tl_interactor *)presence->sensor, presence->entity);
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

static bool prefers_nearest(const tl_interactor *interactor)
{
    return interactor->sensor.base.spec->interactor.prefer == TL_PREFER_NEAREST;
}

typedef struct lost_candidate {
    tl_entity *target;
    tl_reason reason;
} lost_candidate;

typedef TL_ARRAY(lost_candidate) lost_candidates;

typedef TL_ARRAY(tl_presence *) presences;

static presences all_presences(tl_world *world, const tl_interactor *interactor)
{
    presences all = {0};
    TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
        TL_APPEND_IN(world->scratch, all) = presence;
    return all;
}

static void add_presence_of(tl_world *world, const tl_interactor *interactor,
                            const tl_entity *target, presences *list)
{
    tl_presence *presence = target ? tl_presence_find(world, &interactor->sensor, target) : NULL;
    if (presence)
        TL_APPEND_IN(world->scratch, *list) = presence;
}

/* Judges only `target` if it is given, or else all. */
static lost_candidates update_candidates(tl_world *world, tl_interactor *interactor,
                                         const tl_entity *target)
{
    tl_focus_cache *cache = &interactor->cache;
    presences judged = target ? (presences){0} : all_presences(world, interactor);
    add_presence_of(world, interactor, target, &judged);
    tl_judging judging = tl_judging_begin(world, interactor);
    cache->is_partial = target != NULL;
    cache->wants_poll &= cache->is_partial;

    lost_candidates losses = {0};
    uint32_t candidates = 0;
    TL_EACH (each, judged) {
        tl_presence *presence = *each;
        tl_cause cause = presence->forced
                             ? TL_CAUSE_NONE
                             : tl_judging_verdict(world, interactor, &judging, presence);
        if (cause == TL_CAUSE_NONE || cause >= TL_CAUSE_ANGLE || cause == TL_CAUSE_CONDITION)
            cache->wants_poll =
                cache->wants_poll || tl_target_needs_poll(world, interactor, presence->entity);
        if (cause && (presence->candidate || presence->collider_count == 0)) {
            TL_APPEND_IN(world->scratch, losses) =
                (lost_candidate){presence->entity, unfocus_reason(cause, presence)};
        } else if (!cause && !presence->candidate) {
            presence->candidate = presence->new_candidate = true;
            presence->since = ++world->rules.focus_counter;
        }
        if (presence->focused)
            cache->focus = presence->entity;
        candidates += !cause;
    }
    cache->has_rivals = prefers_nearest(interactor) && (candidates > 1 || cache->is_partial);
    tl_judging_end(world, interactor, &judging);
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

/* Tests a ball around the target, which is much cheaper than finding its nearest point. */
static bool cannot_beat(const tl_world *world, const tl_entity *target, const best_candidate *best,
                        tl_vec3 centre)
{
    const tl_entity_motion *motion = tl_motion_of(world, target);
    if (!best->best || target->hierarchy || motion->moved_tick == world->tick ||
        tl_interactable_def_of(target)->priority > best->priority)
        return false;
    tl_vec3 apart = tl_sub(motion->pos, centre);
    double reach = best->distance + tl_shape_bounding_radius(&target->shape);
    reach += tl_touch_slack(reach);
    return tl_dot(apart, apart) > reach * reach;
}

static bool has_new_candidate(presences list)
{
    TL_EACH (presence, list)
        if ((*presence)->new_candidate)
            return true;
    return false;
}

static tl_entity *choose_one(tl_world *world, tl_interactor *interactor, presences list)
{
    best_candidate all = {0}, new_candidates = {0};
    const tl_presence *focused = NULL;
    bool by_distance = prefers_nearest(interactor);
    if (!by_distance && !interactor->needs_new_focus && !has_new_candidate(list))
        return NULL;
    tl_vec3 centre =
        list.count > 1 ? tl_sensor_centre(world, &interactor->sensor, NULL) : (tl_vec3){0};
    TL_EACH (each, list) {
        tl_presence *presence = *each;
        if (!presence->candidate || (!presence->focused && !presence->new_candidate &&
                                     cannot_beat(world, presence->entity, &all, centre)))
            continue;
        tl_vec3 point = by_distance
                            ? tl_nearest_point_in_area(world, interactor, presence->entity, centre)
                            : tl_position_now(world, presence->entity);
        double distance = tl_length(tl_sub(point, centre));
        keep_best(&all, presence, distance);
        if (presence->focused)
            focused = presence;
        else if (presence->new_candidate)
            keep_best(&new_candidates, presence, distance);
        presence->new_candidate = false;
    }

    if (!focused) {
        bool among_all = interactor->needs_new_focus || (by_distance && new_candidates.best);
        const tl_presence *best = among_all ? all.best : new_candidates.best;
        return best ? best->entity : NULL;
    }
    const best_candidate *rival = by_distance && !focused->pinned ? &all : &new_candidates;
    bool wins =
        rival->best &&
        (by_distance ? takes_focus_as_nearest(world, interactor, rival, focused, centre)
                     : rival->priority >= tl_interactable_def_of(focused->entity)->priority);
    return wins ? rival->best->entity : NULL;
}

/* If only `target` has been judged, no other can be a new candidate. */
static tl_entities choose_targets(tl_world *world, tl_interactor *interactor,
                                  const tl_entity *target)
{
    bool is_single = interactor->sensor.base.spec->interactor.single_focus;
    presences list = {0};
    if (target && interactor->cache.is_valid &&
        !(is_single && (interactor->needs_new_focus || prefers_nearest(interactor)))) {
        add_presence_of(world, interactor, target, &list);
        if (interactor->cache.focus != target)
            add_presence_of(world, interactor, interactor->cache.focus, &list);
    } else {
        list = all_presences(world, interactor);
    }

    tl_entities chosen = {0};
    tl_entity *one = is_single ? choose_one(world, interactor, list) : NULL;
    if (one)
        TL_APPEND_IN(world->scratch, chosen) = one;
    TL_EACH (presence, list) {
        if (!is_single && (*presence)->new_candidate)
            TL_APPEND_IN(world->scratch, chosen) = (*presence)->entity;
        (*presence)->new_candidate &= is_single;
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

static void update_focus(tl_world *world, tl_interactor *interactor, const tl_entity *only)
{
    interactor->updating_focus = true;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    lost_candidates losses = update_candidates(world, interactor, only);
    if (interactor->cache.wants_poll)
        tl_poll_interactor(world, interactor);

    /* Candidates are updated whatever the player does, so charge only the resulting events. */
    const tl_component_state *state = &interactor->sensor.base;
    bool is_charged =
        state->spec->interactor.has_max_angle && tl_costs_charge_turning(world, state->entity);
    TL_EACH (lost, losses)
        tl_lose_candidate(world, interactor, lost->target, lost->reason);
    if (tl_is_on(&interactor->sensor.base)) {
        tl_entities chosen = choose_targets(world, interactor, only);
        if (chosen.count > 0 && !count_and_detect_loop(world, interactor))
            TL_EACH (target, chosen)
                tl_focus(world, interactor, *target);
    }
    if (is_charged)
        tl_costs_pause(world);
    tl_arena_rewind(world->scratch, mark);
    interactor->updating_focus = false;
}

void tl_update_focus(tl_world *world, tl_interactor *interactor)
{
    const tl_focus_cache *cache = &interactor->cache;
    if (interactor->updating_focus || !tl_is_on(&interactor->sensor.base))
        return;
    if (!tl_focus_cache_holds(world, interactor) || (cache->has_rivals && !cache->changed))
        update_focus(world, interactor, NULL);
    else if (cache->changed)
        update_focus(world, interactor, cache->changed);
    else if (cache->wants_poll)
        tl_poll_interactor(world, interactor);
}
