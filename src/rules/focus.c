/* Gives and removes an interactor's focus, and sends the events of interactions. */
#include "rules/focus_updates.h"

tl_event tl_interaction_event(tl_event_kind kind, const tl_interactor *interactor,
                              const tl_entity *target)
{
    const tl_component_state *state = &interactor->sensor.base;
    tl_event event = {.kind = kind,
                      .interactor = state->entity->name,
                      .interactor_id = state->id,
                      .object = state->entity->object->name};
    if (!target)
        return event;
    const tl_interactable_def *def = tl_interactable_def_of(target);
    event.target = target->name;
    event.index = def->index;
    if (kind == TL_EVENT_FOCUS)
        event.prompt = def->prompt;
    if (kind == TL_EVENT_FOCUS || kind == TL_EVENT_HOLD)
        event.seconds = def->hold;
    return event;
}

/* An event uses the interactable's `audience` if it has one, and otherwise the interactor's. */
tl_event_scope tl_interaction_scope(const tl_interactor *interactor, const tl_entity *target)
{
    const tl_component_state *state = &interactor->sensor.base;
    const tl_component_spec *spec = target ? target->components[TL_INTERACTABLE]->spec : NULL;
    tl_audience audience = spec ? spec->base.audience : 0;
    return (tl_event_scope){target ? target : state->entity, state->entity,
                            .audience = audience ? audience : state->spec->base.audience};
}

/* A row is one entry of `reactions` or `focus_reactions`. An index of 0 or less matches all. */
static bool row_matches(const tl_interactor_row *row, int32_t index)
{
    const bool holds[] = {[TL_EQ] = index == row->index, [TL_NE] = index != row->index,
                          [TL_GT] = index > row->index,  [TL_LT] = (index < row->index),
                          [TL_GE] = index >= row->index, [TL_LE] = index <= row->index};
    return row->index <= 0 || holds[row->is];
}

#define REACTION_TO(kind, holder)                                                                  \
    ((kind) == TL_EVENT_FOCUS     ? (holder)->on_focus                                             \
     : (kind) == TL_EVENT_UNFOCUS ? (holder)->on_unfocus                                           \
                                  : (holder)->on_interact)

static void run_reactions(tl_world *world, const tl_component_state *interactor, tl_entity *target,
                          const tl_event *event)
{
    tl_component_spec *spec = interactor->spec;
    tl_reaction_context context = {target,
                                   interactor->entity->object,
                                   .target = target,
                                   .subject = target,
                                   .spec = target->components[TL_INTERACTABLE]->spec,
                                   .event = event};
    tl_run_reaction(world, REACTION_TO(event->kind, &context.spec->interactable), &context);

    context.self = interactor->entity;
    context.spec = spec;
    tl_interactor_rows rows = event->kind == TL_EVENT_INTERACT ? spec->interactor.reactions
                                                               : spec->interactor.focus_reactions;
    TL_EACH (row, rows)
        if (row_matches(row, event->index))
            tl_run_reaction(world, REACTION_TO(event->kind, row), &context);
}

void tl_interaction_emit_event(tl_world *world, tl_interactor *interactor, tl_entity *target,
                               tl_event event, tl_event_scope scope)
{
    const tl_component_state *state = &interactor->sensor.base;
    tl_emit_event(world, &event, scope);
    event.details = NULL; /* a delayed reaction would outlive them */
    const char *what = tl_event_kind_name(event.kind);
    const char *why = event.reason ? tl_reason_name(event.reason) : NULL;
    tl_debug_log(world, state, what, target, why);
    if (!target)
        return;
    tl_debug_log(world, target->components[TL_INTERACTABLE], what, state->entity, why);
    if (event.kind == TL_EVENT_FOCUS || event.kind == TL_EVENT_UNFOCUS ||
        event.kind == TL_EVENT_INTERACT)
        run_reactions(world, state, target, &event);
}

void tl_interaction_emit(tl_world *world, tl_interactor *interactor, tl_entity *target,
                         tl_event_kind kind, tl_reason reason)
{
    tl_event event = tl_interaction_event(kind, interactor, target);
    event.reason = reason;
    tl_interaction_emit_event(world, interactor, target, event,
                              tl_interaction_scope(interactor, target));
}

static bool is_newer(const void *a, const void *b)
{
    return (*(tl_presence *const *)a)->focus_order > (*(tl_presence *const *)b)->focus_order;
}

tl_entities tl_focused_by(tl_world *world, const tl_interactor *interactor)
{
    TL_ARRAY(tl_presence *) focused = {0};
    const tl_focus_cache *cache = &interactor->cache;
    if (cache->is_valid && interactor->sensor.base.spec->interactor.single_focus) {
        tl_presence *only =
            cache->focus ? tl_presence_find(world, &interactor->sensor, cache->focus) : NULL;
        if (only && only->focused)
            TL_APPEND_IN(world->scratch, focused) = only;
    } else {
        TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
            if (presence->focused)
                TL_APPEND_IN(world->scratch, focused) = presence;
    }
    TL_SORT(world->scratch, focused, is_newer);
    tl_entities targets = {0};
    TL_EACH (presence, focused)
        TL_APPEND_IN(world->scratch, targets) = (*presence)->entity;
    return targets;
}

