/* The way into Lua, and the room as Lua sees it. */
#include "rules/rules.h"

tl_script *tl_open_lua(tl_world *world)
{
    if (!world->rules.script)
        world->rules.script = tl_script_create(world, &world->heap.allocator);
    if (!world->rules.script)
        tl_heap_give_up(&world->heap);
    return world->rules.script;
}

static tl_status survived(tl_world *world, tl_status status)
{
    if (status == TL_ERR_MEMORY || world->heap.spent)
        tl_heap_give_up(&world->heap);
    return status;
}

static tl_scope scope_of(const tl_world *world, const tl_cue *cue)
{
    return (tl_scope){.self = tl_id_of(world, cue->self),
                      .object = tl_id_of(world, cue->object),
                      .collider = tl_id_of(world, cue->collider),
                      .target = tl_id_of(world, cue->target),
                      .event = cue->event,
                      .has_since = cue->since,
                      .since = cue->since ? *cue->since : 0};
}

tl_status tl_evaluate(tl_world *world, const char *source, const tl_cue *cue, tl_value *out,
                      tl_error *err)
{
    tl_scope scope = scope_of(world, cue);
    return survived(world,
                    tl_script_value(tl_open_lua(world), source, &scope, world->scratch, out, err));
}

static tl_status compile(void *context, const char *source, tl_lua_kind kind, tl_error *err)
{
    return survived(context, tl_script_compile(tl_open_lua(context), source, kind, err));
}

static tl_status evaluate(void *context, const char *source, tl_value *out, tl_error *err)
{
    tl_world *world = context;
    return tl_evaluate(world, source, world->rules.value_cue, out, err);
}

tl_checker tl_checker_for(tl_world *world, const tl_cue *cue)
{
    if (cue)
        world->rules.value_cue = cue;
    return (tl_checker){.arena = world->scratch,
                        .limits = &world->limits,
                        .context = world,
                        .compile = compile,
                        .evaluate = cue ? evaluate : NULL};
}

void tl_report(tl_world *world, const tl_cue *cue, tl_status status, const char *message)
{
    tl_error err;
    if (cue->self) {
        tl_fail(&err, status, "in %s: %s", tl_quote(cue->self->name).text, message);
        message = err.message;
    }
    tl_event event = {.kind = TL_EVENT_ERROR,
                      .code = status,
                      .message = tl_keep(world, message),
                      .entity = cue->self ? cue->self->name : NULL};
    tl_announce(world, &event, (tl_about){0});
}

const char *tl_failing_condition(tl_world *world, tl_texts conditions, const tl_cue *cue)
{
    TL_EACH (source, conditions) {
        tl_scope scope = scope_of(world, cue);
        tl_error err;
        bool holds = false;
        tl_status status =
            survived(world, tl_script_test(tl_open_lua(world), *source, &scope, &holds, &err));
        if (status != TL_OK)
            tl_report(world, cue, status, err.message);
        if (status != TL_OK || !holds)
            return *source;
    }
    return NULL;
}

tl_status tl_run_script(tl_world *world, const char *source, const tl_cue *cue, tl_error *err)
{
    tl_rules *rules = &world->rules;
    if (rules->script_depth == TL_MAX_REACTION_DEPTH)
        return tl_fail(err, TL_ERR_REACTION_LOOP, "scripts were nested more than %d deep",
                       TL_MAX_REACTION_DEPTH);
    const tl_cue *outer = rules->script_cue;
    tl_scope scope = scope_of(world, cue);
    rules->script_cue = cue;
    rules->script_depth++;
    tl_status status = survived(world, tl_script_run(tl_open_lua(world), source, &scope, err));
    rules->script_depth--;
    rules->script_cue = outer;
    if (rules->abandoned)
        status = TL_OK; /* that has been reported */
    tl_count_afresh(world);
    return status;
}
