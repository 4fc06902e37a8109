/* The calls of host/host_api.h that handle refusals, limits and entities' locations. */
#include "commands/commands.h"

typedef struct refusal {
    tl_reply_target reply;
    tl_status status;
    const char *message;
} refusal;

static tl_status refuse(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    const refusal *given = job;
    tl_begin_tick(world);
    tl_reply_error(world, given->reply, given->status, given->message);
    return TL_OK;
}

void tl_world_refuse(tl_world *world, uint64_t sender, const tl_value *ref, tl_status status,
                     const char *message)
{
    tl_guarded_call(world, refuse, &(refusal){{sender, ref}, status, message}, NULL);
}

void tl_world_set_limits(tl_world *world, const tl_limits *limits)
{
    uint32_t memory_mib = world->limits.memory_mib;
    world->limits = *limits;
    world->limits.memory_mib = memory_mib;
}

bool tl_world_locate(const tl_world *world, tl_entity_id entity, tl_entity_location *out)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    if (!found)
        return false;
    tl_pose pose = tl_pose_of(world, found);
    *out = (tl_entity_location){.name = found->name,
                                .object = tl_id_of(world, found->object),
                                .placed = found->placed,
                                .pos = pose.pos,
                                .yaw = tl_quat_yaw(pose.rot, world->settings.up),
                                .base = tl_id_of(world, tl_pose_parent_of(found)),
                                .epoch = found->epoch,
                                .moved_tick = tl_moved_tick_of(world, found)};
    return true;
}

tl_value tl_world_move_details(const tl_world *world, tl_entity_id entity, bool with_local,
                               tl_arena *arena)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    tl_value details = tl_map();
    if (found)
        tl_add_tilt(world, arena, &details, "rot", tl_pose_of(world, found).rot);
    if (found && with_local)
        tl_add_local_pose(world, found, arena, &details);
    return details;
}

bool tl_world_lacks_tag(const tl_world *world, tl_entity_id entity, const char *tag)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    return found && !tl_has_tag(found, tag);
}

bool tl_world_prefetch_move(const tl_world *world, tl_entity_id entity, unsigned stage)
{
    if (entity.slot >= world->entities.motions.count)
        return false;
    if (stage == 0) {
        tl_entity_prefetch(world, entity.slot, sizeof(tl_entity));
        return true;
    }
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    if (!found || !found->extras)
        return false;
    bool has_solids = world->space.solid_count > 0;
    if (stage == 1) {
        tl_prefetch(found->extras, has_solids ? offsetof(tl_entity_extras, solid)
                                              : offsetof(tl_entity_extras, last_core));
        return has_solids;
    }
    const tl_solid_cache *cache = &found->extras->near_solids;
    for (uint32_t i = 0; i < cache->count; i++)
        tl_entity_prefetch(world, cache->slots[i], sizeof(tl_entity));
    return false;
}

uint32_t tl_world_epoch(const tl_world *world, tl_entity_id entity)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    return found ? found->epoch : 0;
}

bool tl_world_speed_limit(const tl_world *world, tl_entity_id entity, tl_speed_limit *out)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    return found && tl_speed_limit_of(world, found, out);
}

bool tl_world_has_solids(const tl_world *world)
{
    return world->space.solid_count > 0;
}

bool tl_world_last_move(const tl_world *world, tl_entity_id entity, tl_vec3 *out)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    if (found)
        *out = tl_local_pose_after_moves(world, tl_moved_by(found)).pos;
    return found && found->placed;
}

typedef struct way {
    tl_entity *player;
    tl_vec3 from, to;
} way;

static tl_status test_way(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    const way *given = job;
    bool is_clear = tl_is_seated(given->player) ||
                    tl_way_is_clear(world, tl_moved_by(given->player), given->from, given->to);
    return is_clear ? TL_OK : TL_ERR_BLOCKED;
}

bool tl_world_way_is_clear(tl_world *world, tl_entity_id player, tl_vec3 from, tl_vec3 to)
{
    way job = {tl_existing_entity_by_id(world, player), from, to};
    return !job.player || tl_guarded_call(world, test_way, &job, NULL) != TL_ERR_BLOCKED;
}
