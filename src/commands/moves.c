/* The `moves` command, which gives the positions of many entities at once. */
#include "commands/move_names.h"

enum { BATCH = 256, LOOK_AHEAD = 32 };

static void move_batch(tl_world *world, const tl_command *command, const uint32_t *slots,
                       uint32_t first, uint32_t count)
{
    double xyz[3 * BATCH], yaws[BATCH];
    size_t total = command->names->size;
    tl_numbers_read(command->positions, 3 * total, 3 * (size_t)first, 3 * (size_t)count, xyz);
    tl_yaw turns[BATCH];
    if (command->yaws) {
        tl_numbers_read(command->yaws, total, first, count, yaws);
        tl_yaws_from_degrees(yaws, count, world->space.line_search.portable, turns);
    }

    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[first + i];
        tl_vec3 pos = {xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};
        if (first + i + LOOK_AHEAD < total && slots[first + i + LOOK_AHEAD] != TL_NO_SLOT)
            __builtin_prefetch(&world->entities.motions.items[slots[first + i + LOOK_AHEAD]]);
        if (slot == TL_NO_SLOT)
            continue;
        const tl_entity_motion *motion = &world->entities.motions.items[slot];
        if (!motion->has_mover && tl_may_move_linearly(world, motion) &&
            (!command->yaws || tl_may_turn_linearly(motion))) {
            tl_move_linearly(world, slot, pos, command->yaws ? &turns[i] : NULL);
            continue;
        }
        tl_quat rot =
            command->yaws ? tl_yaw_to_quat(turns[i], world->settings.up) : TL_QUAT_IDENTITY;
        tl_move move = {.pos = &pos, .rot = command->yaws ? &rot : NULL};
        /* The check can fail here only for a name that is repeated until its path is too long. */
        if (tl_move_check(world, tl_entity_at(world, slot), move, NULL) == TL_OK)
            tl_move_as_backend(world, tl_entity_at(world, slot), move);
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
        move_batch(world, &resolved->command, slots, first,
                   count - first < BATCH ? count - first : BATCH);

    if (resolved->reply.ref) {
        resolved->command.value = tl_event_detail(world, "skipped", skipped);
        tl_defer_to_tick_end(world, resolved);
    }
    return TL_OK;
}
