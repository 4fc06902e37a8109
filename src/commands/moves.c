/* The `moves` command, which gives the positions of many entities at once. */
#include "commands/commands.h"

enum { BATCH = 256, NO_SLOT = -1 };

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
    *cached = (tl_cached_name){.slot = (uint32_t)NO_SLOT, .size = UINT32_MAX};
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

/* All names are looked up before any entity moves, so that a refusal changes nothing. */
static tl_status cache_all_names(tl_world *world, const tl_resolved_command *resolved,
                                 tl_value *skipped, tl_error *err)
{
    const tl_value *names = resolved->command.names;
    while (world->deferred->name_cache.count < names->size)
        TL_APPEND(&world->heap, world->deferred->name_cache) = (tl_cached_name){.size = UINT32_MAX};
    const tl_cached_name *cached = world->deferred->name_cache.items;
    for (uint32_t i = 0; i < names->size; i++) {
        if (is_cache_hit(world, &cached[i], &names->items[i]))
            continue;
        tl_status status = cache_name(world, resolved, i, err);
        if (status != TL_OK)
            return status;
        if (cached[i].slot == (uint32_t)NO_SLOT && resolved->reply.ref)
            tl_list_add(world->scratch, skipped, names->items[i]);
    }
    return TL_OK;
}

static void move_batch(tl_world *world, const tl_command *command, uint32_t first, uint32_t count)
{
    double xyz[3 * BATCH], yaws[BATCH];
    size_t total = command->names->size;
    tl_numbers_read(command->positions, 3 * total, 3 * (size_t)first, 3 * (size_t)count, xyz);
    if (command->yaws)
        tl_numbers_read(command->yaws, total, first, count, yaws);

    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = world->deferred->name_cache.items[first + i].slot;
        tl_vec3 pos = {xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};
        if (slot == (uint32_t)NO_SLOT)
            continue;
        const tl_entity_motion *motion = &world->entities.motions.items[slot];
        if (!command->yaws && !motion->has_mover && tl_may_move_linearly(world, motion)) {
            tl_move_linearly(world, slot, pos);
            continue;
        }
        tl_quat rot = tl_quat_from_yaw(command->yaws ? yaws[i] : 0, world->settings.up);
        tl_move move = {.pos = &pos, .rot = command->yaws ? &rot : NULL};
        /* The check can fail here only for a name that is repeated until its path is too long. */
        if (tl_move_check(world, tl_entity_at(world, slot), move, NULL) == TL_OK)
            tl_move_as_backend(world, tl_entity_at(world, slot), move);
    }
}

tl_status tl_do_moves(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_value skipped = tl_list();
    tl_status status = cache_all_names(world, resolved, &skipped, err);
    if (status != TL_OK)
        return status;
    uint32_t count = resolved->command.names->size;
    for (uint32_t first = 0; first < count; first += BATCH)
        move_batch(world, &resolved->command, first, count - first < BATCH ? count - first : BATCH);

    if (resolved->reply.ref) {
        resolved->command.value = tl_event_detail(world, "skipped", skipped);
        tl_defer_to_tick_end(world, resolved);
    }
    return TL_OK;
}
