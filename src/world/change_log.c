#include "world/world.h"

void tl_change_log_start(tl_world *world)
{
    tl_change_log *log = &world->change_log;
    log->is_on = true;
    TL_RESERVE_EXACTLY(&world->heap, log->moved, world->entities.motions.capacity);
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++)
        if (world->entities.motions.items[slot].moved_tick == world->tick &&
            world->entities.motions.items[slot].role != TL_GROUP_MEMBER)
            log->moved.items[log->moved.count++] = slot;
}

void tl_mark_changed(tl_world *world, tl_entity *entity, tl_change_kind kind)
{
    if (world->change_log.is_on)
        TL_APPEND(&world->heap, world->change_log.changes) =
            (tl_logged_change){kind, entity, tl_parent_of(entity), world->seq + 1};
}
