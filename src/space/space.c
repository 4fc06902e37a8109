/* Which volumes take part, and when they are to be tested. */
#include "space/space.h"

enum { MAX_LANES = 64 };

void tl_space_open(tl_world *world, tl_workers workers)
{
    if (!workers.run || workers.lanes == 0)
        workers.lanes = 1;
    if (workers.lanes > MAX_LANES)
        workers.lanes = MAX_LANES;
    tl_space *space = &world->space;
    space->lanes = tl_heap_alloc(&world->heap, workers.lanes * sizeof *space->lanes);
    space->workers = workers;
    for (uint32_t i = 0; i < workers.lanes; i++)
        space->lanes[i].heap.allocator = world->heap.allocator;
}

void tl_space_close(tl_space *space)
{
    for (uint32_t i = 0; i < space->workers.lanes; i++)
        tl_heap_free_all(&space->lanes[i].heap);
}

void tl_world_use_portable_code(tl_world *world)
{
    world->space.sight.portable = true;
    for (uint32_t i = 0; i < world->space.workers.lanes; i++)
        world->space.lanes[i].search.portable = true;
}

static unsigned volumes_of(tl_entity *entity)
{
    if (!entity->live || !entity->placed)
        return 0;
    const tl_trigger *trigger = tl_trigger_of(entity);
    bool has_shape = entity->shape.kind != TL_SHAPE_NONE;
    unsigned volumes = 0;
    if (trigger && trigger->sensor.base.enabled && (has_shape || trigger->sensor.area))
        volumes |= TL_TRIGGER_BIT;
    if (tl_is_on(entity->components[TL_INTERACTOR]))
        volumes |= TL_AREA_BIT;
    if (has_shape)
        volumes |= trigger && !trigger->sensor.area ? TL_SHELL_BIT : TL_BODY_BIT;
    if (has_shape && tl_target_of(entity))
        volumes |= TL_HANDLE_BIT;
    return volumes;
}

void tl_space_retest(tl_world *world, tl_entity *entity)
{
    tl_space_rouse(&world->space, tl_motion_of(world, entity), entity->slot, 0);
}

void tl_space_update(tl_world *world, tl_entity *entity, unsigned changed)
{
    tl_motion *motion = tl_motion_of(world, entity);
    unsigned before = motion->volumes, now = volumes_of(entity);
    motion->volumes = now;
    for (tl_volume volume = 0; volume < TL_VOLUME_COUNT; volume++) {
        if (entity->berths[volume] && !(now >> volume & 1)) {
            tl_grid_remove(&world->space.indexes[volume].grid, entity->berths[volume]);
            entity->berths[volume] = 0;
        }
    }

    unsigned disturbed = now & (changed | ~before);
    if (disturbed) {
        entity->fresh = true;
        tl_space_retest(world, entity);
        tl_mark_stale(world, entity->slot);
    }
    if (disturbed && tl_is_reacting(world)) {
        if (!entity->frozen)
            TL_APPEND(&world->heap, world->space.frozen) = entity;
        entity->frozen |= disturbed;
    }
    entity->warped &= entity->fresh;
    tl_motion_review(world, entity);
}

void tl_space_thaw(tl_world *world)
{
    TL_EACH (frozen, world->space.frozen) {
        tl_entity *entity = *frozen;
        entity->fresh = entity->frozen != 0;
        entity->warped &= entity->fresh;
        entity->frozen = 0;
        tl_space_retest(world, entity);
        tl_motion_review(world, entity);
    }
    world->space.frozen.count = 0;
}
