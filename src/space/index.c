/* Keeps the spatial indexes up to date. Each is updated only just before it is searched. */
#include "space/space.h"

const tl_shape *tl_volume_shape(const tl_entity *entity, tl_volume_kind volume)
{
    if (volume > TL_VOLUME_AREA)
        return &entity->shape;
    return tl_sensor_shape((const tl_sensor *)entity->components[volume]);
}

void tl_mark_stale(tl_world *world, uint32_t slot)
{
    tl_entity_motion *motion = &world->entities.motions.items[slot];
    for (unsigned left = motion->volumes & ~motion->stale_volumes; left; left &= left - 1)
        TL_APPEND(&world->heap, world->space.indexes[__builtin_ctz(left)].stale) = slot;
    motion->stale_volumes |= motion->volumes;
}

static void widen(tl_aabbs *boxes, double metres)
{
    for (uint32_t i = 0; metres > 0 && i < boxes->count; i++) {
        const float *min = boxes->items[i].corners[0], *max = boxes->items[i].corners[1];
        boxes->items[i] =
            tl_aabb_from_bounds((tl_bounds){{min[0] - metres, min[1] - metres, min[2] - metres},
                                            {max[0] + metres, max[1] + metres, max[2] + metres}});
    }
}

static void update_proxy(tl_world *world, tl_volume_kind volume, tl_entity *entity, bool with_path)
{
    tl_spatial_index *index = &world->space.indexes[volume];
    tl_aabbs *boxes = &world->space.boxes;
    static const tl_grid empty_grid;
    tl_volume_kind seen = volume == TL_VOLUME_AREA ? TL_VOLUME_INTERACTABLE : TL_VOLUME_COLLIDER;
    tl_cover_path(&world->heap, world, entity, tl_volume_shape(entity, volume),
                  with_path ? &world->space.indexes[seen].grid : &empty_grid, boxes);
    if (volume <= TL_VOLUME_AREA)
        widen(boxes, tl_largest_exit_margin((const tl_sensor *)entity->components[volume]));
    const tl_aabb *end = &boxes->items[--boxes->count];
    uint32_t *proxy_id = &entity->proxy_ids[volume];
    *proxy_id = *proxy_id ? tl_grid_move(&world->heap, &index->grid, *proxy_id, end, entity->slot)
                          : tl_grid_add(&world->heap, &index->grid, end, entity->slot);
    for (uint32_t i = 0; with_path && i < boxes->count; i++) {
        uint32_t leg = tl_grid_add(&world->heap, &index->grid, &boxes->items[i], entity->slot);
        TL_APPEND(&world->heap, index->path_proxies) = leg;
    }
}

/* Each pass prefetches what the next pass will read. */
static void update_proxies(tl_world *world, tl_volume_kind volume, const uint32_t *slots,
                           uint32_t count, bool with_paths)
{
    const tl_grid *grid = &world->space.indexes[volume].grid;
    bool is_sensor = volume <= TL_VOLUME_AREA;
    tl_entity *entities[TL_SEARCH_BATCH];
    for (uint32_t i = 0; i < count; i++)
        entities[i] = tl_entity_prefetch(world, slots[i], sizeof(tl_entity));
    for (tl_grid_prefetch_stage stage = 0; stage < TL_PREFETCH_STAGES; stage++) {
        for (uint32_t i = 0; i < count; i++) {
            tl_grid_prefetch(grid, entities[i]->proxy_ids[volume], stage);
            if (is_sensor && stage == 0)
                tl_prefetch(entities[i]->components[volume], sizeof(tl_sensor));
        }
    }
    for (uint32_t i = 0; i < count; i++)
        update_proxy(world, volume, entities[i], with_paths);
}

/* A dirty collider searches for its sensors itself, so the search does not need its box updated. */
static void update_index(tl_world *world, tl_volume_kind volume, bool for_search)
{
    tl_slots *stale = &world->space.indexes[volume].stale;
    bool skip_dirty = for_search && volume > TL_VOLUME_AREA;
    /* The search needs the whole paths of sensors, for colliders to find. A line that is tested in
     * the middle of a tick needs them of everything. */
    bool with_paths = for_search ? volume <= TL_VOLUME_AREA : world->phase == TL_PHASE_CROSSINGS;
    uint32_t kept = 0, batch[TL_SEARCH_BATCH], count = 0;
    TL_EACH (slot, *stale) {
        tl_entity_motion *motion = &world->entities.motions.items[*slot];
        if (skip_dirty && tl_root_motion(world, *slot)->searches) {
            stale->items[kept++] = *slot;
            continue;
        }
        motion->stale_volumes &= ~(1U << volume);
        if (motion->volumes >> volume & 1)
            batch[count++] = *slot;
        if (count == TL_SEARCH_BATCH) {
            update_proxies(world, volume, batch, count, with_paths);
            count = 0;
        }
    }
    update_proxies(world, volume, batch, count, with_paths);
    stale->count = kept;
}

void tl_indexes_prepare(tl_world *world)
{
    unsigned dirty = 0;
    TL_EACH (root, world->space.dirty)
        tl_prefetch_members(world, *root);
    TL_EACH (root, world->space.dirty) {
        TL_EACH_IN_GROUP (slot, world, *root) {
            const tl_entity_motion *motion = &world->entities.motions.items[slot];
            dirty |= motion->volumes;
            if (motion->volumes & ~motion->stale_volumes)
                tl_mark_stale(world, slot);
        }
    }
    unsigned colliders =
        TL_COLLIDER_BIT | (world->space.any_hits_triggers ? TL_TRIGGER_COLLIDER_BIT : 0);
    unsigned searched = (dirty & colliders ? TL_TRIGGER_BIT : 0) |
                        (dirty & TL_TRIGGER_BIT ? colliders : 0) |
                        (dirty & TL_INTERACTABLE_BIT ? TL_AREA_BIT : 0) |
                        (dirty & TL_AREA_BIT ? TL_INTERACTABLE_BIT : 0);
    /* Colliders go first, because how a sensor's path is split depends on where they are. */
    for (tl_volume_kind volume = TL_VOLUME_COUNT; volume-- > 0;)
        if (searched >> volume & 1)
            update_index(world, volume, true);
}

void tl_indexes_remove_paths(tl_world *world)
{
    for (tl_volume_kind volume = 0; volume < TL_VOLUME_COUNT; volume++) {
        tl_spatial_index *index = &world->space.indexes[volume];
        TL_EACH (leg, index->path_proxies)
            tl_grid_remove(&index->grid, *leg);
        index->path_proxies.count = 0;
    }
}

const tl_grid *tl_updated_grid(tl_world *world, tl_volume_kind volume)
{
    update_index(world, volume, false);
    return &world->space.indexes[volume].grid;
}
