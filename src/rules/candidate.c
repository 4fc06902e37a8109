/* Decides whether an interactable is a candidate for an interactor's focus. */
#include "rules/focus_updates.h"

bool tl_is_used(const tl_interactable *interactable, const char *object)
{
    return interactable->used || (object && tl_atom_set_contains(&interactable->used_by, object));
}

void tl_mark_used(tl_world *world, tl_interactable *interactable, const char *object)
{
    const tl_interactable_def *def = &interactable->base.spec->interactable;
    interactable->used |= def->single_use || def->destroy;
    if (def->once_per_object && object)
        tl_atom_set_add(&world->atoms, &interactable->used_by, object);
}

static tl_filter_result check_view_and_conditions(tl_world *world, const tl_interactor *interactor,
                                                  tl_entity *target, const tl_rewind *rewind,
                                                  tl_view_slack *slack)
{
    tl_filter_result view = tl_check_interactor_view(world, interactor, target, rewind, slack);
    if (slack)
        slack->depends_on_solids |= view.cause != TL_CAUSE_ANGLE;
    if (view.cause)
        return view;
    tl_texts conditions = tl_interactable_def_of(target)->focus_when;
    if (slack)
        slack->is_volatile |= conditions.count > 0;
    const char *failed =
        tl_failing_interaction_condition(world, conditions, TL_EVENT_FOCUS, interactor, target);
    return (tl_filter_result){failed ? TL_CAUSE_CONDITION : TL_CAUSE_NONE, failed};
}

/* `presence` is the target's, or NULL. */
static tl_filter_result evaluate(tl_world *world, const tl_interactor *interactor,
                                 tl_entity *target, const tl_presence *presence, bool force,
                                 tl_view_slack *slack)
{
    const tl_component_state *state = &interactor->sensor.base;
    const tl_interactable *interactable = tl_interactable_state(target);
    world->costs.work += TL_WORK_PER_CANDIDATE;
    if (!tl_is_on(state) || !(tl_is_on(&interactable->base) || target->despawning))
        return (tl_filter_result){.cause = TL_CAUSE_DISABLED};
    if (tl_is_used(interactable, state->entity->object->name))
        return (tl_filter_result){.cause = TL_CAUSE_USED};

    if (!target->despawning && (force || (presence && presence->forced)))
        return (tl_filter_result){0};
    if (target->despawning || !presence || presence->collider_count == 0)
        return (tl_filter_result){.cause = TL_CAUSE_DISTANCE};
    if (tl_is_hidden_from(world, target, state->entity->object))
        return (tl_filter_result){.cause = TL_CAUSE_UNSEEN};
    if (presence->dropped)
        return (tl_filter_result){.cause = TL_CAUSE_DROPPED};
    return check_view_and_conditions(world, interactor, target, NULL, slack);
}

tl_filter_result tl_evaluate_candidate(tl_world *world, const tl_interactor *interactor,
                                       tl_entity *target, bool force)
{
    return evaluate(world, interactor, target, tl_presence_find(world, &interactor->sensor, target),
                    force, NULL);
}

tl_cause tl_judge_candidate(tl_world *world, const tl_interactor *interactor,
                            const tl_presence *presence, tl_view_slack *slack)
{
    return evaluate(world, interactor, presence->entity, presence, false,
                    world->avoids_caches ? NULL : slack)
        .cause;
}

static bool is_about_place(tl_cause cause)
{
    return cause == TL_CAUSE_DISTANCE || cause == TL_CAUSE_ANGLE || cause == TL_CAUSE_BLOCKED;
}

static bool was_in_area(tl_world *world, const tl_interactor *interactor, tl_entity *target,
                        const tl_rewind *rewind)
{
    const tl_sensor *area = &interactor->sensor;
    const tl_presence *presence = tl_presence_find(world, area, target);
    return tl_sensor_is_active(world, area) && !(presence && presence->dropped) &&
           !tl_is_hidden_from(world, target, area->base.entity->object) &&
           tl_colliders_seen_in_area(world, area, target, rewind).count > 0;
}

tl_filter_result tl_evaluate_pressed(tl_world *world, const tl_interactor *interactor,
                                     tl_entity *target, tl_press_options press)
{
    tl_filter_result now = tl_evaluate_candidate(world, interactor, target, press.is_forced);
    if (!is_about_place(now.cause))
        return now;
    tl_rewind storage;
    const tl_rewind *rewind =
        tl_rewind_by(world, interactor->sensor.base.entity, press.lag, &storage);
    if (!rewind || !was_in_area(world, interactor, target, rewind))
        return now;
    return check_view_and_conditions(world, interactor, target, rewind, NULL);
}

static tl_entities interactables_near(tl_world *world, const tl_rewind *rewind, tl_ball_move ball)
{
    tl_entities colliders = {0}, targets = {0};
    tl_add_rewound_near(world, rewind, ball, &colliders);
    if (rewind->is_carried)
        tl_add_entities_near(world, tl_updated_grid(world, TL_VOLUME_INTERACTABLE), ball,
                             &colliders);
    TL_EACH (collider, colliders)
        if (tl_interactable_entity_of(*collider))
            TL_APPEND_IN(world->scratch, targets) =
                tl_own(world, tl_interactable_entity_of(*collider));
    tl_sort_unique(world, &targets);
    return targets;
}

tl_entity *tl_best_target_seen(tl_world *world, const tl_interactor *interactor, double lag)
{
    const tl_sensor *area = &interactor->sensor;
    tl_rewind storage;
    const tl_rewind *rewind = tl_rewind_by(world, area->base.entity, lag, &storage);
    if (!rewind || !tl_sensor_is_active(world, area))
        return NULL;
    tl_vec3 centre = tl_sensor_centre(world, area, rewind);
    tl_entities targets = interactables_near(
        world, rewind, (tl_ball_move){centre, centre, tl_length(area->area->half)});
    tl_entity *best = NULL;
    double best_priority = -INFINITY, best_distance = 0;
    TL_EACH (target, targets) {
        if (!is_about_place(tl_evaluate_candidate(world, interactor, *target, false).cause) ||
            !was_in_area(world, interactor, *target, rewind) ||
            check_view_and_conditions(world, interactor, *target, rewind, NULL).cause)
            continue;
        double priority = tl_interactable_def_of(*target)->priority;
        double distance = tl_length(tl_sub(tl_seen_pose(world, rewind, *target).pos, centre));
        if (priority > best_priority || (priority == best_priority && distance < best_distance)) {
            best = *target;
            best_priority = priority;
            best_distance = distance;
        }
    }
    return best;
}

const char *tl_failing_interaction_condition(tl_world *world, tl_texts conditions,
                                             tl_event_kind kind, const tl_interactor *interactor,
                                             tl_entity *target)
{
    if (conditions.count == 0)
        return NULL;
    tl_event event = tl_interaction_event(kind, interactor, target);
    event.tick = world->tick;
    tl_reaction_context context = {target, interactor->sensor.base.entity->object, .target = target,
                                   .event = &event};
    return tl_failing_condition(world, conditions, &context);
}
