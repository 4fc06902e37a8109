/* Holds the commands that do not take effect at once, and runs or answers them later. */
#include "commands/commands.h"

/* Copies only what is needed later. Names are resolved already, and entities keep their address for
 * the rest of the tick. */
static tl_resolved_command *copy_for_later(tl_world *world, tl_resolved_command *resolved)
{
    const tl_command *command = &resolved->command;
    tl_resolved_command *copy = tl_arena_alloc(world->events->arena, sizeof *copy);
    *copy = *resolved;
    copy->context = NULL;
    copy->command = (tl_command){.op = command->op,
                                 .force = command->force,
                                 .disconnected = command->disconnected,
                                 .has_pos = command->has_pos,
                                 .pos = command->pos,
                                 .orientation = command->orientation,
                                 .mode = command->mode,
                                 .has_seen_tick = command->has_seen_tick,
                                 .seen_tick = command->seen_tick,
                                 .has_dir = command->has_dir,
                                 .dir = command->dir,
                                 .from = command->from,
                                 .to = command->to,
                                 .keys = tl_value_copy(world->events->arena, &command->keys),
                                 .has_component = command->has_component,
                                 .component = command->component,
                                 .value = command->op == TL_OP_MOVES ? command->value : NULL,
                                 .about = command->about,
                                 .cursor = command->cursor};
    if (command->op == TL_OP_SURVEY)
        copy->command.names = tl_event_copy_value(world, command->names);
    if (command->op == TL_OP_ACT)
        copy->command.name = tl_event_copy_text(world, command->name);
    copy->reply.ref = tl_event_copy_value(world, resolved->reply.ref);
    resolved->reply.ref = NULL;
    return copy;
}

static void defer_at_path_end(tl_world *world, tl_resolved_command *resolved, tl_entity *mover)
{
    tl_path_command waiting = {.position = tl_mark_path_position(world, mover),
                               .resolved = copy_for_later(world, resolved)};
    TL_APPEND(&world->heap, world->deferred->in_paths) = waiting;
}

bool tl_defer_in_path(tl_world *world, tl_resolved_command *resolved)
{
    if (tl_is_too_late_for_search(world))
        return false;
    defer_at_path_end(world, resolved, resolved->entity);
    return true;
}

bool tl_defer_pose_change(tl_world *world, tl_resolved_command *resolved)
{
    bool waits = tl_has_moved(world, resolved->entity) && tl_defer_in_path(world, resolved);
    resolved->entity->pose_pending |= waits;
    return waits;
}

/* Returns `entity` if it or an entity that it follows has moved, else a moved descendant. */
static tl_entity *find_mover(tl_world *world, tl_entity *entity)
{
    for (const tl_entity *ancestor = entity; ancestor; ancestor = tl_pose_parent_of(ancestor))
        if (tl_has_moved(world, ancestor))
            return entity;
    tl_entities tree = tl_with_descendants(world, entity);
    TL_EACH (descendant, tree)
        if (tl_has_moved(world, *descendant))
            return *descendant;
    return NULL;
}

bool tl_defer_if_moved(tl_world *world, tl_resolved_command *resolved)
{
    tl_entity *mover =
        tl_is_too_late_for_search(world) ? NULL : find_mover(world, resolved->entity);
    if (mover)
        defer_at_path_end(world, resolved, mover);
    return mover;
}

void tl_defer_to_tick_end(tl_world *world, tl_resolved_command *resolved)
{
    tl_resolved_command *copy = copy_for_later(world, resolved);
    TL_APPEND(&world->heap, world->deferred->at_tick_end) = copy;
}

void tl_defer_to_next_tick(tl_world *world, tl_resolved_command *resolved)
{
    tl_resolved_command *copy = copy_for_later(world, resolved);
    TL_APPEND(&world->heap, world->deferred->shots) = copy;
}

static bool is_earlier(const void *a, const void *b)
{
    return ((const tl_path_command *)a)->time_key < ((const tl_path_command *)b)->time_key;
}

void tl_schedule_path_commands(tl_world *world)
{
    tl_deferred_commands *deferred = world->deferred;
    TL_EACH (waiting, deferred->in_paths) {
        tl_path_position *at = &waiting->position;
        while (at->path->copy)
            *at = (tl_path_position){at->path->copy, at->path->stops.items[at->stop].index_in_copy};
        double time = at->path->stops.items[at->stop].point.at.time;
        waiting->time_key =
            tl_time_key_at(tl_instant(time), tl_path_position_round(*at), TL_SEQUENCE_LAST);
    }
    TL_EACH (path, world->paths.list) {
        for (uint32_t i = 1; i < (*path)->stops.count; i++) {
            const tl_path_stop *stop = &(*path)->stops.items[i];
            if (stop->epoch) /* a teleport */
                TL_APPEND(&world->heap, deferred->in_paths) = (tl_path_command){
                    tl_time_key_at(tl_instant(stop->point.at.time), stop->point.at.substep / 2, 0),
                    {*path, i},
                    NULL};
        }
    }
    TL_SORT(world->scratch, deferred->in_paths, is_earlier);
}

static void send_answer(tl_world *world, const tl_resolved_command *resolved)
{
    tl_entity *entity = resolved->entity;
    if (entity && entity->despawned) {
        tl_error err;
        tl_status status = tl_unknown_entity(entity->name, &err);
        tl_reply_error(world, resolved->reply, status, err.message);
        return;
    }
    tl_value details = resolved->command.op == TL_OP_WHY ? tl_answer_why(world, resolved)
                       : resolved->command.op == TL_OP_SURVEY
                           ? tl_answer_survey(world, &resolved->command)
                           : tl_answer_query(world, entity);
    tl_event event = {.kind = TL_EVENT_RESULT,
                      .entity = entity ? entity->name : "$world",
                      .ref = resolved->reply.ref,
                      .details = tl_event_copy_value(world, &details)};
    tl_emit_event(world, &event, (tl_event_scope){.sender = resolved->reply.sender});
}

void tl_send_tick_end_replies(tl_world *world)
{
    world->events->first_tick_end_reply = world->events->entries.count;
    TL_EACH (waiting, world->deferred->at_tick_end) {
        const tl_resolved_command *resolved = *waiting;
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_op op = resolved->command.op;
        if (op == TL_OP_QUERY || op == TL_OP_WHY || op == TL_OP_SURVEY)
            send_answer(world, resolved);
        else
            tl_reply_ok(world, resolved->reply, resolved->command.value);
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
