/* x */
#pragma once

#include "world/entity.h"

/* Teleports and turns take no time, so moments that share a time have an order: 0 on arrival, and
 * 2 * round + 1 once the jumps of that round are made. */
typedef struct tl_moment {
    double time; /* 0 to 1 */
    uint32_t substep;
} tl_moment;

/* After the rounds of an instant's teleports come the commands that wait for no later one, and then
 * the crossings of moves that set off only once all that has happened. */
enum { TL_ROUND_DEFERRED_COMMANDS = 1 << 17, TL_ROUND_DEPARTURES };

static inline uint32_t tl_substep_after_round(uint32_t round)
{
    return 2 * round + 1;
}

typedef struct tl_waypoint {
    tl_moment at;
    bool teleport;  /* it was reached by one */
    bool has_event; /* something happens here, which what follows in the path must come after */
    tl_pose pose;
} tl_waypoint;

/* Never empty. From each waypoint it goes straight to the next, and turns only in no time. */
typedef struct tl_track {
    const tl_waypoint *first, *last;
} tl_track;

/* A path that begins with a teleport never visits its first waypoint. */
static inline bool tl_starts_with_teleport(tl_track track)
{
    return track.first < track.last && track.first[1].at.time == 0 &&
           track.first[1].at.substep == tl_substep_after_round(0);
}

typedef struct tl_path_stop {
    tl_waypoint point; /* relative to the entity's base; timed when the step begins */
    uint32_t epoch;    /* that its `teleported` announces; 0 for none */
    bool too_fast;
} tl_path_stop;

typedef struct tl_entity_path {
    tl_entity *entity;
    TL_ARRAY(tl_path_stop) stops; /* the first is where it began */
    tl_track track;
    bool cancelled;
} tl_entity_path;

typedef struct tl_tick_paths {
    TL_ARRAY(tl_entity_path *) list;
    bool any_linear_move;
} tl_tick_paths;

/* A place in a path. */
typedef struct tl_path_position {
    tl_entity_path *path;
    uint32_t stop;
} tl_path_position;

static inline bool tl_is_yaw_only(tl_quat rot, tl_up_axis up)
{
    return rot.x == 0 && (up == TL_UP_Y ? rot.z : rot.y) == 0;
}

/* path.c */
tl_entity_path *tl_ensure_path(tl_world *world, tl_entity *entity); /* made if need be */
bool tl_has_moved(const tl_world *world, const tl_entity *entity);
tl_pose tl_local_pose(const tl_world *world, const tl_entity *entity);
void tl_update_motion_flags(tl_world *world, tl_entity *entity); /* after what `plain` depends on */

/* track.c: reading paths. `spare` holds the track of what has no trip. */
tl_track tl_track_of(const tl_world *world, const tl_entity *entity, tl_waypoint storage[2]);
tl_pose tl_pose_now(const tl_world *world, const tl_entity *entity);
tl_vec3 tl_velocity_now(const tl_world *world, const tl_entity *entity);

/* Walks two tracks side by side, through each moment at which either has a waypoint. */
typedef struct tl_track_pair {
    tl_track tracks[2]; /* what is left of them */
    tl_moment at;
    bool teleport, has_event;
    tl_pose poses[2];
} tl_track_pair;

tl_track_pair tl_track_pair_begin(tl_track a, tl_track b);
bool tl_track_pair_next(tl_track_pair *pair);
