/* Handles a press on an interactable: denies it, starts a hold, or accepts it. */
#include "rules/rules.h"

void tl_deny(tl_world *world, tl_interactor *interactor, tl_entity *target, tl_verdict verdict,
             tl_reply_target *reply)
{
    tl_event event = tl_interaction_event(TL_EVENT_DENIED, interactor, target);
    tl_event_scope scope = tl_interaction_scope(interactor, target);
    tl_make_denial(world, verdict, reply, &event, &scope);
    tl_interaction_emit_event(world, interactor, target, event, scope);
}

tl_verdict tl_verdict_for(tl_filter_result candidacy)
{
    switch (candidacy.cause) {
    case TL_CAUSE_NONE:
        return (tl_verdict){0};
    case TL_CAUSE_DISABLED:
        return (tl_verdict){.reason = TL_REASON_DISABLED};
    case TL_CAUSE_USED:
        return (tl_verdict){.reason = TL_REASON_USED};
    case TL_CAUSE_ANGLE:
    case TL_CAUSE_BLOCKED:
        return (tl_verdict){TL_REASON_BLOCKED, .by = candidacy.detail};
    case TL_CAUSE_CONDITION:
        return (tl_verdict){TL_REASON_CONDITION, .condition = candidacy.detail};
    default:
        return (tl_verdict){.reason = TL_REASON_OUT_OF_RANGE};
    }
}

tl_verdict tl_judge_press(tl_world *world, const tl_interactor *interactor, tl_entity *target,
                          tl_press_options press)
{
    const tl_interactable *state = tl_interactable_state(target);
    const tl_component_state *actor = &interactor->sensor.base;
    tl_verdict candidacy = tl_verdict_for(tl_evaluate_pressed(world, interactor, target, press));
    if (candidacy.reason && candidacy.reason != TL_REASON_CONDITION)
        return candidacy;
    const tl_interactable_def *def = tl_interactable_def_of(target);
    /* Just after a teleport, the interactor's candidates are still those of its old position. */
    if (!press.is_forced && actor->entity->teleported && actor->entity->frozen_volumes)
        return (tl_verdict){.reason = TL_REASON_OUT_OF_RANGE};
    if (def->interactor_id > 0 && def->interactor_id != actor->id)
        return (tl_verdict){.reason = TL_REASON_WRONG_INTERACTOR};
    if (state->hold && state->hold->holder != interactor)
        return (tl_verdict){TL_REASON_BUSY,
                            .by = state->hold->holder->sensor.base.entity->object->name};
    double seconds = tl_cooldown_left(world, target, actor->entity->object);
    if (seconds > 0)
        return (tl_verdict){TL_REASON_COOLDOWN, .seconds = seconds};
    if (candidacy.reason)
        return candidacy;
    const char *failed =
        tl_failing_interaction_condition(world, def->when, TL_EVENT_INTERACT, interactor, target);
    return (tl_verdict){failed ? TL_REASON_CONDITION : TL_REASON_NONE, .condition = failed};
}

static void emit_interact(tl_world *world, tl_interactor *interactor, tl_entity *target)
{
    const tl_interactable_def *def = tl_interactable_def_of(target);
    tl_event event = tl_interaction_event(TL_EVENT_INTERACT, interactor, target);
    tl_event_scope scope = tl_interaction_scope(interactor, target);
    scope.uses_up = (def->single_use || def->destroy) && tl_interactable_state(target)->used;
    if (scope.uses_up)
        event.details = tl_event_detail(world, "used", tl_bool(true));
    tl_interaction_emit_event(world, interactor, target, event, scope);
}

void tl_finish_delayed_press(tl_world *world, tl_interactor *interactor, tl_entity *target)
{
    if (target->despawning)
        return;
    bool destroys = tl_interactable_def_of(target)->destroy;
    emit_interact(world, interactor, target);
    if (destroys)
        tl_despawn(world, target, TL_REASON_DESPAWNED);
}

static void accept_press(tl_world *world, tl_interactor *interactor, tl_entity *target)
{
    tl_interactable *state = tl_interactable_state(target);
    const tl_interactable_def *def = tl_interactable_def_of(target);
    tl_entity *actor = interactor->sensor.base.entity;

    /* Update the state before any reaction runs, so that no reaction can use the target again. */
    tl_mark_used(world, state, actor->object->name);
    tl_mark_changed(world, target, TL_CHANGE_OTHER);
    tl_cooldown_start(world, target, tl_cooldown_owner_of(actor->object), tl_time_now(world));

    if (def->delay > 0)
        tl_timer_start(world, (tl_timer){.context = {actor, .target = target}}, def->clock,
                       def->delay);
    else
        emit_interact(world, interactor, target);
    if (tl_is_used(state, actor->object->name))
        tl_remove_candidate_everywhere(world, target, TL_REASON_USED,
                                       state->used ? NULL : actor->object);
    if (def->destroy && def->delay == 0)
        tl_despawn(world, target, TL_REASON_DESPAWNED);
}

