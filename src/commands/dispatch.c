/* Validates a command, checks the sender's rights, resolves its entities and calls its handler. */
#include "commands/commands.h"

static tl_status do_trigger(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    (void)err;
    tl_trigger *trigger = tl_trigger_of(resolved->entity);
    if (resolved->command.op == TL_OP_RESET)
        tl_trigger_reset(world, trigger);
    else if (resolved->command.op == TL_OP_REFRESH)
        tl_trigger_release_lingering(world, trigger);
    else
        tl_trigger_stay(world, trigger, 0);
    return TL_OK;
}

static tl_status do_controller(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    /* A reaction or a trigger may signal whatever is there, but a backend that asks is told. */
    if (resolved->reply.ref && !resolved->context &&
        !tl_is_on(resolved->entity->components[TL_CONTROLLER]))
        return tl_fail(err, TL_ERR_BAD_VALUE, "the controller of %s is disabled",
                       tl_quote(resolved->entity->name).text);
    bool activate = resolved->command.op == TL_OP_ACTIVATE;
    tl_controller_signal(world, resolved->entity,
                         activate ? TL_EVENT_ACTIVATE : TL_EVENT_DEACTIVATE, NULL,
                         activate && resolved->context ? resolved->context->object : NULL);
    return TL_OK;
}

static tl_status do_forget(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    return world->callbacks->forget(world, resolved, err);
}

static tl_status do_kick(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    return world->callbacks->kick(world, resolved, err);
}

static tl_status do_query(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_status status =
        resolved->command.op == TL_OP_WHY ? tl_check_why(world, resolved, err) : TL_OK;
    if (status != TL_OK)
        return status;
    if (resolved->command.op == TL_OP_SURVEY && resolved->context)
        return tl_fail(err, TL_ERR_UNKNOWN_OP, "survey is for backends, not reactions or scripts");
    tl_defer_to_tick_end(world, resolved);
    return TL_OK;
}

/* What an op's `entity` must be. A smaller value is a tl_component that the entity must have. */
enum { NEEDS_ENTITY = TL_COMPONENT_COUNT, ENTITY_OR_WORLD, OPTIONAL_ENTITY, NO_ENTITY };

static const struct {
    tl_command_handler *handler;
    int needs;
} ops[TL_WORLD_OP_COUNT] = {
    [TL_OP_SPAWN] = {tl_do_spawn, NO_ENTITY},
    [TL_OP_DESPAWN] = {tl_do_despawn, NEEDS_ENTITY},
    [TL_OP_MOVE] = {tl_do_move, NEEDS_ENTITY},
    [TL_OP_MOVES] = {tl_do_moves, NO_ENTITY},
    [TL_OP_TELEPORT] = {tl_do_move, NEEDS_ENTITY},
    [TL_OP_SWEEP] = {tl_do_sweep, NO_ENTITY},
    [TL_OP_ATTACH] = {tl_do_attach, NEEDS_ENTITY},
    [TL_OP_DETACH] = {tl_do_detach, NEEDS_ENTITY},
    [TL_OP_ENABLE] = {tl_do_enable_or_disable, NEEDS_ENTITY},
    [TL_OP_DISABLE] = {tl_do_enable_or_disable, NEEDS_ENTITY},
    [TL_OP_CONFIGURE] = {tl_do_configure, NEEDS_ENTITY},
    [TL_OP_RESET] = {do_trigger, TL_TRIGGER},
    [TL_OP_REFRESH] = {do_trigger, TL_TRIGGER},
    [TL_OP_STAY] = {do_trigger, TL_TRIGGER},
    [TL_OP_ACTIVATE] = {do_controller, TL_CONTROLLER},
    [TL_OP_DEACTIVATE] = {do_controller, TL_CONTROLLER},
    [TL_OP_INTERACT] = {tl_do_interactor, TL_INTERACTOR},
    [TL_OP_ACT] = {tl_do_act, NEEDS_ENTITY},
    [TL_OP_RELEASE] = {tl_do_interactor, TL_INTERACTOR},
    [TL_OP_FOCUS] = {tl_do_interactor, TL_INTERACTOR},
    [TL_OP_UNFOCUS] = {tl_do_interactor, TL_INTERACTOR},
    [TL_OP_FOCUS_NEXT] = {tl_do_interactor, TL_INTERACTOR},
    [TL_OP_DROP] = {tl_do_interactor, TL_INTERACTOR},
    [TL_OP_RESTART] = {tl_do_restart, NEEDS_ENTITY},
    [TL_OP_SET] = {tl_do_set, ENTITY_OR_WORLD},
    [TL_OP_ADD] = {tl_do_set, ENTITY_OR_WORLD},
    [TL_OP_TAG] = {tl_do_tag, NEEDS_ENTITY},
    [TL_OP_UNTAG] = {tl_do_tag, NEEDS_ENTITY},
    [TL_OP_SCRIPT] = {tl_do_script, NO_ENTITY},
    [TL_OP_EMIT] = {tl_do_emit, OPTIONAL_ENTITY},
    [TL_OP_EVALUATE] = {tl_do_graph, OPTIONAL_ENTITY},
    [TL_OP_RESET_GATE] = {tl_do_graph, OPTIONAL_ENTITY},
    [TL_OP_FORGET] = {do_forget, NO_ENTITY},
    [TL_OP_KICK] = {do_kick, NO_ENTITY},
    [TL_OP_UNBAN] = {tl_do_unban, NO_ENTITY},
    [TL_OP_QUERY] = {do_query, ENTITY_OR_WORLD},
    [TL_OP_WHY] = {do_query, NEEDS_ENTITY},
    [TL_OP_SURVEY] = {do_query, NO_ENTITY},
    [TL_OP_BANS] = {tl_do_bans, NO_ENTITY},
};

