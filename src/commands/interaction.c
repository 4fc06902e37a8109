/* The commands for interactors and interactables, such as `interact`, `focus` and `restart`. */
#include "commands/commands.h"

static void press(tl_world *world, tl_interactor *interactor, tl_resolved_command *resolved)
{
    if (resolved->other) {
        tl_press(world, interactor, resolved->other, resolved->command.force, &resolved->reply);
        return;
    }
    tl_entities focused = tl_focused_by(world, interactor);
    if (focused.count == 0)
        tl_deny(world, interactor, NULL, TL_REASON_NO_FOCUS, &resolved->reply);
    TL_EACH (target, focused)
        tl_press(world, interactor, *target, resolved->command.force, &resolved->reply);
}

static void focus(tl_world *world, tl_interactor *interactor, tl_resolved_command *resolved)
{
    tl_entity *target = resolved->other;
    bool force =
        resolved->command.force && tl_is_on(&interactor->sensor.base) && !target->despawning;
    tl_cause cause = tl_evaluate_candidate(world, interactor, target, false).cause;
    if (cause && !force) {
        tl_deny(world, interactor, target, tl_denial_for(cause), &resolved->reply);
        return;
    }
    tl_presence *presence = tl_ensure_presence(world, &interactor->sensor, target);
    presence->candidate = true;
    presence->forced |= cause != TL_CAUSE_NONE;
    tl_focus(world, interactor, target);
}

static void drop(tl_world *world, tl_interactor *interactor, tl_entity *target)
{
    tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (presence)
        presence->dropped = true;
    tl_remove_candidate(world, interactor, target, TL_REASON_MANUAL);
}

tl_status tl_do_interactor(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_command *command = &resolved->command;
    if (command->has_pos || command->orientation.has_yaw) {
        tl_status status = tl_move_by_command(world, resolved, err);
        if (status != TL_OK && status != TL_ERR_STALE_EPOCH)
            return status;
        command->has_pos = false;
    }
    if (tl_defer_in_path(world, resolved))
        return TL_OK;

    tl_interactor *interactor = tl_interactor_state(resolved->entity);
    tl_update_focus(world, interactor); /* checks angle and sight as of this moment */
    switch (command->op) {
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
        tl_atom_set_clear(&world->atoms, &interactable->used_by);
        tl_mark_focus_dirty_around(world, entity);
        tl_emit_entity_event(world, entity, &(tl_event){.kind = TL_EVENT_RESTARTED});
    }
    return TL_OK;
}
