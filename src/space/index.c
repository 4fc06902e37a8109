/* Keeps the spatial indexes up to date. Each is updated only just before it is searched. */
#include "space/space.h"

/* A longer move is cut into slices with a box each, or one diagonal box could span the world. */
#define SLICE_METRES 16.0
enum { MAX_FIRST_SLICES = 64 }; /* the most slices of one move, before any is halved */

const tl_shape *tl_volume_shape(const tl_entity *entity, tl_volume_kind volume)
{
    if (volume > TL_VOLUME_AREA)
        return &entity->shape;
    return tl_sensor_shape((const tl_sensor *)entity->components[volume]);
}

tl_aabb tl_box_along(tl_bounds shape, tl_vec3 a, tl_vec3 b, double reach)
{
    tl_vec3 size = tl_sub(shape.max, shape.min);
    reach += tl_touch_slack(size.x + size.y + size.z + fabs(a.x - b.x) + fabs(a.y - b.y) +
                            fabs(a.z - b.z));
    tl_vec3 low = {tl_min(a.x, b.x) - reach, tl_min(a.y, b.y) - reach, tl_min(a.z, b.z) - reach};
    tl_vec3 high = {tl_max(a.x, b.x) + reach, tl_max(a.y, b.y) + reach, tl_max(a.z, b.z) + reach};
    return tl_aabb_from_bounds((tl_bounds){tl_add(low, shape.min), tl_add(high, shape.max)});
}

typedef struct path_cover {
    tl_heap *heap;
    tl_aabbs *boxes;
    const tl_grid *grid;
} path_cover;

/* A long slice is halved only where the grid is occupied, so empty space costs almost nothing.
 * Slices much shorter than the shape would only find the same neighbours again. */
static void cover_slice(const path_cover *cover, tl_bounds shape, tl_vec3 from, tl_vec3 to,
                        double metres)
{
    tl_aabb box = tl_box_along(shape, from, to, 0);
    if (metres <= 2 * SLICE_METRES || metres <= tl_length(tl_sub(shape.max, shape.min)) / 2 ||
        tl_grid_is_clear(cover->grid, &box, metres)) {
        TL_APPEND(cover->heap, *cover->boxes) = box;
        return;
    }
    tl_vec3 middle = tl_lerp(from, to, 0.5);
    cover_slice(cover, shape, from, middle, metres / 2);
    cover_slice(cover, shape, middle, to, metres / 2);
}

static void cover_leg(const path_cover *cover, tl_bounds shape, tl_vec3 from, tl_vec3 to)
{
    double metres = tl_length(tl_sub(to, from));
    int slices = (int)tl_min(1 + metres / SLICE_METRES, MAX_FIRST_SLICES);
    for (int i = 0; i < slices; i++)
        cover_slice(cover, shape, tl_lerp(from, to, (double)i / slices),
                    tl_lerp(from, to, (double)(i + 1) / slices), metres / slices);
}

/* How far any part of the shape is from where it ends. Infinite if a teleport turns the shape. */
static double max_distance_from_end(const tl_shape *shape, tl_track track)
{
    double metres = 0, excess = 0;
    for (const tl_waypoint *point = track.first; point < track.last; point++) {
        if (point[1].teleport && !tl_quat_equal(point->pose.rot, point[1].pose.rot) &&
            !(tl_shape_ignores_yaw(shape) && tl_is_yaw_only(point->pose.rot, shape->up) &&
              tl_is_yaw_only(point[1].pose.rot, shape->up)))
            return INFINITY;
        metres = tl_max(metres, tl_length(tl_sub(point->pose.pos, track.last->pose.pos)));
        excess += tl_leg_excess(point + 1, shape);
    }
    return metres + excess;
}

/* Bounds that hold the shape throughout the leg from `point`, relative to the leg's chord. */
static tl_bounds bounds_on_leg(const tl_shape *shape, const tl_waypoint *point)
{
    tl_bounds bounds = tl_shape_bounds(shape, point->pose.rot);
    double excess = tl_leg_excess(point + 1, shape);
    tl_vec3 margin = {excess, excess, excess};
    if (!point[1].curve.tilts)
        margin = tl_horizontal(margin, shape->up);
    return (tl_bounds){tl_sub(bounds.min, margin), tl_add(bounds.max, margin)};
}

