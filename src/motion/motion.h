/* Moves entities. A move made before tl_world_step joins the entity's path (see world/path.h), and
 * is swept. A move made during the tick or by a reaction sets the pose at once, unswept. Only the
 * world's thread calls these functions, except for tl_record_linear_move. */
#pragma once

#include "motion/linear_move.h"

typedef struct tl_move {
    const tl_vec3 *pos; /* a local pose; `pos` and `rot` may each be NULL */
    const tl_quat *rot;
    bool teleport;
    tl_teleport_cause cause;
} tl_move;

/* Whether it is a teleport, other than one that puts a player back. */
static inline bool tl_is_ordinary_teleport(tl_move move)
{
    return move.teleport && !move.cause.reason;
}

/* move.c. The move of a rider does what its mode says. Before a teleport, other than a put-back,
 * the caller must end the ride. */
tl_status tl_move_check(const tl_world *world, const tl_entity *entity, tl_move move,
                        tl_error *err);
void tl_move_entity(tl_world *world, tl_entity *entity, tl_move move);
/* Returns the part of a move that does not fight a `motion`, or a seat. */
tl_move tl_free_part_of_move(const tl_world *world, const tl_entity *entity, tl_move move);
void tl_unfreeze_for_move(tl_world *world, tl_entity *entity);
bool tl_try_linear_move(tl_world *world, tl_entity *entity, tl_move move);
tl_path_position tl_mark_path_position(tl_world *world, tl_entity *entity);
uint32_t tl_path_position_round(tl_path_position position);
/* These two also tell the entity's driver, whose positions are the entity's. */
uint32_t tl_next_epoch(tl_entity *entity);
void tl_emit_teleported(tl_world *world, tl_entity *entity, uint32_t epoch,
                        tl_teleport_cause cause);

/* plan_motion.c. Planning continues a motion from where its entity is, and may start a part of it
 * again. tl_mover_plan ignores an entity without `motion`. */
enum { TL_RESTART_PATH = 1, TL_RESTART_SCALING = 2 };
void tl_mover_plan(tl_world *world, const tl_entity *entity, unsigned restart);
tl_motion_progress tl_mover_progress(const tl_world *world, const tl_mover *mover);
void tl_mover_resume(tl_world *world, const tl_entity *entity, tl_motion_progress progress);
void tl_mover_begin_leg(tl_mover *mover, tl_up_axis up);
/* Takes back the arrivals that the rest of this tick would have brought. */
void tl_mover_cut_short(tl_world *world, const tl_entity *entity);
void tl_mover_arrive(tl_mover *mover, tl_up_axis up); /* and begins the next leg, if any */

/* run_motion.c. Adds this tick's part of every path and spin to the entities' moves. */
void tl_run_movers(tl_world *world);

/* build_tracks.c */
void tl_build_tracks(tl_world *world);
tl_track tl_build_track_so_far(tl_world *world, tl_entity *entity);
void tl_finish_paths(tl_world *world);

/* set_pose.c: changes of pose that take effect at once, without a sweep. */
/* Returns the entity's current pose in the frame of `base`, or of the world if that is NULL. */
tl_pose tl_pose_relative_to(const tl_world *world, const tl_entity *entity, const tl_entity *base);
void tl_set_pose(tl_world *world, tl_entity *entity, tl_move move);

/* pose_details.c. Each adds nothing where it does not apply. The ride's poses are the local pose
 * and, for a driver, the carrier's. The ride is those, `carrier` and `mode`. */
void tl_add_tilt(const tl_world *world, tl_arena *arena, tl_value *map, const char *key,
                 tl_quat rot);
typedef void tl_detail_adder(const tl_world *world, const tl_entity *entity, tl_arena *arena,
                             tl_value *map);
tl_detail_adder tl_add_local_pose, tl_add_ride_poses, tl_add_ride;