bool tl_op_needs_entity(tl_op op)
{
    return (int)op < TL_WORLD_OP_COUNT && ops[op].needs <= ENTITY_OR_WORLD;
}

static bool is_backends_move(const tl_resolved_command *resolved)
{
    tl_op op = resolved->command.op;
    return (op == TL_OP_MOVE || op == TL_OP_TELEPORT) && !resolved->context && !resolved->player;
}

static tl_status find_entity(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const char *name = resolved->command.entity, *op = tl_op_name(resolved->command.op);
    int needs = ops[resolved->command.op].needs;
    if (needs == NO_ENTITY)
        return TL_OK;
    if (name && strcmp(name, "$world") != 0) {
        resolved->entity = is_backends_move(resolved)
                               ? tl_next_moved_entity(world, &world->deferred->name_cache, name)
                               : tl_resolve_entity(world, name, resolved->context);
        return resolved->entity ? TL_OK : tl_unknown_entity(name, err);
    }
    if (!name && resolved->context && resolved->context->subject) {
        resolved->entity = resolved->context->subject;
        bool needs_subject = resolved->command.op != TL_OP_EMIT && needs != OPTIONAL_ENTITY;
        return needs_subject && resolved->entity->despawned
                   ? tl_unknown_entity(resolved->entity->name, err)
                   : TL_OK;
    }
    if (needs == OPTIONAL_ENTITY || (needs == ENTITY_OR_WORLD && (name || resolved->context)))
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   name ? "%s.entity is $world, must be an entity" : "%s.entity is missing", op);
}

static tl_status find_other(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    const char *name = command->target    ? command->target
                       : command->carrier ? command->carrier
                                          : command->object;
    if (!name)
        return TL_OK;
    resolved->other = tl_resolve_entity(world, name, resolved->context);
    if (!resolved->other ||
        (resolved->player && tl_is_hidden_from(world, resolved->other, resolved->player->object)))
        return tl_unknown_entity(name, err);
    return command->target ? tl_require_component(resolved->other, TL_INTERACTABLE, err) : TL_OK;
}

static tl_status dispatch(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_op op = resolved->command.op;
    if ((int)op >= TL_WORLD_OP_COUNT)
        return tl_fail(err, TL_ERR_UNKNOWN_OP, "%s is not a command for a world", tl_op_name(op));
    tl_status status = find_entity(world, resolved, err);
    if (status == TL_ERR_UNKNOWN_ENTITY && op == TL_OP_DESPAWN && !resolved->context &&
        world->callbacks->discard_absent_player(world, resolved->command.entity)) {
        tl_reply_ok(world, resolved->reply, NULL);
        return TL_OK;
    }
    if (status == TL_OK)
        status = find_other(world, resolved, err);
    if (status == TL_OK && ops[op].needs < NEEDS_ENTITY) {
        resolved->any_interactor = resolved->entity == resolved->player;
        tl_entities own = resolved->any_interactor
                              ? tl_interactors_of_player(world, resolved->player)
                              : (tl_entities){0};
        if (own.count > 0)
            resolved->entity = own.items[0];
        status = tl_require_component(resolved->entity, ops[op].needs, err);
    }
    if (status == TL_OK)
        status = ops[op].handler(world, resolved, err);
    if (status == TL_OK)
        tl_reply_ok(world, resolved->reply, NULL);
    return status;
}

