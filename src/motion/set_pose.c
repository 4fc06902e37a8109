/* Sets an entity's pose at once. */
#include "motion/motion.h"

#define CLEAR_METRES 0.001
#define FIRST_STEP_TICKS 1e-6

/* At the moment of an exit the two shapes still touch, so whatever stopped there would enter again.
 * This returns a moment just after it, when they are apart. */
static tl_moment moment_to_stop_at(const tl_world *world)
{
    const tl_crossing *exit = world->space.last_exit;
    if (!exit || exit->teleport || exit->at.time != world->now.time ||
        !tl_sensor_is_active(world, exit->sensor) || exit->collider->shape.kind == TL_SHAPE_NONE)
        return world->now;
    double wanted = tl_exit_margin(exit->sensor, NULL) + CLEAR_METRES, apart = 0;
    tl_moment best = world->now;
    for (double step = FIRST_STEP_TICKS; apart < wanted && step < 2; step *= 2) {
        tl_moment at = {tl_min(world->now.time + step, 1), 0};
        double distance =
            tl_distance(&(tl_body){tl_sensor_shape(exit->sensor),
                                   tl_pose_at(world, exit->sensor->base.entity, at)},
                        &(tl_body){&exit->collider->shape, tl_pose_at(world, exit->collider, at)});
        if (distance < apart || at.time == world->now.time)
            break;
        apart = distance;
        best = at;
    }
    return best;
}

tl_pose tl_pose_relative_to(const tl_world *world, const tl_entity *entity, const tl_entity *base)
{
    tl_moment at = moment_to_stop_at(world);
    tl_pose pose = tl_pose_at(world, entity, at);
    return base ? tl_pose_to_local(tl_pose_at(world, base, at), tl_scale_of(base), pose) : pose;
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
    if (move.pos)
        tl_mover_cut_short(world, entity);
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
    tl_group_dissolve(world, entity);
    tl_pose pose = tl_local_pose(world, entity);
    if (move.pos)
        pose.pos = *move.pos;
    if (move.rot)
        pose.rot = *move.rot;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities followers = tl_with_followers(world, entity);
    TL_EACH (follower, followers)
        tl_pose_history_before_move(world, *follower);
    update_path_for_new_pose(world, entity, move);
    if (tl_pose_parent_of(entity))
        entity->hierarchy->local = pose;
    else
        entity->placed |= move.pos != NULL;

    TL_EACH (follower, followers) {
        const tl_entity *base = tl_pose_parent_of(*follower);
        if (base) {
            (*follower)->placed = base->placed;
            pose = tl_pose_to_world(tl_pose_of(world, base), tl_scale_of(base),
                                    (*follower)->hierarchy->local);
        }
        store_pose(world, *follower, pose, move.teleport);
    }
    tl_arena_rewind(world->scratch, mark);
}