void tl_hold_add(tl_world *world, tl_hold initial)
{
    tl_hold *hold = tl_pool_alloc(&world->heap, &world->rules.hold_pool, sizeof *hold);
    *hold = initial;
    tl_list_append(&world->rules.holds, &hold->in_world);
    tl_list_append(&hold->holder->holds, &hold->in_holder);
    tl_interactable_state(hold->target)->hold = hold;
}

static void begin_hold(tl_world *world, tl_hold hold)
{
    hold.end_tick =
        world->tick + tl_seconds_to_ticks(world, tl_interactable_def_of(hold.target)->hold);
    hold.origin = (tl_cost_origin){tl_costs_input_payer(world), .tick = world->tick};
    tl_hold_add(world, hold);
    tl_interaction_emit(world, hold.holder, hold.target, TL_EVENT_HOLD, TL_REASON_NONE);
}

void tl_press(tl_world *world, tl_interactor *interactor, tl_entity *target, tl_press_options press,
              tl_reply_target *reply)
{
    tl_verdict verdict = tl_judge_press(world, interactor, target, press);
    if (verdict.reason)
        tl_deny(world, interactor, target, verdict, reply);
    else if (tl_interactable_state(target)->hold)
        return; /* the holder pressed again, as key repeat does */
    else if (tl_interactable_def_of(target)->hold > 0)
        begin_hold(world, (tl_hold){interactor, target, .sender = reply->sender, .press = press});
    else
        accept_press(world, interactor, target);
}

static tl_hold remove_hold(tl_world *world, tl_hold *hold)
{
    tl_hold ended = *hold;
    tl_list_remove(&world->rules.holds, &hold->in_world);
    tl_list_remove(&hold->holder->holds, &hold->in_holder);
    tl_interactable_state(hold->target)->hold = NULL;
    tl_pool_free(&world->rules.hold_pool, hold, sizeof *hold);
    return ended;
}

bool tl_hold_outlasts_focus(tl_world *world, const tl_interactor *interactor, tl_entity *target)
{
    const tl_hold *hold = tl_interactable_state(target)->hold;
    return hold && hold->holder == interactor && hold->press.lag > 0 &&
           !tl_evaluate_pressed(world, interactor, target,
                                (tl_press_options){.lag = hold->press.lag})
                .cause;
}

/* `why` is the verdict that has ended the hold, or is all zero. */
static void cancel_hold(tl_world *world, tl_hold *active, tl_verdict why)
{
    tl_hold hold = remove_hold(world, active);
    tl_interaction_emit(world, hold.holder, hold.target, TL_EVENT_HOLD_END, TL_REASON_NONE);
    why.reason = TL_REASON_CANCELLED;
    tl_deny(world, hold.holder, hold.target, why, &(tl_reply_target){.sender = hold.sender});
}

void tl_cancel_hold_on(tl_world *world, const tl_entity *target)
{
    const tl_interactable *state = tl_interactable_state(target);
    tl_hold *hold = state->hold;
    if (!hold)
        return;
    /* The target may have stopped being a candidate because of its `focus_when`. */
    tl_verdict why = {0};
    if (tl_is_on(&state->base) && tl_is_on(&hold->holder->sensor.base))
        why.condition =
            tl_failing_interaction_condition(world, tl_interactable_def_of(target)->focus_when,
                                             TL_EVENT_FOCUS, hold->holder, hold->target);
    cancel_hold(world, hold, why);
}

void tl_cancel_holds(tl_world *world, tl_interactor *interactor, const tl_entity *target)
{
    if (target && tl_interactable_state(target)->hold &&
        tl_interactable_state(target)->hold->holder == interactor)
        tl_cancel_hold_on(world, target);
    while (!target && interactor->holds.first)
        tl_cancel_hold_on(world, TL_FIRST(interactor->holds, tl_hold, in_holder)->target);
}

static void update_hold(tl_world *world, tl_entity *target)
{
    tl_hold *hold = tl_interactable_state(target)->hold;
    if (!hold)
        return;
    tl_verdict verdict = tl_judge_press(world, hold->holder, target, hold->press);
    if (verdict.reason) {
        cancel_hold(world, hold, verdict);
    } else if (world->tick >= hold->end_tick) {
        tl_costs_charge_origin(world, hold->origin);
        accept_press(world, remove_hold(world, hold).holder, target);
        tl_costs_pause(world);
    }
}

void tl_finish_holds(tl_world *world)
{
    tl_entities targets = {0};
    TL_EACH_LINKED (tl_hold, hold, world->rules.holds, in_world)
        TL_APPEND_IN(world->scratch, targets) = hold->target;
    TL_EACH (target, targets)
        update_hold(world, *target);
    tl_update_dirty_focus(world);
}