void tl_cover_path(tl_heap *heap, const tl_world *world, const tl_entity *entity,
                   const tl_shape *shape, const tl_grid *grid, tl_aabbs *boxes)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    tl_bounds bounds = tl_shape_bounds(shape, entity->rot);
    boxes->count = 0;
    if (!entity->path) {
        tl_vec3 from = tl_is_moving_linearly(world, motion) ? motion->from : motion->pos;
        tl_vec3 moved = tl_sub(motion->pos, from);
        if (tl_dot(moved, moved) > SLICE_METRES * SLICE_METRES) {
            cover_leg(&(path_cover){heap, boxes, grid}, bounds, from, motion->pos);
            from = motion->pos;
        }
        TL_APPEND(heap, *boxes) = tl_box_along(bounds, from, motion->pos, motion->safe_distance);
        return;
    }

    tl_waypoint storage[2];
    tl_track track = tl_track_of(world, entity, storage);
    if (tl_starts_with_teleport(track))
        track.first++;
    double reach = max_distance_from_end(shape, track);
    if (reach > TL_SAFE_DISTANCE_MAX_METRES) {
        reach = 0;
        for (const tl_waypoint *point = track.first; point < track.last; point++) {
            tl_vec3 to = point[point[1].at.time > point->at.time].pose.pos;
            cover_leg(&(path_cover){heap, boxes, grid}, bounds_on_leg(shape, point),
                      point->pose.pos, to);
        }
    }
    TL_APPEND(heap, *boxes) =
        tl_box_along(bounds, motion->pos, motion->pos, tl_max(reach, motion->safe_distance));
}

void tl_mark_stale(tl_world *world, uint32_t slot)
{
    tl_entity_motion *motion = &world->entities.motions.items[slot];
    for (unsigned left = motion->volumes & ~motion->stale_volumes; left; left &= left - 1)
        TL_APPEND(&world->heap, world->space.indexes[__builtin_ctz(left)].stale) = slot;
    motion->stale_volumes |= motion->volumes;
}

static void update_proxy(tl_world *world, tl_volume_kind volume, tl_entity *entity, bool with_path)
{
    tl_spatial_index *index = &world->space.indexes[volume];
    tl_aabbs *boxes = &world->space.boxes;
    static const tl_grid empty_grid;
    tl_volume_kind seen = volume == TL_VOLUME_AREA ? TL_VOLUME_INTERACTABLE : TL_VOLUME_COLLIDER;
    tl_cover_path(&world->heap, world, entity, tl_volume_shape(entity, volume),
                  with_path ? &world->space.indexes[seen].grid : &empty_grid, boxes);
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
        if (skip_dirty && motion->dirty) {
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
    TL_EACH (slot, world->space.dirty) {
        const tl_entity_motion *motion = &world->entities.motions.items[*slot];
        dirty |= motion->volumes;
        if (motion->volumes & ~motion->stale_volumes)
            tl_mark_stale(world, *slot);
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

void tl_add_entities_near(tl_world *world, const tl_grid *grid, tl_ball_move ball,
                          tl_entities *list)
{
    tl_space *space = &world->space;
    if (!grid->occupied_levels)
        return;
    tl_vec3 reach = {ball.radius, ball.radius, ball.radius};
    space->boxes.count = 0;
    cover_leg(&(path_cover){&world->heap, &space->boxes, grid},
              (tl_bounds){tl_scale(reach, -1), reach}, ball.from, ball.to);
    TL_EACH (box, space->boxes)
        TL_APPEND(&world->heap, space->line_search.queries) = (tl_grid_query){*box, grid, 0};
    tl_grid_search_run(&world->heap, &space->line_search);
    world->costs.work += space->boxes.count - 1 + space->line_search.hits.count;
    TL_EACH (hit, space->line_search.hits)
        TL_APPEND_IN(world->scratch, *list) =
            tl_entity_prefetch(world, hit->slot, sizeof(tl_entity));
}
