/* Converts this tick's paths (untimed local stops) into tracks (timed world waypoints). */
#include "motion/motion.h"

typedef TL_ARRAY(tl_waypoint) waypoints;

/* Each move gets an equal share of the tick. A teleport takes no time, and gets the next round (see
 * tl_moment), or round 0 if it starts the path and no event precedes it. */
static void assign_stop_times(tl_entity_path *path)
{
    uint32_t moves = 0, done = 0;
    for (uint32_t i = 1; i < path->stops.count; i++)
        moves += !path->stops.items[i].point.teleport;
    for (uint32_t i = 1; i < path->stops.count; i++) {
        tl_waypoint *point = &path->stops.items[i].point;
        const tl_waypoint *previous = &path->stops.items[i - 1].point;
        uint32_t round = i == 1 && !previous->has_event ? 0 : previous->at.substep / 2 + 1;
        point->at = point->teleport ? (tl_moment){previous->at.time, tl_substep_after_round(round)}
                                    : (tl_moment){(double)++done / moves, 0};
    }
}

static waypoints allocate_waypoints(tl_world *world, size_t count)
{
    return (waypoints){tl_arena_alloc(world->events->arena, count * sizeof(tl_waypoint)), 0,
                       (uint32_t)count};
}

/* Rotation changes at the end of its move, so a move that turns becomes two waypoints. */
static tl_track local_track(tl_world *world, const tl_entity_path *path)
{
    waypoints points = allocate_waypoints(world, 2 * path->stops.count - 1);
    TL_EACH (stop, path->stops) {
        tl_waypoint point = stop->point;
        if (points.count > 0 && !point.teleport &&
            !tl_quat_equal(point.pose.rot, stop[-1].point.pose.rot)) {
            points.items[points.count] = point;
            points.items[points.count++].pose.rot = stop[-1].point.pose.rot;
            point.at.substep = tl_substep_after_round(0);
        }
        points.items[points.count++] = point;
    }
    return (tl_track){points.items, points.items + points.count - 1};
}

static tl_track compose_tracks(tl_world *world, tl_track base, tl_vec3 scale, tl_track local)
{
    waypoints points =
        allocate_waypoints(world, (base.last - base.first) + (local.last - local.first) + 1);
    tl_track_pair pair = tl_track_pair_begin(base, local);
    do {
        points.items[points.count++] =
            (tl_waypoint){pair.at, pair.teleport, pair.has_event,
                          tl_pose_to_world(pair.poses[0], scale, pair.poses[1])};
    } while (tl_track_pair_next(&pair));
    return (tl_track){points.items, points.items + points.count - 1};
}

tl_track tl_build_track_so_far(tl_world *world, tl_entity *entity)
{
    tl_entity_path *path = tl_ensure_path(world, entity);
    tl_entity *base = tl_pose_parent_of(entity);
    assign_stop_times(path);
    tl_track local = local_track(world, path);
    return base
               ? compose_tracks(world, tl_build_track_so_far(world, base), tl_scale_of(base), local)
               : local;
}

static void consume_safe_distance(tl_world *world, const tl_entity *entity, tl_track track)
{
    tl_entity_motion *motion = tl_motion_of(world, entity);
    double metres = 0;
    bool jumps = false;
    for (const tl_waypoint *point = track.first; point < track.last; point++) {
        double leg = tl_length(tl_sub(point[1].pose.pos, point->pose.pos));
        tl_quat rot = point[1].pose.rot;
        bool turns = !tl_quat_equal(rot, point->pose.rot) &&
                     !(motion->ignores_yaw && tl_is_yaw_only(rot, world->settings.up));
        if (point[1].at.time > point->at.time)
            metres += leg;
        else
            jumps |= leg > 0 || turns;
    }
    if (jumps)
        tl_space_mark_dirty(&world->space, motion, entity->slot, 0);
    else if (tl_safe_distance_consume(motion, metres))
        world->space.dirty.items[world->space.dirty.count++] = entity->slot;
}

/* If the entity's pose parent moves, that parent's track must be built already. */
static void build_track(tl_world *world, tl_entity *entity)
{
    tl_entity_path *path = tl_ensure_path(world, entity);
    tl_track track = local_track(world, path);
    const tl_entity *base = tl_pose_parent_of(entity);
    if (base) {
        tl_waypoint storage[2];
        entity->hierarchy->local = track.last->pose;
        track = compose_tracks(world, tl_track_of(world, base, storage), tl_scale_of(base), track);
    }
    path->track = track;
    consume_safe_distance(world, entity, track);

    tl_entity_motion *motion = tl_motion_of(world, entity);
    motion->pos = track.last->pose.pos;
    tl_mark_moved(world, entity->slot);
    entity->rot = track.last->pose.rot;
}

static bool has_moving_ancestor(const tl_world *world, const tl_entity *entity)
{
    while ((entity = tl_pose_parent_of(entity)))
        if (tl_has_moved(world, entity))
            return true;
    return false;
}

void tl_build_tracks(tl_world *world)
{
    TL_EACH (path, world->paths.list)
        assign_stop_times(*path);

    /* This loop appends paths for children and riders; those have no moves, so skip them. */
    for (uint32_t i = 0, count = world->paths.list.count; i < count; i++) {
        const tl_entity_path *path = world->paths.list.items[i];
        tl_entity *entity = path->entity;
        if (entity->path != path || path->stops.count == 1 || has_moving_ancestor(world, entity))
            continue;
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_entities followers = tl_with_followers(world, entity);
        TL_EACH (follower, followers)
            build_track(world, *follower);
        tl_arena_rewind(world->scratch, mark);
    }
}

void tl_finish_paths(tl_world *world)
{
    TL_EACH (path, world->paths.list) {
        tl_entity *entity = (*path)->entity;
        entity->path = NULL;
        tl_update_motion_flags(world, entity);
    }
    world->paths.list.count = 0;
    world->paths.any_linear_move = false;
}
