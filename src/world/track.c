/* Reads an entity's pose and velocity at a moment of the tick. */
#include "world/group_access.h"

#define TANGENT_TICKS 1e-4 /* the velocity on a curve is measured over this time to either side */

tl_curve tl_curve_between(const tl_waypoint *from, const tl_waypoint *to, tl_up_axis up)
{
    double duration = to->at.time - from->at.time;
    if (duration == 0 || tl_quat_equal(from->pose.rot, to->pose.rot))
        return (tl_curve){0};
    return (tl_curve){tl_turn_bound(from->pose.rot, to->pose.rot) / duration,
                      .tilts =
                          !tl_is_yaw_only(from->pose.rot, up) || !tl_is_yaw_only(to->pose.rot, up)};
}

tl_curve tl_carried_curve(const tl_carried_leg *leg, tl_up_axis up)
{
    tl_curve base = leg->base, local = leg->local;
    if (leg->duration == 0 || base.turn_rate + local.turn_rate == 0)
        return (tl_curve){0};
    bool base_tilts = base.tilts || !tl_is_yaw_only(leg->base_rot, up);
    tl_vec3 start = base_tilts ? leg->from : tl_horizontal(leg->from, up);
    tl_vec3 end = base_tilts ? leg->to : tl_horizontal(leg->to, up);
    double coriolis = 2 * base.turn_rate * tl_length(tl_sub(end, start)) / leg->duration;
    double radius = tl_max(tl_length(start), tl_length(end));
    return (tl_curve){base.turn_rate + local.turn_rate,
                      base.acceleration + tl_turn_acceleration(base.turn_rate, radius) + coriolis,
                      base_tilts || local.tilts || !tl_is_yaw_only(leg->local_rot, up)};
}

/* Sets each field by itself, because clearing the whole waypoint first is slow. */
static void set_waypoint(tl_waypoint *point, double time, tl_pose pose)
{
    point->at = (tl_moment){time, 0};
    point->teleport = point->has_event = false;
    point->pose = pose;
    point->curve = (tl_curve){0};
}

/* The same track as tl_build_tracks makes from a path of this one move. */
static tl_track track_in_group(const tl_world *world, const tl_entity *entity,
                               struct tl_track_level *level)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    tl_up_axis up = world->settings.up;
    tl_waypoint *points = level->points;
    if (motion->role == TL_GROUP_ROOT) {
        const tl_group *group = tl_group_of(world, motion);
        set_waypoint(points, 0, (tl_pose){group->from, tl_yaw_to_quat(group->from_yaw, up)});
        set_waypoint(points + 1, 1, (tl_pose){motion->pos, tl_yaw_to_quat(motion->root.yaw, up)});
        points[1].curve = group->spin_rate > 0 ? (tl_curve){.turn_rate = group->spin_rate}
                                               : tl_curve_between(points, points + 1, up);
        return (tl_track){points, .last = points + 1};
    }

    const tl_hierarchy_node *node = entity->hierarchy;
    tl_track base = track_in_group(world, node->parent, level + 1);
    tl_vec3 scale = node->parent->hierarchy->scale;
    tl_vec3 offset = tl_mul_components(node->local.pos, scale);
    for (int i = 0; i < 2; i++)
        set_waypoint(points + i, i, tl_pose_to_world(base.first[i].pose, scale, node->local));
    points[1].curve =
        tl_carried_curve(&(tl_carried_leg){base.last->curve, .base_rot = base.first->pose.rot,
                                           node->local.rot, offset, offset, .duration = 1},
                         up);
    set_waypoint(&level->local, 0, node->local);
    level->parts = (tl_track_parts){base, {&level->local, .last = &level->local}, scale};
    return (tl_track){points, points + 1, points[1].curve.turn_rate > 0 ? &level->parts : NULL};
}

tl_track tl_track_of(const tl_world *world, const tl_entity *entity, tl_track_storage *storage)
{
    const tl_entity_path *path = entity->path;
    if (path && path->track.first)
        return path->track;
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    bool has_moved = tl_is_moving_linearly(world, tl_root_motion(world, entity->slot));
    if (has_moved && motion->role != TL_UNGROUPED)
        return track_in_group(world, entity, storage->levels);

    tl_waypoint *points = storage->levels[0].points;
    set_waypoint(points, 0, tl_pose_of(world, entity));
    points[0].has_event = path && path->stops.items[0].point.has_event;
    if (!has_moved)
        return (tl_track){points, .last = points};
    set_waypoint(points + 1, 1, points[0].pose);
    points[0].pose.pos = motion->from;
    return (tl_track){points, .last = points + 1};
}

static bool is_before(tl_moment a, tl_moment b)
{
    return a.time < b.time || (a.time == b.time && a.substep < b.substep);
}

/* Finds, by binary search, the last waypoint that is not after `at`. */
static const tl_waypoint *last_reached(tl_track track, tl_moment at)
{
    while (track.first < track.last) {
        const tl_waypoint *middle = track.last - (track.last - track.first) / 2;
        if (is_before(at, middle->at))
            track.last = middle - 1;
        else
            track.first = middle;
    }
    return track.first;
}

TL_ALWAYS_INLINE tl_pose pose_on_track(tl_track track, tl_moment at, tl_arc_cache *cache)
{
    track.first = last_reached(track, at);
    return tl_cached_pose_on_leg(track, at.time, cache);
}

