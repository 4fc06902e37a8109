/* Running reactions, and stopping those that feed on themselves. */
#include "rules/rules.h"

#include <stdio.h>
#include <string.h>

static void abandon(tl_world *world, const tl_reaction_context *cue, bool too_deep)
{
    char message[80];
    snprintf(message, sizeof message,
             too_deep ? "reactions were nested more than %d deep"
                      : "one cause set off more than %d reactions",
             too_deep ? TL_MAX_REACTION_DEPTH : TL_MAX_REACTIONS);
    if (!world->rules.chain_aborted)
        tl_report_reaction_error(world, cue, TL_ERR_REACTION_LOOP, message);
    world->rules.chain_aborted = true;
}

void tl_reset_chain_if_done(tl_world *world)
{
    tl_rules_state *rules = &world->rules;
    if (rules->reaction_depth > 0 || rules->script_depth > 0)
        return;
    rules->reaction_count = 0;
    rules->chain_aborted = false;
}

static bool begin(tl_world *world, const tl_reaction_context *cue)
{
    tl_rules_state *rules = &world->rules;
    tl_reset_chain_if_done(world);
    if (rules->reaction_depth == TL_MAX_REACTION_DEPTH ||
        ++rules->reaction_count > TL_MAX_REACTIONS)
        abandon(world, cue, rules->reaction_depth == TL_MAX_REACTION_DEPTH);
    rules->reaction_depth += !rules->chain_aborted;
    return !rules->chain_aborted;
}

static void end(tl_world *world)
{
    world->rules.reaction_depth--;
    tl_reset_chain_if_done(world);
}

typedef struct timing {
    double delay;
    const char *timer;
    tl_entity *entity; /* whose timer it is; NULL is $world */
} timing;

static tl_status work_out_delay(tl_world *world, const tl_action *action,
                                const tl_reaction_context *cue, timing *out, tl_error *err)
{
    out->delay = action->delay;
    if (!action->delay_lua)
        return TL_OK;
    tl_value value;
    tl_status status = tl_evaluate_lua(world, action->delay_lua, cue, &value, err);
    if (status != TL_OK)
        return status;
    out->delay = tl_as_number(&value, -1);
    if (out->delay >= 0 && out->delay <= TL_MAX_SECONDS)
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE, "delay must be from 0 to %.0f seconds", TL_MAX_SECONDS);
}

static tl_status work_out_name(tl_world *world, const char *source, const tl_reaction_context *cue,
                               const char **out, tl_error *err)
{
    tl_value value;
    tl_status status = source ? tl_evaluate_lua(world, source, cue, &value, err) : TL_OK;
    if (!source || status != TL_OK)
        return status;
    *out = tl_as_text(&value);
    if (*out && value.size <= TL_MAX_NAME)
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE, "%s must give a name", tl_quote(source).text);
}

static tl_status work_out_timing(tl_world *world, const tl_action *action,
                                 const tl_reaction_context *cue, timing *out, tl_error *err)
{
    *out = (timing){.timer = action->timer, .entity = cue->subject};
    tl_status status = work_out_delay(world, action, cue, out, err);
    if (status == TL_OK)
        status = work_out_name(world, action->timer_lua, cue, &out->timer, err);
    const tl_value *entity = out->timer ? tl_get(&action->command, "entity") : NULL;
    const char *name = tl_as_text(entity);
    if (status == TL_OK)
        status = work_out_name(world, tl_as_text(tl_get(entity, "lua")), cue, &name, err);
    if (name)
        out->entity = tl_resolve_entity(world, name, cue);
    if (name && !out->entity && strcmp(name, "$world") != 0)
        out->timer = NULL; /* or it would pass for one of the room's */
    return status;
}

static bool waits_for_absent(tl_world *world, const tl_action *action,
                             const tl_reaction_context *cue)
{
    return world->callbacks->defer_if_absent(world, (tl_timer){.action = action, .context = *cue});
}

/* The name that Lua gives for `entity` may be that of an absent one. It is worked out once, so that
 * the command is still for the same entity if it has to wait. */
static tl_status settle_entity(tl_world *world, tl_action *action, const tl_reaction_context *cue,
                               tl_error *err)
{
    const tl_value *entity = tl_get(&action->command, "entity");
    const char *source = tl_as_text(tl_get(entity, "lua"));
    tl_value name;
    if (!source || !world->rules.in_timer || world->absences.identities.count == 0)
        return TL_OK;
    tl_status status = tl_evaluate_lua(world, source, cue, &name, err);
    if (status == TL_OK)
        action->command = tl_map_with(world->scratch, &action->command, "entity", name);
    return status;
}

static void perform(tl_world *world, const tl_action *action, const tl_reaction_context *cue)
{
    if (waits_for_absent(world, action, cue) || tl_failing_condition(world, action->when, cue))
        return;
    tl_error err;
    tl_action settled = {.command = action->command};
    tl_status status = settle_entity(world, &settled, cue, &err);
    bool is_settled = settled.command.members != action->command.members;
    if (status == TL_OK && !(is_settled && waits_for_absent(world, &settled, cue)))
        status = world->callbacks->execute(world, &settled.command, cue, true, &err);
    if (status != TL_OK && !world->rules.chain_aborted)
        tl_report_reaction_error(world, cue, status, err.message);
}

static void start(tl_world *world, const tl_action *action, const tl_reaction_context *cue)
{
    tl_error err;
    timing when;
    world->costs.work += TL_WORK_PER_ACTION;
    tl_status status = work_out_timing(world, action, cue, &when, &err);
    if (status != TL_OK) {
        tl_report_reaction_error(world, cue, status, err.message);
        return;
    }
    if (when.timer)
        tl_timer_cancel(world, when.entity, when.timer);
    if (when.delay > 0)
        tl_timer_start(world, action, cue, when.delay, when.entity, when.timer);
    else
        perform(world, action, cue);
}

void tl_run_reaction(tl_world *world, tl_reaction reaction, const tl_reaction_context *cue)
{
    if (reaction.count == 0 || !begin(world, cue))
        return;
    const tl_reaction_context now = tl_context_with_successors(world, cue);
    for (uint32_t i = 0; i < reaction.count && !world->rules.chain_aborted; i++) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        start(world, &reaction.items[i], &now);
        tl_arena_rewind(world->scratch, mark);
    }
    end(world);
}

void tl_run_action(tl_world *world, const tl_action *action, const tl_reaction_context *cue)
{
    if (!begin(world, cue))
        return;
    const tl_reaction_context now = tl_context_with_successors(world, cue);
    perform(world, action, &now);
    end(world);
}

void tl_run_script_reaction(tl_world *world, const char *source, const tl_reaction_context *cue)
{
    const tl_member fields[] = {{tl_text("op"), tl_text("script")},
                                {tl_text("lua"), tl_text(source)}};
    const tl_action action = {.command = {TL_MAP, TL_COUNT(fields), .members = fields}};
    const tl_reaction_context now = tl_context_with_successors(world, cue);
    if (waits_for_absent(world, &action, &now) || !begin(world, cue))
        return;
    tl_error err;
    tl_status status = tl_run_script(world, source, &now, &err);
    if (status != TL_OK && !world->rules.chain_aborted)
        tl_report_reaction_error(world, cue, status, err.message);
    end(world);
}
