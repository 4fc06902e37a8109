/* Decides whether an interactable is a candidate for an interactor's focus. */
#include "rules/rules.h"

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
                                                  tl_entity *target)
{
    tl_filter_result view = tl_check_interactor_view(world, interactor, target);
    if (view.cause)
        return view;
    tl_texts conditions = tl_interactable_def_of(target)->focus_when;
    const char *failed =
        tl_failing_interaction_condition(world, conditions, TL_EVENT_FOCUS, interactor, target);
    return (tl_filter_result){failed ? TL_CAUSE_CONDITION : TL_CAUSE_NONE, failed};
}

tl_filter_result tl_evaluate_candidate(tl_world *world, const tl_interactor *interactor,
                                       tl_entity *target, bool force)
{
    const tl_component_state *state = &interactor->sensor.base;
    const tl_interactable *interactable = tl_interactable_state(target);
    world->costs.work += TL_WORK_PER_CANDIDATE;
    if (!tl_is_on(state) || !(tl_is_on(&interactable->base) || target->despawning))
        return (tl_filter_result){.cause = TL_CAUSE_DISABLED};
    if (tl_is_used(interactable, state->entity->object->name))
        return (tl_filter_result){.cause = TL_CAUSE_USED};

    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (!target->despawning && (force || (presence && presence->forced)))
        return (tl_filter_result){0};
    if (target->despawning || !presence || presence->collider_count == 0)
        return (tl_filter_result){.cause = TL_CAUSE_DISTANCE};
    if (tl_is_hidden_from(world, target, state->entity->object))
        return (tl_filter_result){.cause = TL_CAUSE_UNSEEN};
    if (presence->dropped)
        return (tl_filter_result){.cause = TL_CAUSE_DROPPED};
    return check_view_and_conditions(world, interactor, target);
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
