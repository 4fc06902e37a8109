/* Reads an entity's pose and velocity at a moment of the tick. */
#include "world/world.h"

#define TANGENT_TICKS 1e-4 /* the velocity on a curve is measured over this time to either side */

tl_track tl_track_of(const tl_world *world, const tl_entity *entity, tl_waypoint storage[2])
{
    const tl_entity_path *path = entity->path;
    if (path && path->track.first)
        return path->track;
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    storage[0] = (tl_waypoint){.has_event = path && path->stops.items[0].point.has_event,
                               .pose = {motion->pos, entity->rot}};
    if (!tl_is_moving_linearly(world, motion))
        return (tl_track){storage, .last = storage};
    storage[1] = (tl_waypoint){.at.time = 1, .pose = storage[0].pose};
    storage[0].pose.pos = motion->from;
    return (tl_track){storage, .last = storage + 1};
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

static tl_pose pose_on_track(tl_track track, tl_moment at)
{
    track.first = last_reached(track, at);
    return tl_pose_on_leg(track, at.time);
}

tl_pose tl_pose_within_leg(const tl_waypoint *from, const tl_track_parts *parts, double time)
{
    const tl_waypoint *to = from + 1;
    if (parts && to->curve.turn_rate > 0)
        return tl_pose_to_world(pose_on_track(parts->base, (tl_moment){time, 0}), parts->scale,
                                pose_on_track(parts->local, (tl_moment){time, 0}));
    double fraction = (time - from->at.time) / (to->at.time - from->at.time);
    return (tl_pose){tl_lerp(from->pose.pos, to->pose.pos, fraction),
                     to->curve.turn_rate > 0 ? tl_slerp(from->pose.rot, to->pose.rot, fraction)
                                             : from->pose.rot};
}

tl_pose tl_pose_at(const tl_world *world, const tl_entity *entity, tl_moment at)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    if (!entity->path && !tl_is_moving_linearly(world, motion))
        return (tl_pose){motion->pos, entity->rot};
    tl_waypoint storage[2];
    return pose_on_track(tl_track_of(world, entity, storage), at);
}

tl_pose tl_pose_now(const tl_world *world, const tl_entity *entity)
{
    return tl_pose_at(world, entity, world->now);
}

tl_vec3 tl_velocity_now(const tl_world *world, const tl_entity *entity)
{
    if (world->phase == TL_PHASE_COMMANDS)
        return (tl_vec3){0};
    tl_waypoint storage[2];
    tl_track track = tl_track_of(world, entity, storage);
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
