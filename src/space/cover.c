/* Covers the way of a shape or a ball with boxes, for a search of the indexes. */
#include "space/neighbours.h"

/* A longer move is cut into slices with a box each, or one diagonal box could span the world. */
#define SLICE_METRES 16.0
enum { MAX_FIRST_SLICES = 64 }; /* the most slices of one move, before any is halved */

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

void tl_cover_step(tl_heap *heap, tl_bounds shape, tl_step step, double safe_distance,
                   const tl_grid *grid, tl_aabbs *boxes)
{
    boxes->count = 0;
    tl_vec3 moved = tl_sub(step.to, step.from);
    if (tl_dot(moved, moved) > SLICE_METRES * SLICE_METRES) {
        tl_vec3 margin = {step.turn, step.turn, step.turn};
        cover_leg(&(path_cover){heap, boxes, grid},
                  (tl_bounds){tl_sub(shape.min, margin), tl_add(shape.max, margin)}, step.from,
                  step.to);
        step.from = step.to;
    }
    TL_APPEND(heap, *boxes) =
        tl_box_along(shape, step.from, step.to, tl_max(step.turn, safe_distance));
}

void tl_cover_path(tl_heap *heap, const tl_world *world, const tl_entity *entity,
                   const tl_shape *shape, const tl_grid *grid, tl_aabbs *boxes)
{
    uint32_t root = tl_root_slot(world, entity->slot);
    const tl_entity_motion *motion = &world->entities.motions.items[root];
    double safe_distance = tl_search_distance(world, root);
    tl_pose end = motion->role == TL_UNGROUPED ? (tl_pose){motion->pos, entity->rot}
                                               : tl_pose_after_moves(world, entity);
    tl_bounds bounds = tl_shape_bounds(shape, end.rot);
    if (!entity->path) {
        tl_step step = tl_step_of(world, motion);
        step.from = tl_add(step.from, tl_sub(end.pos, step.to));
        step.to = end.pos;
        tl_cover_step(heap, bounds, step, safe_distance, grid, boxes);
        return;
    }

    boxes->count = 0;
    tl_track_storage storage;
    tl_track track = tl_track_of(world, entity, &storage);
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
    TL_APPEND(heap, *boxes) = tl_box_along(bounds, end.pos, end.pos, tl_max(reach, safe_distance));
}

void tl_cover_ball(tl_heap *heap, tl_ball_move ball, const tl_grid *grid, tl_aabbs *boxes)
{
    tl_vec3 reach = {ball.radius, ball.radius, ball.radius};
    boxes->count = 0;
    cover_leg(&(path_cover){heap, boxes, grid}, (tl_bounds){tl_scale(reach, -1), reach}, ball.from,
              ball.to);
}
