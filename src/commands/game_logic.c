/* The commands that serve a game's own logic: those for vars, tags, graphs, `emit` and `script`. */
#include "commands/commands.h"

/* Adds the old value to `amount`. A sum of integers stays an integer unless it overflows. */
static tl_status add_to_var(const char *name, const tl_value *old, tl_value *amount, tl_error *err)
{
    int64_t whole;
    if (!old)
        return TL_OK;
    if (old->kind != TL_INT && old->kind != TL_FLOAT)
        return tl_fail(err, TL_ERR_BAD_VALUE, "var %s is not a number", tl_quote(name).text);
    if (old->kind == TL_INT && amount->kind == TL_INT &&
        !__builtin_add_overflow(old->integer, amount->integer, &whole))
        *amount = tl_int(whole);
    else
        *amount = tl_float(tl_as_number(old, 0) + tl_as_number(amount, 0));
    if (isfinite(tl_as_number(amount, 0)))
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE, "var %s would be infinite", tl_quote(name).text);
}

static tl_status set_var(tl_world *world, const tl_resolved_command *resolved, tl_error *err)
{
    tl_entity *entity = resolved->entity;
    const char *name = resolved->command.name;
    tl_vars *vars = entity ? &tl_ensure_extras(world, entity)->vars : &world->vars;
    const tl_value *old = tl_var_get(vars, name);
    tl_value value = resolved->command.value ? *resolved->command.value : tl_null();
    tl_status status =
        resolved->command.op == TL_OP_ADD ? add_to_var(name, old, &value, err) : TL_OK;
    if (status != TL_OK || (old ? tl_value_equal(old, &value) : value.kind == TL_NULL))
        return status;
    if (!old && vars->count == TL_MAX_VARS)
        return tl_fail(err, TL_ERR_LIMIT, "var %s is one more than the %d that fit",
                       tl_quote(name).text, TL_MAX_VARS);

    tl_event event = {.kind = TL_EVENT_CHANGED,
                      .entity = "$world",
                      .name = tl_event_copy_text(world, name),
                      .value = tl_event_copy_value(world, &value)};
    tl_var_set(world, vars, event.name, event.value);
    if (entity)
        entity->state_changed = true;
    tl_emit_entity_event(world, entity, &event);
    return TL_OK;
}

void tl_mark_player_var(tl_world *world, const tl_entity *entity, const char *name)
{
    tl_player *player = entity ? tl_player_of(entity) : NULL;
    if (player)
        (tl_var_get(&entity->extras->vars, name) ? tl_atom_set_add : tl_atom_set_remove)(
            &world->atoms, &player->own_vars, name);
}

tl_status tl_do_set(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_status status = set_var(world, resolved, err);
    if (status == TL_OK)
        tl_mark_player_var(world, resolved->entity, resolved->command.name);
    return status;
}

void tl_set_vars(tl_world *world, tl_entity *entity, const tl_value *vars)
{
    EACH_MEMBER (var, vars) {
        tl_resolved_command resolved = {{TL_OP_SET, .name = var->key.text, .value = &var->value},
                                        .entity = entity};
        tl_error why;
        tl_status status = set_var(world, &resolved, &why);
        if (status != TL_OK)
            tl_report_error(world, entity, status, "%s", why.message);
    }
}

tl_status tl_do_tag(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_entity *entity = resolved->entity;
    const tl_atom_set *tags = &tl_ensure_extras(world, entity)->tags;
    bool adding = resolved->command.op == TL_OP_TAG;
    /* A command overrides the token's grant, so the tag is now remembered like any other. */
    if (tl_player_of(entity))
        tl_atom_set_remove(&world->atoms, &tl_player_of(entity)->token_tags,
                           resolved->command.name);
    if (tl_atom_set_contains(tags, resolved->command.name) == adding)
        return TL_OK;
    if (adding && tags->count == TL_MAX_TAGS)
        return tl_fail(err, TL_ERR_LIMIT, "%s has %d tags, which is the limit",
                       tl_quote(entity->name).text, TL_MAX_TAGS);

    tl_event event = {.kind = adding ? TL_EVENT_TAGGED : TL_EVENT_UNTAGGED,
                      .name = tl_event_copy_text(world, resolved->command.name)};
    tl_set_tag(world, entity, event.name, adding);
    entity->state_changed = true;
    tl_graphs_update_membership(world, entity);
    tl_emit_entity_event(world, entity, &event);
    return TL_OK;
}

tl_status tl_do_emit(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    (void)err;
    const tl_entity *entity = resolved->entity;
    const tl_reaction_context *context = resolved->context;
    tl_event event = {.kind = TL_EVENT_EMIT,
                      .entity = tl_name_of(entity),
                      .name = tl_event_copy_text(world, resolved->command.name),
                      .value = tl_event_copy_value(world, resolved->command.value)};
    /* When a trigger or interactable emits about itself, the activating object is involved too. */
    bool is_about_source =
        context && (!entity || entity == context->self || entity == context->target);
    tl_audience audience = resolved->command.audience;
    if (!audience && context && context->spec)
        audience = context->spec->base.audience;
    tl_emit_event(world, &event,
                  (tl_event_scope){entity, is_about_source ? context->object : NULL,
                                   context ? context->self : NULL, .audience = audience});
    return TL_OK;
}

tl_status tl_do_script(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_reaction_context no_reaction = {.sender = resolved->reply.sender};
    return tl_run_script(world, resolved->command.lua,
                         resolved->context ? resolved->context : &no_reaction, err);
}

tl_status tl_do_graph(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    const tl_graph *graph = tl_graph_named(world, command->graph);
    if (!graph)
        return tl_fail(err, TL_ERR_BAD_VALUE, "no graph is named %s",
                       tl_quote(command->graph).text);

    tl_graph_state *state =
        tl_graph_state_of(graph, resolved->entity ? resolved->entity->object : NULL);
    if (!state)
        return tl_fail(err, TL_ERR_BAD_VALUE, "graph %s needs an entity with the tag %s",
                       tl_quote(graph->def.name).text, tl_quote(graph->def.per).text);
    if (command->op == TL_OP_EVALUATE) {
        tl_evaluate_graph(world, state);
        return TL_OK;
    }
    uint32_t gate = tl_gate_named(graph, command->name);
    if (gate == graph->def.gates.count)
        return tl_fail(err, TL_ERR_BAD_VALUE, "graph %s has no gate named %s",
                       tl_quote(graph->def.name).text, tl_quote(command->name).text);
    tl_gate_set(world, state, gate, false);
    return TL_OK;
}