static bool is_own_interactor(tl_world *world, tl_entity *player, const char *name)
{
    tl_entities own = player ? tl_interactors_of_player(world, player) : (tl_entities){0};
    TL_EACH (entity, own)
        if (strcmp((*entity)->name, name) == 0)
            return true;
    return false;
}

/* Checks the player's rights, and makes the player's entity the command's default `entity`. */
static tl_status bind_to_player(tl_world *world, tl_resolved_command *resolved,
                                const tl_sender *sender, tl_error *err)
{
    tl_command *command = &resolved->command;
    if (world->events->kicks.count > 0 && world->callbacks->pending_kick_of(world, sender->player))
        return tl_fail(err, TL_ERR_FORBIDDEN, "the player has been kicked");
    resolved->player = tl_entity_named(world, sender->player);
    if (command->entity && strcmp(command->entity, sender->player) != 0 &&
        (command->op == TL_OP_MOVE || !is_own_interactor(world, resolved->player, command->entity)))
        return tl_fail(err, TL_ERR_FORBIDDEN, "a player acts only for its own entity, not for %s",
                       tl_quote(command->entity).text);
    if (sender->observer &&
        (command->op == TL_OP_MOVE || command->has_pos || command->orientation.has_yaw))
        return tl_fail(err, TL_ERR_FORBIDDEN, "an observer is moved by the backend");
    if (!command->entity)
        command->entity = sender->player;
    return TL_OK;
}

tl_status tl_execute_checked(tl_world *world, const tl_command *command, const tl_sender *sender,
                             tl_error *err)
{
    tl_error cause;
    tl_resolved_command resolved = {.command = *command, .reply = {sender->id, command->ref}};
    tl_status status = sender->player ? bind_to_player(world, &resolved, sender, &cause) : TL_OK;
    if (status == TL_OK && resolved.command.key) { /* an idempotency key */
        if (tl_idempotency_answer_repeat(world, resolved.command.key, resolved.reply))
            return TL_OK;
        status = tl_idempotency_register(world, resolved.command.key, &resolved.reply, &cause);
    }
    if (status == TL_OK)
        status = dispatch(world, &resolved, &cause);
    if (status == TL_OK)
        return TL_OK;
    tl_reply_error(world, resolved.reply, status, cause.message);
    return tl_fail(err, status, "%s", cause.message);
}

tl_status tl_execute_from_reaction(tl_world *world, const tl_value *value,
                                   const tl_reaction_context *context, bool evaluate, tl_error *err)
{
    tl_resolved_command resolved = {.reply.sender = context->sender, .context = context};
    tl_checker checker = tl_checker_for(world, evaluate ? context : NULL);
    bool valid = tl_command_read(&checker, value, false, &resolved.command);
    resolved.reply.ref = resolved.command.ref;
    if (valid && resolved.command.key)
        return tl_fail(err, TL_ERR_BAD_VALUE, "`key` is for a backend's commands, not a script's");
    tl_status status = valid ? dispatch(world, &resolved, err)
                             : tl_fail(err, checker.status, "%s", checker.error.message);
    /* A reaction that targets a despawned entity is silently ignored. */
    return status == TL_ERR_UNKNOWN_ENTITY && world->rules.reaction_depth > 0 ? TL_OK : status;
}

void tl_execute_deferred(tl_world *world, tl_resolved_command *resolved)
{
    tl_error err;
    tl_status status = ops[resolved->command.op].handler(world, resolved, &err);
    if (status == TL_OK)
        tl_reply_ok(world, resolved->reply, NULL);
    else
        tl_reply_error(world, resolved->reply, status, err.message);
}
