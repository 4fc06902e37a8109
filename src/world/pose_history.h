/* The poses that moving entities had at the ends of recent ticks, for lag compensation. Only what a
 * press or a shot can be judged against has a history, and only until it has rested for as long as
 * a rewind reaches. So an entity without one is judged at its current pose. */
#pragma once

#include "world/entity.h"

typedef struct tl_pose_history {
    tl_pose *poses; /* a ring; the end of tick t is at t % tl_pose_history_length */
    uint32_t slot, proxy_id;
    tl_aabb box;              /* contains the entity at all of those poses */
    double radius;            /* from its position to the furthest point of its shape or trigger */
    uint64_t teleported_tick; /* the last tick in which it was teleported, or 0 */
    bool keeps_poses;         /* otherwise it only has `teleported_tick` */
} tl_pose_history;

typedef struct tl_pose_histories {
    TL_ARRAY(tl_pose_history) list; /* in no order */
    tl_grid grid;
    bool has_actions; /* some entity has had `actions`, whose sweeps can hit anything */
} tl_pose_histories;

uint32_t tl_max_rewind_ticks(const tl_world *world);

static inline uint32_t tl_pose_history_length(const tl_world *world)
{
    return tl_max_rewind_ticks(world) + 1;
}

/* Returns NULL if it has none. The pointer is valid until a history begins or ends. */
tl_pose_history *tl_pose_history_of(const tl_world *world, const tl_entity *entity);

/* Notices changes of the entity. Returns whether its next move must begin a history. */
bool tl_pose_history_update(const tl_world *world, const tl_entity *entity);

/* Call one of these before an entity's pose changes. A teleport covers its followers too. */
void tl_pose_history_before_move(tl_world *world, tl_entity *entity);
void tl_pose_history_before_teleport(tl_world *world, tl_entity *entity);

/* Begins a history of standing still. After changing its poses, index it again. */
tl_pose_history *tl_pose_history_begin(tl_world *world, tl_entity *entity);
void tl_pose_history_index(tl_world *world, tl_pose_history *history);
void tl_pose_history_end(tl_world *world, tl_entity *entity); /* ignores one without any */

void tl_pose_histories_record(tl_world *world);  /* at the end of each tick */
void tl_pose_histories_restart(tl_world *world); /* after a change of the settings */
void tl_pose_histories_expect_actions(tl_world *world);

/* `tick` may have a fraction, and is from tl_max_rewind_ticks to 1 before the running tick. */
tl_pose tl_pose_history_at(const tl_world *world, const tl_pose_history *history, double tick);
