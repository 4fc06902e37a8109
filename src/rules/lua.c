/* The way into Lua, and the room as Lua sees it. */
#include "commands/order.h"
#include "script/room_view.h"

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

static tl_status obey_script(tl_world *world, void *command, tl_error *err)
{
    tl_status status = tl_obey(world, command, world->rules.script_cue, false, err);
    if (world->rules.abandoned)
        return tl_fail(err, TL_ERR_REACTION_LOOP, "its reactions were abandoned");
    return status;
}

tl_status tl_view_command(tl_world *world, const tl_value *command, const tl_scope *scope,
                          tl_error *err)
{
    (void)scope;
    return tl_guard(world, obey_script, (void *)command, err);
}

bool tl_view_entity(const tl_world *world, tl_entity_id entity, tl_entity_view *out)
{
    const tl_entity *seen = tl_entity_of(world, entity);
    if (!seen)
        return false;
    const tl_traits *traits = seen->traits ? seen->traits : &(const tl_traits){0};
    *out = (tl_entity_view){.name = seen->name,
                            .pos = tl_pose_now(world, seen).pos,
                            .placed = seen->placed,
                            .enabled = seen->live,
                            .parent = tl_id_of(world, tl_parent_of(seen)),
                            .object = tl_id_of(world, seen->object),
                            .vars = tl_vars_value(&traits->vars),
                            .tags = traits->tags.items,
                            .tag_count = traits->tags.count};
    return true;
}

tl_value tl_view_vars(const tl_world *world)
{
    return tl_vars_value(&world->vars);
}

uint64_t tl_view_tick(const tl_world *world)
{
    return world->tick;
}

bool tl_view_is_trigger(const tl_world *world, tl_entity_id entity)
{
    const tl_entity *seen = tl_entity_of(world, entity);
    return seen && tl_trigger_of(seen);
}

uint64_t *tl_view_random(tl_world *world)
{
    return &world->random;
}
