/* The `moves` command, which gives the positions of many entities at once. */
#include "commands/move_names.h"

enum { BATCH = 256, LOOK_AHEAD = 32 };

typedef struct move_batch {
    const uint32_t *slots;
    uint32_t count, slots_left; /* the second includes those of later batches */
    double xyz[3 * BATCH];
    tl_yaw yaws[BATCH];
} move_batch;

static tl_vec3 position_in(const move_batch *batch, uint32_t i)
{
    return (tl_vec3){batch->xyz[3 * i], batch->xyz[3 * i + 1], batch->xyz[3 * i + 2]};
}

/* Makes the moves from `first` on, and returns the index of the first that is not linear. */
TL_ALWAYS_INLINE uint32_t move_linearly(tl_world *world, const move_batch *batch, uint32_t first,
                                        bool turns)
{
    const tl_move_context context = tl_move_context_of(world);
    const uint32_t *slots = batch->slots;
    uint32_t look_ahead = batch->count + LOOK_AHEAD <= batch->slots_left ? LOOK_AHEAD : 0;
    uint32_t dirty[BATCH], dirty_count = 0, i = first;
    for (uint32_t count = batch->count; i < count; i++) {
        if (slots[i + look_ahead] != TL_NO_SLOT)
            __builtin_prefetch(&context.motions[slots[i + look_ahead]]);
        uint32_t slot = slots[i];
        if (slot == TL_NO_SLOT || !tl_is_free_to_move(&context.motions[slot], context.tick, turns))
            break;
        dirty[dirty_count] = slot;
        dirty_count += tl_record_linear_move(&context, slot, position_in(batch, i),
                                             turns ? &batch->yaws[i] : NULL, i - first);
    }
    tl_count_moves(world, &context, i - first);
    world->paths.any_linear_move |= i > first;
    for (uint32_t each = 0; each < dirty_count; each++)
        world->space.dirty.items[world->space.dirty.count++] = dirty[each];
    for (uint32_t each = first; world->change_log.is_on && each < i; each++)
        world->change_log.moved.items[world->change_log.moved.count++] = slots[each];
    return i;
}

static void move_in_general(tl_world *world, const move_batch *batch, uint32_t i, bool turns)
{
    tl_entity *entity = tl_entity_at(world, batch->slots[i]);
    tl_vec3 pos = position_in(batch, i);
    tl_quat rot = turns ? tl_yaw_to_quat(batch->yaws[i], world->settings.up) : TL_QUAT_IDENTITY;
    tl_move move = {.pos = &pos, .rot = turns ? &rot : NULL};
    /* The check can fail here only for a name that is repeated until its path is too long. */
    if (tl_move_check(world, entity, move, NULL) == TL_OK)
        tl_move_as_backend(world, entity, move);
}

static void run_batch(tl_world *world, const tl_command *command, const uint32_t *slots,
                      uint32_t first)
{
    uint32_t total = command->names->size;
    move_batch batch;
    batch.slots = slots + first;
    batch.slots_left = total - first;
    batch.count = batch.slots_left < BATCH ? batch.slots_left : BATCH;
    tl_numbers_read(command->positions, 3 * (size_t)total, 3 * (size_t)first,
                    3 * (size_t)batch.count, batch.xyz);
    if (command->yaws) {
        double degrees[BATCH];
        tl_numbers_read(command->yaws, total, first, batch.count, degrees);
        tl_yaws_from_degrees(degrees, batch.count, world->space.line_search.portable, batch.yaws);
    }
    for (uint32_t i = 0; i < batch.count; i++) {
        if (!tl_is_too_late_for_search(world))
            i = command->yaws ? move_linearly(world, &batch, i, true)
                              : move_linearly(world, &batch, i, false);
        if (i < batch.count && batch.slots[i] != TL_NO_SLOT)
            move_in_general(world, &batch, i, command->yaws);
    }
}

tl_status tl_do_moves(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_value skipped = tl_list();
    uint32_t count = resolved->command.names->size;
    uint32_t *slots = tl_arena_alloc(world->scratch, (count + 1) * sizeof *slots);
    /* All names are looked up before any entity moves, so that a refusal changes nothing. */
    tl_status status = tl_look_up_moved_names(world, resolved, slots, &skipped, err);
    if (status != TL_OK)
        return status;
    for (uint32_t first = 0; first < count; first += BATCH)
        run_batch(world, &resolved->command, slots, first);

    if (resolved->reply.ref) {
        resolved->command.value = tl_event_detail(world, "skipped", skipped);
        tl_defer_to_tick_end(world, resolved);
    }
    return TL_OK;
}
