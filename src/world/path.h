/* x */
#pragma once

#include "world/entity.h"

/* Teleports and turns take no time, so moments that share a time have an order: 0 on arrival, and
 * 2 * round + 1 once the jumps of that round are made. */
typedef struct tl_moment {
    double time; /* 0 to 1 */
    uint32_t order;
} tl_moment;

/* After the rounds of an instant's teleports come the commands that wait for no later one, and then
 * the crossings of moves that set off only once all that has happened. */
enum { TL_ROUND_WAITS = 1 << 17, TL_ROUND_DEPARTURES };

static inline uint32_t tl_order_after(uint32_t round)
{
    return 2 * round + 1;
}

typedef struct tl_waypoint {
    tl_moment at;
    bool teleport; /* it was reached by one */
    bool eventful; /* something happens here, which what follows in the path must come after */
    tl_pose pose;
} tl_waypoint;

/* Never empty. From each waypoint it goes straight to the next, and turns only in no time. */
typedef struct tl_track {
    const tl_waypoint *first, *last;
} tl_track;

/* A path that begins with a teleport never visits its first waypoint. */
static inline bool tl_leaves_at_once(tl_track track)
{
    return track.first < track.last && track.first[1].at.time == 0 &&
           track.first[1].at.order == tl_order_after(0);
}

typedef struct tl_stop {
    tl_waypoint point; /* relative to the entity's base; timed when the step begins */
    uint32_t epoch;    /* that its `teleported` announces; 0 for none */
    bool too_fast;
} tl_stop;

typedef struct tl_trip {
    tl_entity *entity;
    TL_ARRAY(tl_stop) stops; /* the first is where it began */
    tl_track track;
    bool voided;
} tl_trip;

typedef struct tl_paths {
    TL_ARRAY(tl_trip *) trips;
    bool glided;
} tl_paths;

/* A place in a path. */
typedef struct tl_bookmark {
    tl_trip *trip;
    uint32_t stop;
} tl_bookmark;

static inline bool tl_is_yaw_only(tl_quat rot, tl_up up)
{
    return rot.x == 0 && (up == TL_UP_Y ? rot.z : rot.y) == 0;
}

/* path.c */
tl_trip *tl_trip_of(tl_world *world, tl_entity *entity); /* made if need be */
bool tl_has_moved(const tl_world *world, const tl_entity *entity);
tl_pose tl_local_pose(const tl_world *world, const tl_entity *entity);
void tl_motion_review(tl_world *world, tl_entity *entity); /* after what `plain` depends on */

/* track.c: reading paths. `spare` holds the track of what has no trip. */
tl_track tl_track_of(const tl_world *world, const tl_entity *entity, tl_waypoint spare[2]);
tl_pose tl_pose_now(const tl_world *world, const tl_entity *entity);
tl_vec3 tl_velocity_now(const tl_world *world, const tl_entity *entity);

/* Walks two tracks side by side, through each moment at which either has a waypoint. */
typedef struct tl_duet {
    tl_track tracks[2]; /* what is left of them */
    tl_moment at;
    bool teleport, eventful;
    tl_pose poses[2];
} tl_duet;

tl_duet tl_duet_begin(tl_track a, tl_track b);
bool tl_duet_next(tl_duet *duet);
