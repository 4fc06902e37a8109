/* Describes tilts, local poses and rides in the details of events. */
#include "motion/motion.h"

static void add_pose(const tl_world *world, tl_arena *arena, tl_value *map, const char *pos_key,
                     const char *yaw_key, tl_pose pose)
{
    tl_map_add(arena, map, pos_key, tl_vector(arena, pose.pos));
    /* Adding zero turns -0 into 0. */
    tl_map_add(arena, map, yaw_key, tl_float(tl_quat_yaw(pose.rot, world->settings.up) + 0.0));
}

void tl_add_tilt(const tl_world *world, tl_arena *arena, tl_value *map, const char *key,
                 tl_quat rot)
{
    if (!tl_is_yaw_only(rot, world->settings.up))
        tl_map_add(arena, map, key, tl_quat_to_value(arena, rot));
}

void tl_add_local_pose(const tl_world *world, const tl_entity *entity, tl_arena *arena,
                       tl_value *map)
{
    if (!tl_pose_parent_of(entity))
        return;
    tl_pose local = tl_local_pose_after_moves(world, entity);
    add_pose(world, arena, map, "local_pos", "local_yaw", local);
    tl_add_tilt(world, arena, map, "local_rot", local.rot);
}

void tl_add_ride_poses(const tl_world *world, const tl_entity *entity, tl_arena *arena,
                       tl_value *map)
{
    tl_add_local_pose(world, entity, arena, map);
    if (tl_rides_as(entity, TL_RIDE_DRIVE))
        add_pose(world, arena, map, "carrier_pos", "carrier_yaw",
                 tl_local_pose_after_moves(world, tl_moved_by(entity)));
}

void tl_add_ride(const tl_world *world, const tl_entity *entity, tl_arena *arena, tl_value *map)
{
    if (tl_carrier_of(entity)) {
        tl_map_add(arena, map, "carrier", tl_text(tl_carrier_of(entity)->name));
        tl_map_add(arena, map, "mode", tl_text(tl_ride_mode_names[entity->hierarchy->mode]));
    }
    tl_add_ride_poses(world, entity, arena, map);
}
