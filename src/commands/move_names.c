#include "commands/move_names.h"

enum { BATCH = 256 }; /* of names whose entities stay in the first-level cache */

/* Whether the entity still has the name, and may make any move without further checks. */
static bool moves_freely(const tl_world *world, tl_entity_id id)
{
    const tl_entity_motion *motion = &world->entities.motions.items[id.slot];
    return motion->generation == id.generation && motion->can_move_linearly && !motion->has_mover;
}

static const tl_entity *find_entity(tl_world *world, const tl_resolved_command *resolved,
                                    const char *name, tl_cached_name *cached)
{
    if (cached)
        return tl_cached_entity(world, cached, name);
    return name[0] == '$' ? tl_resolve_entity(world, name, resolved->context) : NULL;
}

static tl_status check_move(const tl_world *world, const tl_command *command, uint32_t index,
                            const tl_entity *entity, tl_error *err)
{
    tl_quat rot;
    if (command->yaws) {
        double yaw;
        tl_numbers_read(command->yaws, command->names->size, index, 1, &yaw);
        rot = tl_quat_from_yaw(yaw, world->settings.up);
    }
    return tl_move_check(world, entity,
                         (tl_move){&(tl_vec3){0}, .rot = command->yaws ? &rot : NULL}, err);
}

tl_status tl_look_up_moved_names(tl_world *world, const tl_resolved_command *resolved,
                                 uint32_t *slots, tl_value *skipped, tl_error *err)
{
    const tl_command *command = &resolved->command;
    const tl_value *names = command->names->items;
    uint32_t count = command->names->size;
    tl_cached_name *batch[BATCH];
    for (uint32_t i = 0; i < count; i++) {
        if (i % BATCH == 0)
            tl_name_cache_find(world, &world->deferred->name_cache, names + i,
                               count - i < BATCH ? count - i : BATCH, batch);
        tl_cached_name *cached = batch[i % BATCH];
        if (cached && moves_freely(world, cached->id)) {
            slots[i] = cached->id.slot;
            continue;
        }
        const tl_entity *entity = find_entity(world, resolved, names[i].text, cached);
        if (!entity || (tl_is_seated(entity) && !command->yaws && !tl_must_wait_to_move(entity))) {
            slots[i] = TL_NO_SLOT;
            if (resolved->reply.ref)
                tl_list_add(world->scratch, skipped, names[i]);
            continue;
        }
        tl_status status = check_move(world, command, i, entity, err);
        if (status != TL_OK)
            return status;
        slots[i] = entity->slot;
    }
    return TL_OK;
}
