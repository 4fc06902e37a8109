/* The `act` command, which performs one of an entity's `actions`. */
#include "commands/commands.h"

static const tl_value *find_action(tl_world *world, const tl_resolved_command *resolved)
{
    tl_value keys = tl_value_unpack(world->scratch, resolved->entity->keys);
    return tl_get(tl_get(&keys, "actions"), resolved->command.name);
}

static tl_verdict judge(tl_world *world, const tl_player_action_def *def,
                        const tl_reaction_context *context)
{
    if (!context->self->live)
        return (tl_verdict){.reason = TL_REASON_DISABLED};
    double seconds = tl_action_cooldown_left(world, context->self, context->event->name);
    if (seconds > 0)
        return (tl_verdict){TL_REASON_COOLDOWN, .seconds = seconds};
    const char *failed = tl_failing_condition(world, def->when, context);
    return (tl_verdict){failed ? TL_REASON_CONDITION : TL_REASON_NONE, .condition = failed};
}

static void deny(tl_world *world, tl_resolved_command *resolved, const char *name,
                 tl_verdict verdict)
{
    const tl_entity *actor = resolved->entity;
    tl_event event = {TL_EVENT_DENIED, .interactor = actor->name, .interactor_id = -1,
                      .object = actor->object->name, .name = name};
    tl_event_scope scope = {.subject = actor, .actor = actor};
    tl_make_denial(world, verdict, &resolved->reply, &event, &scope);
    tl_emit_event(world, &event, scope);
}

/* Dividing by the largest component first keeps a tiny direction from underflowing. */
static tl_vec3 normalised(tl_vec3 dir)
{
    double largest = tl_max(tl_max(fabs(dir.x), fabs(dir.y)), fabs(dir.z));
    dir = (tl_vec3){dir.x / largest, dir.y / largest, dir.z / largest};
    return tl_scale(dir, 1 / tl_length(dir));
}

static tl_event make_event(tl_world *world, const tl_entity *actor, const tl_command *command)
{
    tl_rewind storage;
    const tl_rewind *rewind = tl_rewind_by(world, actor, tl_lag_of(world, command), &storage);
    tl_quat rot = tl_seen_pose(world, rewind, actor).rot;
    return (tl_event){
        TL_EVENT_ACT,
        .tick = world->tick,
        .entity = actor->name,
        .name = tl_event_copy_text(world, command->name),
        .pos = tl_eye_of(world, actor, NULL, rewind),
        .dir = command->has_dir ? normalised(command->dir) : tl_forward(rot, world->settings.up),
        .seconds = rewind ? ((double)world->tick - rewind->tick) / world->settings.tick_rate : 0};
}

static void perform(tl_world *world, tl_resolved_command *resolved, const tl_value *keys)
{
    tl_entity *actor = resolved->entity;
    tl_player_action_def def;
    tl_read_struct(&tl_player_action_keys, keys, &def, world->scratch);
    tl_event event = make_event(world, actor, &resolved->command);
    tl_reaction_context context = {actor, actor, .subject = actor, .event = &event};
    tl_verdict verdict = judge(world, &def, &context);
    if (verdict.reason) {
        deny(world, resolved, event.name, verdict);
        return;
    }
    tl_action_cooldown_start(world, actor, event.name, &def);
    tl_emit_event(world, &event, (tl_event_scope){actor, actor, .audience = def.audience});
    if (!def.reaction)
        return;
    context.spec = tl_reaction_spec_acquire(world, def.reaction, tl_get(keys, "audience"));
    tl_run_reaction(world, context.spec->controller.on_activate, &context);
    tl_spec_release(world, context.spec);
}

tl_status tl_do_act(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    const tl_value *keys = find_action(world, resolved);
    if (!keys)
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s has no action named %s",
                       tl_quote(resolved->entity->name).text, tl_quote(command->name).text);
    if (command->has_dir && tl_vec3_equal(command->dir, (tl_vec3){0}))
        return tl_fail(err, TL_ERR_BAD_VALUE, "act.dir is [0, 0, 0], must be a direction");
    tl_status status = tl_move_before_press(world, resolved, err);
    if (status == TL_OK && !tl_defer_in_path(world, resolved))
        perform(world, resolved, keys);
    return status;
}
