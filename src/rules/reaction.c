/* Runs reactions, and aborts a chain of them that is too deep or too long. */
#include "rules/rules.h"

void tl_report_error(tl_world *world, const tl_entity *self, tl_status status, const char *format,
                     ...)
{
    tl_error cause, located;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&cause, status, format, arguments);
    va_end(arguments);
    if (self)
        tl_fail(&located, status, "in %s: %s", tl_quote(self->name).text, cause.message);
    tl_event event = {.kind = TL_EVENT_ERROR,
                      .code = status,
                      .message = tl_event_copy_text(world, self ? located.message : cause.message),
                      .entity = tl_name_of(self)};
    tl_emit_event(world, &event, (tl_event_scope){0});
}

void tl_reset_chain_if_done(tl_world *world)
{
    tl_rules_state *rules = &world->rules;
    if (rules->reaction_depth > 0 || rules->script_depth > 0)
        return;
    rules->reaction_count = 0;
    rules->chain_aborted = false;
}

static bool enter_reaction(tl_world *world, const tl_entity *self)
{
    tl_rules_state *rules = &world->rules;
    tl_reset_chain_if_done(world);
    if (rules->chain_aborted)
        return false;
    bool too_deep = rules->reaction_depth == TL_MAX_REACTION_DEPTH;
    if (!too_deep && ++rules->reaction_count <= TL_MAX_REACTIONS) {
        rules->reaction_depth++;
        return true;
    }
    tl_report_error(world, self, TL_ERR_REACTION_LOOP,
                    too_deep ? "reactions were nested more than %d deep"
                             : "one cause set off more than %d reactions",
                    too_deep ? TL_MAX_REACTION_DEPTH : TL_MAX_REACTIONS);
    rules->chain_aborted = true;
    return false;
}

static void leave_reaction(tl_world *world)
{
    world->rules.reaction_depth--;
    tl_reset_chain_if_done(world);
}

static tl_status evaluate_delay(tl_world *world, const tl_timer *timer, double *out, tl_error *err)
{
    tl_value value;
    tl_status status =
        tl_evaluate_lua(world, timer->action->delay_lua, &timer->context, &value, err);
    if (status != TL_OK)
        return status;
    *out = tl_as_number(&value, -1);
    if (*out >= 0 && *out <= TL_MAX_SECONDS)
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE, "delay must be from 0 to %.0f seconds", TL_MAX_SECONDS);
}

static tl_status evaluate_name(tl_world *world, const char *source,
                               const tl_reaction_context *context, const char **out, tl_error *err)
{
    tl_value value;
    tl_status status = source ? tl_evaluate_lua(world, source, context, &value, err) : TL_OK;
    if (!source || status != TL_OK)
        return status;
    *out = tl_as_text(&value);
    if (*out && value.size <= TL_MAX_NAME)
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE, "%s must give a name", tl_quote(source).text);
}

/* Evaluates the timer's name, and finds the entity that the name belongs to. */
static tl_status evaluate_timer_name(tl_world *world, tl_timer *timer, tl_error *err)
{
    const tl_reaction_context *context = &timer->context;
    tl_status status = evaluate_name(world, timer->action->timer_lua, context, &timer->name, err);
    const tl_value *entity = timer->name ? tl_get(&timer->action->command, "entity") : NULL;
    const char *name = tl_as_text(entity);
    if (status == TL_OK)
        status = evaluate_name(world, tl_get_text(entity, "lua"), context, &name, err);
    timer->entity = name ? tl_resolve_entity(world, name, context) : context->subject;
    if (name && !timer->entity && strcmp(name, "$world") != 0)
        timer->name = NULL; /* otherwise it would count as a timer of $world */
    return status;
}

static bool defer_if_absent(tl_world *world, const tl_action *action,
                            const tl_reaction_context *context)
{
    tl_timer timer = {.action = action, .context = *context};
    return world->callbacks->defer_if_absent(world, timer);
}

/* A Lua `entity` may name an absent player or entity. Evaluate it only once, so that the command
 * keeps the same target if it has to wait for that entity's return. */
static tl_status evaluate_entity_name(tl_world *world, tl_action *action,
                                      const tl_reaction_context *context, tl_error *err)
{
    const tl_value *entity = tl_get(&action->command, "entity");
    const char *source = tl_get_text(entity, "lua");
    tl_value name;
    if (!source || !world->rules.in_timer || world->absences.identities.count == 0)
        return TL_OK;
    tl_status status = tl_evaluate_lua(world, source, context, &name, err);
    if (status == TL_OK)
        action->command = tl_map_with(world->scratch, &action->command, "entity", name);
    return status;
}

static void perform_action(tl_world *world, const tl_action *action,
                           const tl_reaction_context *context)
{
    if (defer_if_absent(world, action, context) ||
        tl_failing_condition(world, action->when, context))
        return;
    tl_error err;
    tl_action evaluated = {.command = action->command};
    tl_status status = evaluate_entity_name(world, &evaluated, context, &err);
    bool is_evaluated = evaluated.command.members != action->command.members;
    if (status == TL_OK && !(is_evaluated && defer_if_absent(world, &evaluated, context)))
        status = world->callbacks->execute(world, &evaluated.command, context, true, &err);
    if (status != TL_OK && !world->rules.chain_aborted)
        tl_report_error(world, context->self, status, "%s", err.message);
}

static void start_action(tl_world *world, const tl_action *action,
                         const tl_reaction_context *context)
{
    tl_error err;
    tl_timer timer = {.action = action, .context = *context, .name = action->timer};
    double delay = action->delay;
    world->costs.work += TL_WORK_PER_ACTION;
    tl_status status = action->delay_lua ? evaluate_delay(world, &timer, &delay, &err) : TL_OK;
    if (status == TL_OK)
        status = evaluate_timer_name(world, &timer, &err);
    if (status != TL_OK) {
        tl_report_error(world, context->self, status, "%s", err.message);
        return;
    }
    if (timer.name)
        tl_timer_cancel(world, timer.entity, timer.name);
    if (delay > 0)
        tl_timer_start(world, world->callbacks->bind_to_account(world, timer), action->clock,
                       delay);
    else
        perform_action(world, action, context);
}

void tl_run_reaction(tl_world *world, tl_reaction reaction, const tl_reaction_context *context)
{
    if (reaction.count == 0 || !enter_reaction(world, context->self))
        return;
    const tl_reaction_context now = tl_with_successors(world, context);
    for (uint32_t i = 0; i < reaction.count && !world->rules.chain_aborted; i++) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        start_action(world, &reaction.items[i], &now);
        tl_arena_rewind(world->scratch, mark);
    }
    leave_reaction(world);
}

void tl_run_action(tl_world *world, const tl_action *action, const tl_reaction_context *context)
{
    if (!enter_reaction(world, context->self))
        return;
    const tl_reaction_context now = tl_with_successors(world, context);
    perform_action(world, action, &now);
    leave_reaction(world);
}

void tl_run_script_reaction(tl_world *world, const char *source, const tl_reaction_context *context)
{
    const tl_member fields[] = {{tl_text("op"), tl_text("script")},
                                {tl_text("lua"), tl_text(source)}};
    const tl_action action = {.command = {TL_MAP, TL_COUNT(fields), .members = fields}};
    const tl_reaction_context now = tl_with_successors(world, context);
    if (defer_if_absent(world, &action, &now) || !enter_reaction(world, context->self))
        return;
    tl_error err;
    tl_status status = tl_run_script(world, source, &now, &err);
    if (status != TL_OK && !world->rules.chain_aborted)
        tl_report_error(world, context->self, status, "%s", err.message);
    leave_reaction(world);
}
