/* The commands that serve a game's own logic: vars, tags, `emit` and `script`. */
#include "commands/order.h"

/* Whole numbers stay whole for as long as they fit. */
static tl_status add(const char *name, const tl_value *old, tl_value *amount, tl_error *err)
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

static tl_status set_var(tl_world *world, const tl_order *order, tl_error *err)
{
    tl_entity *entity = order->entity;
    const char *name = order->command.name;
    tl_vars *vars = entity ? &tl_traits_of(world, entity)->vars : &world->vars;
    const tl_value *old = tl_var_get(vars, name);
    tl_value value = order->command.value ? *order->command.value : tl_null();
    tl_status status = order->command.op == TL_OP_ADD ? add(name, old, &value, err) : TL_OK;
    if (status != TL_OK || (old ? tl_value_equal(old, &value) : value.kind == TL_NULL))
        return status;
    if (!old && vars->count == TL_MAX_VARS)
        return tl_fail(err, TL_ERR_LIMIT, "var %s is one more than the %d that fit",
                       tl_quote(name).text, TL_MAX_VARS);

    tl_event event = {.kind = TL_EVENT_CHANGED,
                      .entity = entity ? entity->name : "$world",
                      .name = tl_keep(world, name),
                      .value = tl_keep_value(world, &value)};
    tl_var_set(world, vars, event.name, event.value);
    if (entity)
        entity->altered = true;
    tl_announce(world, &event, (tl_about){.subject = entity});
    return TL_OK;
}

void tl_note_own_var(tl_world *world, const tl_entity *entity, const char *name)
{
    tl_player *player = entity ? tl_player_of(entity) : NULL;
    if (player)
        (tl_var_get(&entity->traits->vars, name) ? tl_names_add : tl_names_remove)(
            &world->atoms, &player->own_vars, name);
}

tl_status tl_do_set(tl_world *world, tl_order *order, tl_error *err)
{
    tl_status status = set_var(world, order, err);
    if (status == TL_OK)
        tl_note_own_var(world, order->entity, order->command.name);
    return status;
}

void tl_set_vars(tl_world *world, tl_entity *entity, const tl_value *vars)
{
    for (uint32_t i = 0; i < vars->size; i++) {
        const tl_member *var = &vars->members[i];
        tl_order order = {{TL_OP_SET, .name = var->key.text, .value = &var->value},
                          .entity = entity};
        tl_error why;
        tl_status status = set_var(world, &order, &why);
        if (status != TL_OK)
            tl_report(world, &(tl_cue){.self = entity}, status, why.message);
    }
}

tl_status tl_do_tag(tl_world *world, tl_order *order, tl_error *err)
{
    tl_entity *entity = order->entity;
    tl_names *tags = &tl_traits_of(world, entity)->tags;
    bool giving = order->command.op == TL_OP_TAG;
    /* Play has now decided about it, so it is remembered like any other. */
    if (tl_player_of(entity))
        tl_names_remove(&world->atoms, &tl_player_of(entity)->token_tags, order->command.name);
    if (tl_names_have(tags, order->command.name) == giving)
        return TL_OK;
    if (giving && tags->count == TL_MAX_TAGS)
        return tl_fail(err, TL_ERR_LIMIT, "%s has %d tags, which is the limit",
                       tl_quote(entity->name).text, TL_MAX_TAGS);

    tl_event event = {.kind = giving ? TL_EVENT_TAGGED : TL_EVENT_UNTAGGED,
                      .entity = entity->name,
                      .name = tl_keep(world, order->command.name)};
    (giving ? tl_names_add : tl_names_remove)(&world->atoms, tags, event.name);
    entity->altered = true;
    tl_graphs_follow(world, entity);
    tl_announce(world, &event, (tl_about){.subject = entity});
    return TL_OK;
}

tl_status tl_do_emit(tl_world *world, tl_order *order, tl_error *err)
{
    (void)err;
    const tl_entity *entity = order->entity;
    const tl_cue *cue = order->cue;
    tl_event event = {.kind = TL_EVENT_EMIT,
                      .entity = entity ? entity->name : NULL,
                      .name = tl_keep(world, order->command.name),
                      .value = tl_keep_value(world, order->command.value)};
    /* What a trigger or a chest says of itself concerns whoever set it off. */
    bool of_itself = cue && (!entity || entity == cue->self || entity == cue->target);
    tl_announce(world, &event,
                (tl_about){entity, of_itself ? cue->object : NULL, .spec = cue ? cue->spec : NULL});
    return TL_OK;
}

tl_status tl_do_script(tl_world *world, tl_order *order, tl_error *err)
{
    tl_cue own = {.sender = order->reply.sender};
    return tl_run_script(world, order->command.lua, order->cue ? order->cue : &own, err);
}