tl_pose tl_pose_within_leg(const tl_waypoint *from, const tl_track_parts *parts, double time,
                           tl_arc_cache *cache)
{
    const tl_waypoint *to = from + 1;
    if (parts && to->curve.turn_rate > 0)
        return tl_pose_to_world(pose_on_track(parts->base, (tl_moment){time, 0}, cache),
                                parts->scale,
                                pose_on_track(parts->local, (tl_moment){time, 0}, cache));
    double fraction = (time - from->at.time) / (to->at.time - from->at.time);
    tl_vec3 pos = tl_lerp(from->pose.pos, to->pose.pos, fraction);
    if (to->curve.turn_rate == 0)
        return (tl_pose){pos, from->pose.rot};
    if (!cache)
        return (tl_pose){pos, tl_slerp(from->pose.rot, to->pose.rot, fraction)};
    if (cache->from != from)
        *cache = (tl_arc_cache){from, tl_arc_between(from->pose.rot, to->pose.rot)};
    return (tl_pose){pos, tl_arc_at(&cache->arc, fraction)};
}

tl_pose tl_pose_at(const tl_world *world, const tl_entity *entity, tl_moment at)
{
    if (!entity->path &&
        (at.time >= 1 || !tl_is_moving_linearly(world, tl_root_motion(world, entity->slot))))
        return tl_pose_of(world, entity);
    tl_track_storage storage;
    return pose_on_track(tl_track_of(world, entity, &storage), at, NULL);
}

tl_pose tl_pose_now(const tl_world *world, const tl_entity *entity)
{
    return tl_pose_at(world, entity, world->now);
}

/* Whether the entity's position follows its own tl_step, whatever its rotation does. */
static bool is_on_its_step(const tl_entity *entity, const tl_entity_motion *motion)
{
    return !entity->path && motion->role != TL_GROUP_MEMBER;
}

tl_vec3 tl_position_now(const tl_world *world, const tl_entity *entity)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    double time = world->now.time;
    if (!is_on_its_step(entity, motion))
        return tl_pose_now(world, entity).pos;
    if (time >= 1 || !tl_is_moving_linearly(world, motion))
        return motion->pos;
    tl_step step = tl_step_of(world, motion);
    return time > 0 ? tl_lerp(step.from, step.to, time) : step.from;
}

tl_vec3 tl_velocity_now(const tl_world *world, const tl_entity *entity)
{
    if (world->phase == TL_PHASE_COMMANDS)
        return (tl_vec3){0};
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    if (is_on_its_step(entity, motion)) {
        tl_step step = tl_step_of(world, motion);
        return tl_scale(tl_sub(step.to, step.from), world->settings.tick_rate);
    }
    tl_track_storage storage;
    tl_track track = tl_track_of(world, entity, &storage);
    const tl_waypoint *from = last_reached(track, world->now);

    /* At a stop, the arrival velocity holds until the departure. A teleport has no speed. */
    bool departs = from < track.last && from[1].at.time > from->at.time &&
                   (from->at.time < world->now.time || (from == track.first && !from->teleport) ||
                    world->now.substep == tl_substep_after_round(TL_ROUND_DEPARTURES));
    if (!departs) {
        while (from > track.first && from[-1].at.time == from->at.time && !from->teleport)
            from--;
        if (from == track.first || from->teleport)
            return (tl_vec3){0};
        from--;
    }
    double start = from->at.time, end = from[1].at.time;
    if (from[1].curve.acceleration > 0) {
        start = tl_max(start, tl_min(world->now.time, end) - TANGENT_TICKS);
        end = tl_min(end, start + 2 * TANGENT_TICKS);
    }
    track.first = from;
    return tl_scale(tl_sub(tl_pose_on_leg(track, end).pos, tl_pose_on_leg(track, start).pos),
                    world->settings.tick_rate / (end - start));
}

double tl_leg_excess(const tl_waypoint *point, const tl_shape *shape)
{
    if (point->curve.turn_rate == 0)
        return 0;
    double duration = point->at.time - point[-1].at.time;
    tl_turn_radii radii = tl_shape_turn_radii(shape, !point->curve.tilts);
    return tl_chord_error(point->curve.acceleration, duration) +
           point->curve.turn_rate * duration * (radii.centre + radii.surface);
}

tl_track_pair tl_track_pair_begin(tl_track a, tl_track b)
{
    return (tl_track_pair){.tracks = {a, b},
                           .has_event = a.first->has_event || b.first->has_event,
                           .poses = {a.first->pose, b.first->pose}};
}

bool tl_track_pair_next(tl_track_pair *pair)
{
    tl_moment next = {.time = 2};
    for (const tl_track *track = pair->tracks; track < pair->tracks + 2; track++)
        if (track->first < track->last && is_before(track->first[1].at, next))
            next = track->first[1].at;
    if (next.time > 1)
        return false;

    pair->has_event &= next.time == pair->at.time;
    pair->teleport = false;
    pair->at = next;
    for (int i = 0; i < 2; i++) {
        tl_track *track = &pair->tracks[i];
        if (track->first < track->last && !is_before(next, track->first[1].at)) {
            track->first++;
            pair->teleport |= track->first->teleport;
            pair->has_event |= track->first->has_event;
        }
        pair->poses[i] = tl_pose_on_leg(*track, next.time);
    }
    return true;
}
