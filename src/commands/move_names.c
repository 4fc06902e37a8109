/* Looks up the names of a `moves` command. */
#include "commands/move_names.h"

/* A backend sends the same names in the same order in every tick. Comparing them with the previous
 * list reads memory sequentially, which is much quicker than a hash lookup for each. */
typedef struct tl_cached_name {
    uint32_t slot, generation, size; /* `size` is UINT32_MAX if no name is cached */
    char name[36];                   /* a longer name is never cached */
} tl_cached_name;

static bool is_cache_hit(const tl_world *world, const tl_cached_name *cached, const tl_value *name)
{
    if (cached->size != name->size || memcmp(cached->name, name->text, name->size) != 0)
        return false;
    const tl_entity_motion *motion = &world->entities.motions.items[cached->slot];
    return motion->generation == cached->generation && motion->can_move_linearly &&
           !motion->has_mover;
}

static tl_status cache_name(tl_world *world, const tl_resolved_command *resolved, uint32_t index,
                            tl_error *err)
{
    const tl_command *command = &resolved->command;
    const tl_value *name = &command->names->items[index];
    tl_cached_name *cached = &world->deferred->name_cache.items[index];
    const tl_entity *entity = tl_resolve_entity(world, name->text, resolved->context);
    *cached = (tl_cached_name){.slot = TL_NO_SLOT, .size = UINT32_MAX};
    if (!entity || (tl_is_seated(entity) && !command->yaws && !tl_must_wait_to_move(entity)))
        return TL_OK;
    cached->slot = entity->slot;
    cached->generation = tl_motion_of(world, entity)->generation;
    if (name->size <= sizeof cached->name && name->text[0] != '$') {
        cached->size = name->size;
        memcpy(cached->name, name->text, name->size);
    }

    double yaw = 0;
    if (command->yaws)
        tl_numbers_read(command->yaws, command->names->size, index, 1, &yaw);
    tl_quat rot = tl_quat_from_yaw(yaw, world->settings.up);
    return tl_move_check(world, entity,
                         (tl_move){&(tl_vec3){0}, .rot = command->yaws ? &rot : NULL}, err);
}

tl_status tl_look_up_moved_names(tl_world *world, const tl_resolved_command *resolved,
                                 uint32_t *slots, tl_value *skipped, tl_error *err)
{
    const tl_value *names = resolved->command.names;
    while (world->deferred->name_cache.count < names->size)
        TL_APPEND(&world->heap, world->deferred->name_cache) = (tl_cached_name){.size = UINT32_MAX};
    const tl_cached_name *cached = world->deferred->name_cache.items;
    for (uint32_t i = 0; i < names->size; i++) {
        tl_status status = is_cache_hit(world, &cached[i], &names->items[i])
                               ? TL_OK
                               : cache_name(world, resolved, i, err);
        if (status != TL_OK)
            return status;
        slots[i] = cached[i].slot;
        if (cached[i].slot == TL_NO_SLOT && resolved->reply.ref)
            tl_list_add(world->scratch, skipped, names->items[i]);
    }
    return TL_OK;
}
