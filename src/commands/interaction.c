/* The commands for interactors and interactables, such as `interact`, `focus` and `restart`. */
#include "commands/commands.h"

static void press(tl_world *world, tl_interactor *interactor, tl_resolved_command *resolved)
{
    tl_press_options options = {resolved->command.force, tl_lag_of(world, &resolved->command)};
    tl_entities focused = resolved->other ? (tl_entities){0} : tl_focused_by(world, interactor);
    TL_EACH (target, focused)
        tl_press(world, interactor, *target, options, &resolved->reply);
    if (focused.count > 0)
        return;
    tl_entity *target =
        resolved->other ? resolved->other : tl_best_target_seen(world, interactor, options.lag);
    if (target)
        tl_press(world, interactor, tl_own(world, target), options, &resolved->reply);
    else
        tl_deny(world, interactor, NULL, (tl_verdict){.reason = TL_REASON_NO_FOCUS},
                &resolved->reply);
}

static void focus(tl_world *world, tl_interactor *interactor, tl_resolved_command *resolved)
{
    tl_entity *target = resolved->other;
    bool force =
        resolved->command.force && tl_is_on(&interactor->sensor.base) && !target->despawning;
    tl_filter_result candidacy = tl_evaluate_candidate(world, interactor, target, false);
    if (candidacy.cause && !force) {
        tl_deny(world, interactor, target, tl_verdict_for(candidacy), &resolved->reply);
        return;
    }
    tl_presence *presence = tl_ensure_presence(world, &interactor->sensor, target);
    presence->candidate = true;
    presence->forced |= candidacy.cause != TL_CAUSE_NONE;
    tl_focus(world, interactor, target);
    presence = tl_presence_find(world, &interactor->sensor, target);
    if (presence && presence->focused)
        presence->pinned = true;
}

static void drop(tl_world *world, tl_interactor *interactor, tl_entity *target)
{
    tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (presence)
        presence->dropped = true;
    tl_remove_candidate(world, interactor, target, TL_REASON_MANUAL);
}

static void run_on(tl_world *world, tl_interactor *interactor, tl_resolved_command *resolved)
{
    interactor->cache.is_valid &= resolved->command.op != TL_OP_FOCUS; /* which edits a presence */
    switch (resolved->command.op) {
    case TL_OP_INTERACT:
        press(world, interactor, resolved);
        break;
    case TL_OP_RELEASE:
        tl_cancel_holds(world, interactor, NULL);
        break;
    case TL_OP_FOCUS:
        focus(world, interactor, resolved);
        break;
    case TL_OP_UNFOCUS:
        tl_unfocus(world, interactor, resolved->other, TL_REASON_MANUAL);
        break;
    case TL_OP_FOCUS_NEXT:
        interactor->needs_new_focus = true;
        tl_mark_focus_dirty(world, interactor);
        break;
    default:
        drop(world, interactor, resolved->other);
    }
    /* Choose the next focus now, so that the reply follows the focus events. */
    if (interactor->focus_dirty)
        tl_update_focus(world, interactor);
}

tl_entities tl_interactors_of_player(tl_world *world, tl_entity *player)
{
    tl_entities tree = tl_with_descendants(world, player), own = {tree.items, 0, tree.count};
    TL_EACH (entity, tree)
        if (tl_interactor_of(*entity) && (*entity)->object == player->object)
            own.items[own.count++] = *entity;
    return own;
}

/* Ranks an interactor by how likely it is to succeed with the target, or else by its newest focus.
 */
static uint64_t fitness(tl_world *world, const tl_interactor *interactor, tl_entity *target,
                        double lag)
{
    if (!target) {
        uint64_t newest = 0;
        TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
            if (presence->focused && presence->focus_order > newest)
                newest = presence->focus_order;
        if (newest > 0)
            return newest + 2;
        return tl_best_target_seen(world, interactor, lag) ? 2 : tl_is_on(&interactor->sensor.base);
    }
    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    bool reaches =
        (presence && presence->candidate) ||
        (lag > 0 &&
         !tl_evaluate_pressed(world, interactor, target, (tl_press_options){.lag = lag}).cause);
    if (!reaches)
        return presence ? 2 : tl_is_on(&interactor->sensor.base);
    const tl_interactable *state = tl_interactable_state(target);
    int32_t wanted_id = state->base.spec->interactable.interactor_id;
    if (state->hold && state->hold->holder == interactor)
        return 6;
    return wanted_id > 0 && wanted_id != interactor->sensor.base.id
               ? 3
               : 4 + (presence && presence->focused);
}

tl_interactor *tl_fittest_interactor(tl_world *world, tl_entities interactors, tl_entity *target,
                                     double lag)
{
    tl_entity *best = interactors.items[0];
    if (interactors.count == 1)
        return tl_interactor_state(best);
    uint64_t best_fitness = 0;
    for (uint32_t i = 0; i < interactors.count; i++) {
        uint64_t own = fitness(world, tl_interactor_state(interactors.items[i]), target, lag);
        if (own > best_fitness) {
            best = interactors.items[i];
            best_fitness = own;
        }
    }
    return tl_interactor_state(best);
}

tl_status tl_do_interactor(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    tl_status status = tl_move_before_press(world, resolved, err);
    if (status != TL_OK || tl_defer_in_path(world, resolved))
        return status;

    tl_entities interactors = resolved->any_interactor
                                  ? tl_interactors_of_player(world, resolved->player)
                                  : (tl_entities){0};
    if (interactors.count == 0)
        interactors = (tl_entities){&resolved->entity, 1, 1};
    TL_EACH (entity, interactors) /* checks angle and sight as of this moment */
        tl_update_focus(world, tl_interactor_state(*entity));
    if (command->op == TL_OP_INTERACT || command->op == TL_OP_FOCUS)
        run_on(
            world,
            tl_fittest_interactor(world, interactors, resolved->other, tl_lag_of(world, command)),
            resolved);
    else
        TL_EACH (entity, interactors)
            run_on(world, tl_interactor_state(*entity), resolved);
    return TL_OK;
}

tl_status tl_do_restart(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_entity *entity = resolved->entity;
    tl_interactor *interactor = tl_interactor_of(entity);
    tl_interactable *interactable = tl_interactable_of(entity);
    if (!interactor && !interactable)
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s has neither an interactor nor an interactable",
                       tl_quote(entity->name).text);
    if (interactor)
        tl_interactor_restart(world, interactor);
    if (interactable) {
        interactable->used = false;
        interactable->ready_tick = 0;
        tl_cooldowns_clear(world, entity);
        tl_atom_set_clear(&world->atoms, &interactable->used_by);
        tl_mark_focus_dirty_around(world, entity);
        tl_emit_entity_event(world, entity, &(tl_event){.kind = TL_EVENT_RESTARTED});
    }
    return TL_OK;
}
