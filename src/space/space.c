/* Tracks which of an entity's volumes are active, and marks them for testing when they change. */
#include "space/space.h"

enum { MAX_THREADS = 64 };

void tl_space_init(tl_world *world, tl_workers workers)
{
    if (!workers.run || workers.lanes == 0)
        workers.lanes = 1;
    if (workers.lanes > MAX_THREADS)
        workers.lanes = MAX_THREADS;
    tl_space *space = &world->space;
    space->threads = tl_heap_alloc(&world->heap, workers.lanes * sizeof *space->threads);
    space->workers = workers;
    for (uint32_t i = 0; i < workers.lanes; i++)
        space->threads[i].heap.allocator = world->heap.allocator;
}

void tl_space_destroy(tl_space *space)
{
    for (uint32_t i = 0; i < space->workers.lanes; i++)
        tl_heap_free_all(&space->threads[i].heap);
}

void tl_world_use_portable_code(tl_world *world)
{
    world->space.line_search.portable = true;
    for (uint32_t i = 0; i < world->space.workers.lanes; i++)
        world->space.threads[i].search.portable = true;
}

void tl_world_avoid_caches(tl_world *world)
{
    world->avoids_caches = true;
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
        volumes |= trigger && !trigger->sensor.area ? TL_TRIGGER_COLLIDER_BIT : TL_COLLIDER_BIT;
    if (has_shape && tl_interactable_entity_of(entity))
        volumes |= TL_INTERACTABLE_BIT;
    return volumes;
}

void tl_invalidate_views_of(const tl_entity *collider)
{
    TL_EACH_LINKED (tl_contact, contact, collider->contacts, in_collider)
        if (tl_is_area(contact->sensor))
            ((tl_interactor *)contact->sensor)->cache.is_valid = false;
}

void tl_space_retest(tl_world *world, tl_entity *entity)
{
    tl_group_dissolve(world, entity);
    tl_space_mark_dirty(&world->space, tl_motion_of(world, entity), entity->slot);
}

void tl_space_update(tl_world *world, tl_entity *entity, unsigned changed)
{
    tl_group_dissolve(world, entity);
    tl_invalidate_views_of(entity);
    if (tl_interactor_state(entity))
        tl_interactor_state(entity)->cache.is_valid = false;
    world->space.shapes_version += entity->hierarchy != NULL;
    tl_entity_motion *motion = tl_motion_of(world, entity);
    unsigned before = motion->volumes, now = volumes_of(entity);
    motion->volumes = now;
    for (tl_volume_kind volume = 0; volume < TL_VOLUME_COUNT; volume++) {
        if (entity->proxy_ids[volume] && !(now >> volume & 1)) {
            tl_grid_remove(&world->space.indexes[volume].grid, entity->proxy_ids[volume]);
            entity->proxy_ids[volume] = 0;
        }
    }

    tl_index_solid(world, entity);

    unsigned to_test = now & (changed | ~before);
    if (to_test) {
        entity->needs_overlap_test = true;
        tl_space_retest(world, entity);
        tl_mark_stale(world, entity->slot);
    }
    if (to_test && tl_is_too_late_for_search(world)) {
        if (!entity->frozen_volumes)
            TL_APPEND(&world->heap, world->space.frozen) = entity;
        entity->frozen_volumes |= to_test;
    }
    entity->teleported &= entity->needs_overlap_test;
    tl_update_motion_flags(world, entity);
}

void tl_space_unfreeze(tl_world *world)
{
    TL_EACH (frozen, world->space.frozen) {
        tl_entity *entity = *frozen;
        entity->needs_overlap_test = entity->frozen_volumes != 0;
        entity->teleported &= entity->needs_overlap_test;
        entity->frozen_volumes = 0;
        tl_space_retest(world, entity);
        tl_update_motion_flags(world, entity);
    }
    world->space.frozen.count = 0;
}
