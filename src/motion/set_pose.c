/* Sets an entity's pose at once, and attaches it to a carrier or detaches it. */
#include "motion/motion.h"

tl_pose tl_pose_relative_to(const tl_world *world, const tl_entity *entity, const tl_entity *base)
{
    tl_pose pose = tl_pose_now(world, entity);
    if (!base)
        return pose;
    tl_pose frame = tl_pose_now(world, base);
    tl_quat inverse = tl_quat_inverse(frame.rot);
    tl_vec3 pos = tl_rotate(inverse, tl_sub(pose.pos, frame.pos)), scale = tl_scale_of(base);
    return (tl_pose){{pos.x / scale.x, pos.y / scale.y, pos.z / scale.z},
                     tl_quat_mul(inverse, pose.rot)};
}

/* Between ticks, a change of rotation alone keeps the path. Any other change discards it. */
static void update_path_for_new_pose(tl_world *world, tl_entity *entity, tl_move move)
{
    tl_entity_motion *motion = tl_motion_of(world, entity);
    if (!move.pos && !move.teleport && world->phase == TL_PHASE_COMMANDS) {
        if (entity->path && move.rot)
            TL_EACH (stop, entity->path->stops)
                stop->point.pose.rot = *move.rot;
        return;
    }
    if (entity->path)
        entity->path->cancelled = move.pos || move.teleport;
    entity->path = NULL;
    motion->moved_linearly = false;
}

static void store_pose(tl_world *world, tl_entity *entity, tl_pose pose, bool teleported)
{
    tl_entity_motion *motion = tl_motion_of(world, entity);
    motion->moved_linearly = tl_is_moving_linearly(world, motion);
    tl_mark_moved(world, entity->slot);
    motion->pos = pose.pos;
    entity->rot = pose.rot;
    if (world->phase != TL_PHASE_COMMANDS)
        entity->path = NULL;
    entity->teleported |= teleported;
    tl_space_update(world, entity, TL_ALL_VOLUMES);
}

void tl_set_pose(tl_world *world, tl_entity *entity, tl_move move)
{
    tl_pose pose = tl_local_pose(world, entity);
    if (move.pos)
        pose.pos = *move.pos;
    if (move.rot)
        pose.rot = *move.rot;
    update_path_for_new_pose(world, entity, move);
    if (tl_pose_parent_of(entity))
        entity->hierarchy->local = pose;
    else
        entity->placed |= move.pos != NULL;

    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities followers = tl_with_followers(world, entity);
    TL_EACH (follower, followers) {
        const tl_entity *base = tl_pose_parent_of(*follower);
        if (base) {
            (*follower)->placed = base->placed;
            tl_pose frame = {tl_motion_of(world, base)->pos, base->rot};
            pose = tl_pose_to_world(frame, tl_scale_of(base), (*follower)->hierarchy->local);
        }
        store_pose(world, *follower, pose, move.teleport);
    }
    tl_arena_rewind(world->scratch, mark);
}

/* The entity keeps its world rotation. Without `pos`, it also keeps its world position. */
void tl_attach(tl_world *world, tl_entity *entity, tl_entity *carrier, const tl_vec3 *pos)
{
    tl_pose local = tl_pose_relative_to(world, entity, carrier);
    if (pos)
        local.pos = *pos;
    else if (!entity->placed || !carrier->placed)
        local.pos = (tl_vec3){0};
    tl_set_carrier(world, entity, carrier);
    tl_set_pose(world, entity, (tl_move){.pos = &local.pos, .rot = &local.rot});
}

/* Copies the rider's movement so far into its path, so that it detaches where the carrier is. */
static void copy_ride_into_path(tl_world *world, tl_entity *entity)
{
    tl_track ride = tl_build_track_so_far(world, entity);
    tl_entity_path *path = entity->path;
    path->stops.count = 0;
    for (const tl_waypoint *point = ride.first; point <= ride.last; point++) {
        TL_APPEND_IN(world->events->arena, path->stops) = (tl_path_stop){.point = *point};
    }
    tl_set_carrier(world, entity, NULL);
    tl_update_motion_flags(world, entity);
}

void tl_detach(tl_world *world, tl_entity *entity)
{
    if (!tl_carrier_of(entity))
        return;
    const tl_entity *parent = tl_parent_of(entity);
    if (!parent && world->phase == TL_PHASE_COMMANDS) {
        copy_ride_into_path(world, entity);
        return;
    }

    tl_pose pose = tl_pose_relative_to(world, entity, parent);
    tl_set_carrier(world, entity, NULL);
    if (!parent && tl_vec3_equal(pose.pos, tl_motion_of(world, entity)->pos))
        tl_update_motion_flags(world, entity); /* it is in place, so its crossings stay valid */
    else
        tl_set_pose(world, entity, (tl_move){.pos = &pose.pos, .rot = &pose.rot});
}
