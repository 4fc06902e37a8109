/* Commands that do not take effect at once. */
#include "commands/order.h"

/* Names were looked up already, and entities keep their address for the rest of the tick. */
static tl_order *set_aside(tl_world *world, tl_order *order)
{
    const tl_command *command = &order->command;
    tl_order *kept = tl_arena_alloc(world->ledger->arena, sizeof *kept);
    *kept = *order;
    kept->cue = NULL;
    kept->command = (tl_command){.op = command->op,
                                 .force = command->force,
                                 .disconnected = command->disconnected,
                                 .has_pos = command->has_pos,
                                 .pos = command->pos,
                                 .from = command->from,
                                 .to = command->to,
                                 .keys = tl_value_copy(world->ledger->arena, &command->keys),
                                 .has_component = command->has_component,
                                 .component = command->component,
                                 .value = command->op == TL_OP_MOVES ? command->value : NULL,
                                 .cursor = command->cursor};
    if (command->op == TL_OP_SURVEY)
        kept->command.names = tl_keep_value(world, command->names);
    kept->reply.ref = tl_keep_value(world, order->reply.ref);
    order->reply.ref = NULL;
    return kept;
}

static void wait_at(tl_world *world, tl_order *order, tl_entity *mover)
{
    tl_wait wait = {.mark = tl_bookmark_path(world, mover), .order = set_aside(world, order)};
    TL_APPEND(&world->heap, world->agenda->waits) = wait;
}

bool tl_wait_in_path(tl_world *world, tl_order *order)
{
    if (tl_is_reacting(world))
        return false;
    wait_at(world, order, order->entity);
    return true;
}

static tl_entity *nearest_mover(tl_world *world, tl_entity *entity)
{
    for (const tl_entity *base = entity; base; base = tl_base_of(base))
        if (tl_has_moved(world, base))
            return entity;
    tl_entities tree = tl_with_descendants(world, entity);
    TL_EACH (descendant, tree)
        if (tl_has_moved(world, *descendant))
            return *descendant;
    return NULL;
}

bool tl_wait_if_moved(tl_world *world, tl_order *order)
{
    tl_entity *mover = tl_is_reacting(world) ? NULL : nearest_mover(world, order->entity);
    if (mover)
        wait_at(world, order, mover);
    return mover;
}

void tl_wait_for_closing(tl_world *world, tl_order *order)
{
    tl_order *kept = set_aside(world, order);
    TL_APPEND(&world->heap, world->agenda->closing) = kept;
}

void tl_wait_for_next_tick(tl_world *world, tl_order *order)
{
    tl_order *kept = set_aside(world, order);
    TL_APPEND(&world->heap, world->agenda->shots) = kept;
}

static bool wait_precedes(const void *a, const void *b)
{
    return ((const tl_wait *)a)->beat < ((const tl_wait *)b)->beat;
}

void tl_time_waits(tl_world *world)
{
    tl_agenda *agenda = world->agenda;
    TL_EACH (wait, agenda->waits) {
        double time = wait->mark.trip->stops.items[wait->mark.stop].point.at.time;
        wait->beat = tl_beat_at(tl_instant(time), tl_bookmark_round(wait->mark), TL_TURN_LAST);
    }
    TL_EACH (trip, world->paths.trips) {
        for (uint32_t i = 1; i < (*trip)->stops.count; i++) {
            const tl_stop *stop = &(*trip)->stops.items[i];
            if (stop->epoch)
                TL_APPEND(&world->heap, agenda->waits) = (tl_wait){
                    tl_beat_at(tl_instant(stop->point.at.time), stop->point.at.order / 2, 0),
                    {*trip, i},
                    NULL};
        }
    }
    TL_SORT(world->scratch, agenda->waits, wait_precedes);
}

static tl_value details_for(tl_world *world, const tl_order *order)
{
    if (order->command.op == TL_OP_WHY)
        return tl_answer_why(world, order->entity, order->other);
    if (order->command.op == TL_OP_SURVEY)
        return tl_answer_survey(world, &order->command);
    return tl_answer_query(world, order->entity);
}

static void answer(tl_world *world, const tl_order *order)
{
    tl_entity *entity = order->entity;
    if (entity && entity->gone) {
        tl_error err;
        tl_status status = tl_unknown_entity(entity->name, &err);
        tl_reply_error(world, order->reply, status, err.message);
        return;
    }
    tl_value details = details_for(world, order);
    tl_event event = {.kind = TL_EVENT_RESULT,
                      .entity = entity ? entity->name : "$world",
                      .ref = order->reply.ref,
                      .details = tl_keep_value(world, &details)};
    tl_announce(world, &event, (tl_about){.sender = order->reply.sender});
}

void tl_answer_closing(tl_world *world)
{
    TL_EACH (waiting, world->agenda->closing) {
        const tl_order *order = *waiting;
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_op op = order->command.op;
        if (op == TL_OP_QUERY || op == TL_OP_WHY || op == TL_OP_SURVEY)
            answer(world, order);
        else
            tl_reply_ok(world, order->reply, order->command.value);
        tl_arena_rewind(world->scratch, mark);
    }
    world->agenda->closing.count = 0;
}

void tl_begin_tick(tl_world *world)
{
    if (world->stage == TL_STAGE_COMMANDED)
        return;
    world->stage = TL_STAGE_COMMANDED;
    TL_EACH (shot, world->agenda->shots) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_carry_out(world, *shot);
        tl_arena_rewind(world->scratch, mark);
    }
    world->agenda->shots.count = 0;
}
