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
    const tl_entity_motion *motion = tl_motion_of(world, found);
    *out = (tl_entity_location){.name = found->name,
                                .object = tl_id_of(world, found->object),
                                .placed = found->placed,
                                .pos = motion->pos,
                                .yaw = tl_quat_yaw(found->rot, world->settings.up),
                                .epoch = found->epoch,
                                .moved_tick = motion->moved_tick};
    return true;
}

bool tl_world_lacks_tag(const tl_world *world, tl_entity_id entity, const char *tag)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    return found && !tl_has_tag(found, tag);
}

void tl_world_prefetch_move(const tl_world *world, tl_entity_id entity)
{
    if (entity.slot < world->entities.motions.count)
        tl_entity_prefetch(world, entity.slot, sizeof(tl_entity));
}

uint32_t tl_world_epoch(const tl_world *world, tl_entity_id entity)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    return found ? found->epoch : 0;
}

bool tl_world_speed_limit(const tl_world *world, tl_entity_id entity, tl_speed_limit *out)
{
    const tl_entity *found =
        world->entities.any_max_speed ? tl_existing_entity_by_id(world, entity) : NULL;
    if (!found || !tl_extras_of(found)->has_max_speed || !found->placed || found->is_static ||
        found->attach_pending || tl_carrier_of(found))
        return false;
    const tl_entity_path *path = found->path;
    tl_pose last =
        path ? path->stops.items[path->stops.count - 1].point.pose : tl_local_pose(world, found);
    *out = (tl_speed_limit){found->extras->max_speed, last.pos, tl_scale_of(tl_parent_of(found))};
    return true;
}

void tl_world_each_moved(const tl_world *world, uint64_t tick, tl_entity_visitor *visit,
                         void *context)
{
    for (uint32_t slot = 0; !world->heap.failed && slot < world->entities.motions.count; slot++) {
        if (world->entities.motions.items[slot].moved_tick <= tick)
            continue;
        const tl_entity *entity = tl_entity_at(world, slot);
        if (entity->object == entity && entity->placed && !entity->despawned)
            visit(context, tl_id_of(world, entity));
    }
}
