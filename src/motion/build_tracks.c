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

static void append_waypoint(const tl_world *world, waypoints *points, const tl_waypoint *point)
{
    tl_waypoint *added = &points->items[points->count++];
    *added = *point;
    added->curve = points->count > 1 && !added->teleport
                       ? tl_curve_between(added - 1, added, world->settings.up)
                       : (tl_curve){0};
}

static tl_track track_through(waypoints points)
{
    return (tl_track){points.items, .last = points.items + points.count - 1};
}

static waypoints allocate_for_pair(tl_world *world, tl_track a, tl_track b)
{
    return allocate_waypoints(world, (a.last - a.first) + (b.last - b.first) + 1);
}

/* A motion goes on from the last teleport, so it has no effect before that. But a spin that no
 * teleport has turned goes on throughout. */
static tl_track add_motion(tl_world *world, const tl_entity_path *path, tl_track commanded)
{
    const tl_waypoint *start = commanded.last;
    while (start > commanded.first && !start->teleport)
        start--;
    bool keeps_rot = tl_quat_equal(commanded.first->pose.rot, commanded.last->pose.rot);
    waypoints points = allocate_for_pair(world, commanded, path->motion);
    tl_track_pair pair = tl_track_pair_begin(commanded, path->motion);
    do {
        tl_pose pose = pair.poses[0];
        bool has_begun = pair.tracks[0].first >= start && pair.at.time > 0;
        if (has_begun && path->motion_moves)
            pose.pos = pair.poses[1].pos;
        if ((has_begun || (keeps_rot && pair.at.time > 0)) && path->motion_turns)
            pose.rot = pair.poses[1].rot;
        append_waypoint(world, &points,
                        &(tl_waypoint){pair.at, pair.teleport, pair.has_event, .pose = pose});
    } while (tl_track_pair_next(&pair));
    return track_through(points);
}

static tl_track local_track(tl_world *world, const tl_entity_path *path)
{
    if (path->motion.first && path->stops.count == 1)
        return path->motion;
    waypoints points = allocate_waypoints(world, path->stops.count);
    TL_EACH (stop, path->stops)
        append_waypoint(world, &points, &stop->point);
    return path->motion.first ? add_motion(world, path, track_through(points))
                              : track_through(points);
}

/* `from` and `to` are the two ends of one leg, of the base's track and the local track. */
static tl_curve compose_curves(const tl_world *world, const tl_track_pair *from,
                               const tl_track_pair *to, tl_vec3 scale)
{
    const tl_carried_leg leg = {tl_first_curve(from->tracks[0]),
                                tl_first_curve(from->tracks[1]),
                                from->poses[0].rot,
                                from->poses[1].rot,
                                tl_mul_components(from->poses[1].pos, scale),
                                tl_mul_components(to->poses[1].pos, scale),
                                to->at.time - from->at.time};
    return tl_carried_curve(&leg, world->settings.up);
}

/* The result may point to both tracks, so their waypoints must last for the tick. */
static tl_track compose_tracks(tl_world *world, tl_track base, tl_vec3 scale, tl_track local)
{
    waypoints points = allocate_for_pair(world, base, local);
    tl_track_pair pair = tl_track_pair_begin(base, local), before = pair;
    bool turns = false;
    do {
        tl_curve curve = compose_curves(world, &before, &pair, scale);
        points.items[points.count++] =
            (tl_waypoint){pair.at, pair.teleport, pair.has_event,
                          tl_pose_to_world(pair.poses[0], scale, pair.poses[1]), curve};
        turns |= curve.turn_rate > 0;
        before = pair;
    } while (tl_track_pair_next(&pair));

    tl_track track = track_through(points);
    if (turns) {
        tl_track_parts *parts = tl_arena_alloc(world->events->arena, sizeof *parts);
        *parts = (tl_track_parts){base, local, scale};
        track.parts = parts;
    }
    return track;
}

static tl_track lasting_track_of(tl_world *world, const tl_entity *entity)
{
    return entity->path && entity->path->track.first
               ? entity->path->track
               : tl_track_of(world, entity,
                             tl_arena_alloc(world->events->arena, sizeof(tl_track_storage)));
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

static double largest_excess(const tl_entity *entity, const tl_waypoint *point)
{
    double metres = tl_leg_excess(point, &entity->shape);
    for (tl_component component = TL_TRIGGER; component <= TL_INTERACTOR; component++) {
        const tl_sensor *sensor = (const tl_sensor *)entity->components[component];
        if (sensor && sensor->area)
            metres = tl_max(metres, tl_leg_excess(point, sensor->area));
    }
    return metres;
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
            metres += leg + (point[1].curve.turn_rate > 0 ? largest_excess(entity, point + 1) : 0);
        else
            jumps |= leg > 0 || turns;
    }
    entity->path->travel = jumps ? 0 : metres;
    if (jumps)
        tl_space_mark_dirty(&world->space, motion, entity->slot);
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
        entity->hierarchy->local = track.last->pose;
        track = compose_tracks(world, lasting_track_of(world, base), tl_scale_of(base), track);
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

static bool began_earlier(const void *a, const void *b)
{
    return (*(tl_entity_path *const *)a)->order < (*(tl_entity_path *const *)b)->order;
}

void tl_build_tracks(tl_world *world)
{
    if (world->paths.is_out_of_order)
        TL_SORT(world->scratch, world->paths.list, began_earlier);
    if (world->paths.groups.layouts.count > 0)
        tl_groups_log_members(world);
    TL_EACH (path, world->paths.list) {
        assign_stop_times(*path);
        (*path)->entity->pose_pending = false;
    }

    /* This loop appends paths for children and riders; those have no moves, so skip them. */
    for (uint32_t i = 0, count = world->paths.list.count; i < count; i++) {
        tl_entity_path *path = world->paths.list.items[i];
        tl_entity *entity = path->entity;
        if (entity->path != path || !tl_path_has_moves(path) || has_moving_ancestor(world, entity))
            continue;
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_entities followers = tl_with_followers(world, entity);
        TL_EACH (follower, followers) {
            build_track(world, *follower);
            path->has_moving_follower |= *follower != entity && tl_has_moved(world, *follower);
        }
        tl_arena_rewind(world->scratch, mark);
    }
    TL_EACH (path, world->paths.list)
        if (world->space.solid_count > 0 && (*path)->motion.first)
            tl_index_moved_solids(world, (*path)->entity);
}

/* Whether a group could have made this move, and so is likely to be of use in the next tick. */
static bool is_one_move(const tl_entity_path *path)
{
    return path->track.first && path->track.first + 1 == path->track.last &&
           !path->track.last->teleport && !path->cancelled && tl_path_has_moves(path);
}

void tl_finish_paths(tl_world *world)
{
    tl_tick_paths *paths = &world->paths;
    paths->any_linear_move = paths->is_out_of_order = false;
    paths->clock = 0;
    TL_EACH (path, paths->list) {
        tl_entity *entity = (*path)->entity;
        entity->path = NULL;
        tl_update_motion_flags(world, entity);
    }
    TL_EACH (path, paths->list)
        if (is_one_move(*path) && !(*path)->has_moving_follower)
            tl_group_try_form(world, (*path)->entity);
    paths->list.count = 0;
}
