/* Commands that do not take effect at once. */
#include "commands/commands.h"

/* Names were looked up already, and entities keep their address for the rest of the tick. */
static tl_resolved_command *set_aside(tl_world *world, tl_resolved_command *order)
{
    const tl_command *command = &order->command;
    tl_resolved_command *kept = tl_arena_alloc(world->events->arena, sizeof *kept);
    *kept = *order;
    kept->context = NULL;
    kept->command = (tl_command){.op = command->op,
                                 .force = command->force,
                                 .disconnected = command->disconnected,
                                 .has_pos = command->has_pos,
                                 .pos = command->pos,
                                 .from = command->from,
                                 .to = command->to,
                                 .keys = tl_value_copy(world->events->arena, &command->keys),
                                 .has_component = command->has_component,
                                 .component = command->component,
                                 .value = command->op == TL_OP_MOVES ? command->value : NULL,
                                 .cursor = command->cursor};
    if (command->op == TL_OP_SURVEY)
        kept->command.names = tl_event_copy_value(world, command->names);
    kept->reply.ref = tl_event_copy_value(world, order->reply.ref);
    order->reply.ref = NULL;
    return kept;
}

static void wait_at(tl_world *world, tl_resolved_command *order, tl_entity *mover)
{
    tl_path_command wait = {.position = tl_mark_path_position(world, mover),
                            .resolved = set_aside(world, order)};
    TL_APPEND(&world->heap, world->deferred->in_paths) = wait;
}

bool tl_defer_in_path(tl_world *world, tl_resolved_command *order)
{
    if (tl_is_too_late_for_search(world))
        return false;
    wait_at(world, order, order->entity);
    return true;
}

static tl_entity *nearest_mover(tl_world *world, tl_entity *entity)
{
    for (const tl_entity *base = entity; base; base = tl_pose_parent_of(base))
        if (tl_has_moved(world, base))
            return entity;
    tl_entities tree = tl_with_descendants(world, entity);
    TL_EACH (descendant, tree)
        if (tl_has_moved(world, *descendant))
            return *descendant;
    return NULL;
}

bool tl_defer_if_moved(tl_world *world, tl_resolved_command *order)
{
    tl_entity *mover =
        tl_is_too_late_for_search(world) ? NULL : nearest_mover(world, order->entity);
    if (mover)
        wait_at(world, order, mover);
    return mover;
}

void tl_defer_to_tick_end(tl_world *world, tl_resolved_command *order)
{
    tl_resolved_command *kept = set_aside(world, order);
    TL_APPEND(&world->heap, world->deferred->at_tick_end) = kept;
}

void tl_defer_to_next_tick(tl_world *world, tl_resolved_command *order)
{
    tl_resolved_command *kept = set_aside(world, order);
    TL_APPEND(&world->heap, world->deferred->shots) = kept;
}

static bool wait_precedes(const void *a, const void *b)
{
    return ((const tl_path_command *)a)->time_key < ((const tl_path_command *)b)->time_key;
}

void tl_schedule_path_commands(tl_world *world)
{
    tl_deferred_commands *agenda = world->deferred;
    TL_EACH (wait, agenda->in_paths) {
        double time = wait->position.path->stops.items[wait->position.stop].point.at.time;
        wait->time_key = tl_time_key_at(tl_instant(time), tl_path_position_round(wait->position),
                                        TL_SEQUENCE_LAST);
    }
    TL_EACH (trip, world->paths.list) {
        for (uint32_t i = 1; i < (*trip)->stops.count; i++) {
            const tl_path_stop *stop = &(*trip)->stops.items[i];
            if (stop->epoch)
                TL_APPEND(&world->heap, agenda->in_paths) = (tl_path_command){
                    tl_time_key_at(tl_instant(stop->point.at.time), stop->point.at.substep / 2, 0),
                    {*trip, i},
                    NULL};
        }
    }
    TL_SORT(world->scratch, agenda->in_paths, wait_precedes);
}

static tl_value details_for(tl_world *world, const tl_resolved_command *order)
{
    if (order->command.op == TL_OP_WHY)
        return tl_answer_why(world, order->entity, order->other);
    if (order->command.op == TL_OP_SURVEY)
        return tl_answer_survey(world, &order->command);
    return tl_answer_query(world, order->entity);
}

static void answer(tl_world *world, const tl_resolved_command *order)
{
    tl_entity *entity = order->entity;
    if (entity && entity->despawned) {
        tl_error err;
        tl_status status = tl_unknown_entity(entity->name, &err);
        tl_reply_error(world, order->reply, status, err.message);
        return;
    }
    tl_value details = details_for(world, order);
    tl_event event = {.kind = TL_EVENT_RESULT,
                      .entity = entity ? entity->name : "$world",
                      .ref = order->reply.ref,
                      .details = tl_event_copy_value(world, &details)};
    tl_emit_event(world, &event, (tl_event_scope){.sender = order->reply.sender});
}

void tl_send_tick_end_replies(tl_world *world)
{
    TL_EACH (waiting, world->deferred->at_tick_end) {
        const tl_resolved_command *order = *waiting;
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_op op = order->command.op;
        if (op == TL_OP_QUERY || op == TL_OP_WHY || op == TL_OP_SURVEY)
            answer(world, order);
        else
            tl_reply_ok(world, order->reply, order->command.value);
        tl_arena_rewind(world->scratch, mark);
    }
    world->deferred->at_tick_end.count = 0;
}

void tl_begin_tick(tl_world *world)
{
    if (world->input_stage == TL_STAGE_COMMANDS_BEGUN)
        return;
    world->input_stage = TL_STAGE_COMMANDS_BEGUN;
    TL_EACH (shot, world->deferred->shots) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_execute_deferred(world, *shot);
        tl_arena_rewind(world->scratch, mark);
    }
    world->deferred->shots.count = 0;
}