void tl_unfocus(tl_world *world, tl_interactor *interactor, tl_entity *target, tl_reason reason)
{
    tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (!presence || !presence->focused)
        return;
    if (presence->forced)
        tl_mark_focus_dirty(world, interactor);
    presence->focused = presence->forced = presence->pinned = false;
    tl_interaction_emit(world, interactor, target, TL_EVENT_UNFOCUS, reason);
}

static bool can_take_focus(const tl_world *world, const tl_interactor *interactor,
                           const tl_entity *target)
{
    if (interactor->stopping && !tl_sensor_is_active(world, &interactor->sensor))
        return false; /* this focus would be dropped without an `unfocus` */
    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    return presence && presence->candidate && !presence->focused;
}

/* Returns whether the target can still take the focus. The reactions to an `unfocus` may have
 * focused something else, or made the target ineligible. */
static bool unfocus_others(tl_world *world, tl_interactor *interactor, const tl_entity *target)
{
    tl_entities focused = tl_focused_by(world, interactor);
    TL_EACH (old, focused)
        tl_unfocus(world, interactor, *old, TL_REASON_REPLACED);
    if (focused.count > 0 && tl_focused_by(world, interactor).count > 0)
        return false;
    return can_take_focus(world, interactor, target);
}

void tl_focus(tl_world *world, tl_interactor *interactor, tl_entity *target)
{
    if (!can_take_focus(world, interactor, target))
        return;
    if (interactor->sensor.base.spec->interactor.single_focus &&
        !unfocus_others(world, interactor, target)) {
        interactor->needs_new_focus = true;
        tl_mark_focus_dirty(world, interactor);
        return;
    }
    tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    interactor->cache.focus = target;
    presence->focused = true;
    presence->new_candidate = false;
    presence->focus_order = ++world->rules.focus_counter;
    tl_interaction_emit(world, interactor, target, TL_EVENT_FOCUS, TL_REASON_NONE);

    presence = tl_presence_find(world, &interactor->sensor, target);
    if (presence && presence->focused && tl_interactable_def_of(target)->automatic)
        tl_press(world, interactor, target, (tl_press_options){0}, &(tl_reply_target){0});
}

void tl_lose_candidate(tl_world *world, tl_interactor *interactor, tl_entity *target,
                       tl_reason reason)
{
    tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (!presence)
        return;
    bool focused = presence->focused;
    presence->candidate = presence->new_candidate = false;
    presence->focused = presence->forced = presence->pinned = false;
    if (presence->collider_count == 0)
        tl_presence_destroy(world, presence);
    if (reason != TL_REASON_LEFT || !tl_hold_outlasts_focus(world, interactor, target))
        tl_cancel_holds(world, interactor, target);
    if (!focused)
        return;
    interactor->needs_new_focus = true;
    tl_queue_focus_update(world, interactor);
    tl_interaction_emit(world, interactor, target, TL_EVENT_UNFOCUS, reason);
}

void tl_remove_candidate(tl_world *world, tl_interactor *interactor, tl_entity *target,
                         tl_reason reason)
{
    interactor->cache.is_valid = false;
    tl_lose_candidate(world, interactor, target, reason);
}

void tl_remove_candidate_everywhere(tl_world *world, tl_entity *target, tl_reason reason,
                                    const tl_entity *only_for)
{
    tl_sensor_pairs pairs = tl_presences_of(world, (tl_entities){&target, 1, 1});
    TL_EACH (pair, pairs)
        if (tl_is_area(pair->sensor) &&
            (!only_for || pair->sensor->base.entity->object == only_for))
            tl_remove_candidate(world, (tl_interactor *)pair->sensor, target, reason);
    /* A reaction may have made the target usable again in the meantime. */
    tl_mark_focus_dirty_around(world, target);
}

void tl_interactor_stop(tl_world *world, tl_interactor *interactor, tl_reason reason)
{
    tl_entities focused = tl_focused_by(world, interactor);
    bool nested = interactor->stopping;
    interactor->stopping = true;
    tl_cancel_holds(world, interactor, NULL);
    TL_EACH (target, focused)
        tl_remove_candidate(world, interactor, *target, reason);
    interactor->stopping = nested;
    if (tl_sensor_is_active(world, &interactor->sensor))
        return; /* a reaction has enabled the interactor again */
    tl_sensor_clear(world, &interactor->sensor);
    interactor->needs_new_focus = false;
}

void tl_interactor_restart(tl_world *world, tl_interactor *interactor)
{
    TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
        presence->dropped |= presence->candidate;
    tl_sensor_pairs pairs = tl_presences_in(world, &interactor->sensor);
    TL_EACH (pair, pairs)
        tl_remove_candidate(world, interactor, pair->entity, TL_REASON_RESTART);
    tl_interaction_emit(world, interactor, NULL, TL_EVENT_FOCUS, TL_REASON_NONE);
    tl_interaction_emit(world, interactor, NULL, TL_EVENT_UNFOCUS, TL_REASON_RESTART);
}
