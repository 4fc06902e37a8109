/* Where an entity is at each moment of a tick. Most entities make one straight move, which fits in
 * their tl_entity_motion or their group. Any other movement is a path: a list of stops in local
 * coordinates. tl_world_step turns each path into a track of timed waypoints in world coordinates.
 *
 * Paths last for one tick. Search threads may read tracks; only the world's thread changes them. */
#pragma once

#include "world/group.h"

/* Teleports take no time, so a substep orders moments that have the same time. A round is
 * a group of simultaneous events, and an entity's successive teleports at one time fall in
 * successive rounds. The substep is 0 on arrival, and 2 * round + 1 after a round. */
typedef struct tl_moment {
    double time; /* the fraction of the tick, from 0 to 1 */
    uint32_t substep;
} tl_moment;

/* Two more rounds follow an instant's teleports: first the deferred commands that no teleport
 * follows, and then the crossings of moves that start at that instant. */
enum { TL_ROUND_DEFERRED_COMMANDS = 1 << 17, TL_ROUND_DEPARTURES };

static inline uint32_t tl_substep_after_round(uint32_t round)
{
    return 2 * round + 1;
}

/* Upper bounds on how a leg departs from a straight move at a fixed rotation. */
typedef struct tl_curve {
    double turn_rate;    /* radians a tick */
    double acceleration; /* metres a tick squared, from being carried round by something else */
    bool tilts;          /* it turns, and its rotation is not only a yaw */
} tl_curve;

/* An upper bound on the acceleration of a point that turns `radius` metres from the axis. The
 * factor covers an axis that is itself being turned. */
static inline double tl_turn_acceleration(double turn_rate, double radius)
{
    return 1.5 * turn_rate * turn_rate * radius;
}

/* How far a curve with this acceleration can be from its chord. */
static inline double tl_chord_error(double acceleration, double duration)
{
    return acceleration * duration * duration / 8;
}

typedef struct tl_waypoint {
    tl_moment at;
    bool teleport;  /* it was reached by a teleport */
    bool has_event; /* later crossings must sort after what happens here */
    tl_pose pose;
    tl_curve curve; /* of the leg that leads here; zero for a teleport */
} tl_waypoint;

/* A track is never empty. On each leg the entity moves straight, and turns evenly along the shorter
 * arc. If the track has `parts`, that holds only for its local track. */
typedef struct tl_track {
    const tl_waypoint *first, *last;
    const struct tl_track_parts *parts; /* NULL unless it has a pose parent, and something turns */
} tl_track;

typedef struct tl_track_parts {
    tl_track base, local;
    tl_vec3 scale; /* the base's */
} tl_track_parts;

/* A path that begins with a teleport never visits its first waypoint. */
static inline bool tl_starts_with_teleport(tl_track track)
{
    return track.first < track.last && track.first[1].at.time == 0 &&
           track.first[1].at.substep == tl_substep_after_round(0);
}

/* Why a player was put back. It is zero for an ordinary teleport. */
typedef struct tl_teleport_cause {
    tl_reason reason;
    const char *by; /* lasts as long as this tick's events; may be NULL */
} tl_teleport_cause;

typedef struct tl_path_stop {
    tl_waypoint point;      /* a local pose; tl_build_tracks sets its time */
    uint32_t epoch;         /* for its `teleported` event; 0 if it is no teleport */
    uint32_t index_in_copy; /* see tl_entity_path.copy */
    tl_teleport_cause cause;
} tl_path_stop;

typedef struct tl_entity_path {
    tl_entity *entity;
    TL_ARRAY(tl_path_stop) stops; /* the first is the starting point */
    tl_track track;
    double travel; /* metres that the track can move its volumes; 0 if it has a jump */
    /* Local waypoints from the entity's `motion`, if any, and which part of the pose they set. */
    tl_track motion;
    bool motion_moves, motion_turns;
    bool has_moving_follower;
    uint32_t order;              /* see tl_tick_paths.clock */
    bool cancelled;              /* a later change of position replaced this path */
    struct tl_entity_path *copy; /* the same way in world coordinates, once its ride has ended */
} tl_entity_path;

typedef struct tl_tick_paths {
    TL_ARRAY(tl_entity_path *) list;
    tl_groups groups;
    /* Orders this tick's moves. Simultaneous teleports are announced in the order of their paths,
     * so a path that is made late, from a group's move, must take that move's place. */
    uint32_t clock;
    bool is_out_of_order;
    bool any_linear_move;
} tl_tick_paths;

/* A position in a path, at which a deferred command runs. */
typedef struct tl_path_position {
    tl_entity_path *path;
    uint32_t stop;
} tl_path_position;

static inline bool tl_is_yaw_only(tl_quat rot, tl_up_axis up)
{
    return rot.x == 0 && (up == TL_UP_Y ? rot.z : rot.y) == 0;
}

static inline bool tl_path_has_moves(const tl_entity_path *path)
{
    return path->stops.count > 1 || path->motion.first;
}

/* Whether the entity and all that could carry it are static. */
static inline bool tl_is_fixed(const tl_entity *entity)
{
    while (entity && entity->is_static)
        entity = tl_pose_parent_of(entity);
    return !entity;
}

/* Whether the entity's state lets it move without a path of its own. */
static inline bool tl_may_skip_path(const tl_entity *entity)
{
    return entity->placed && !entity->path && !entity->frozen_volumes && !entity->name_released &&
           !entity->despawning && !tl_is_solid(entity);
}

TL_ALWAYS_INLINE tl_pose tl_pose_to_world(tl_pose base, tl_vec3 scale, tl_pose local)
{
    return (tl_pose){tl_add(base.pos, tl_rotate(base.rot, tl_mul_components(local.pos, scale))),
                     tl_quat_mul(base.rot, local.rot)};
}

/* path.c */
tl_entity_path *tl_ensure_path(tl_world *world, tl_entity *entity);
/* For an ungrouped entity that has no path. Unlike tl_ensure_path, it begins no pose history. */
tl_entity_path *tl_create_path(tl_world *world, tl_entity *entity);
/* The world pose after its linear move, or after its path once the tick has built that. */
tl_pose tl_pose_of(const tl_world *world, const tl_entity *entity);
uint64_t tl_moved_tick_of(const tl_world *world, const tl_entity *entity); /* 0 if it never has */
bool tl_has_moved(const tl_world *world, const tl_entity *entity);
tl_pose tl_local_pose(const tl_world *world, const tl_entity *entity);
tl_pose tl_pose_to_local(tl_pose base, tl_vec3 scale, tl_pose pose);

/* Where the moves and teleports that have arrived so far in this tick take the entity. */
tl_pose tl_local_pose_after_moves(const tl_world *world, const tl_entity *entity);
tl_pose tl_pose_after_moves(const tl_world *world, const tl_entity *entity);

/* Recomputes the flags of tl_entity_motion, and notices that a `motion` must pause or go on. Call
 * it whenever their inputs change. */
void tl_update_motion_flags(tl_world *world, tl_entity *entity);

/* Room for one move of an entity, and of its ancestors in a group. */
typedef struct tl_track_storage {
    struct tl_track_level {
        tl_waypoint points[2], local;
        tl_track_parts parts;
    } levels[TL_GROUP_MAX_DEPTH + 1];
} tl_track_storage;

/* track.c. If the entity has no path, its track is built in `storage`. */
tl_track tl_track_of(const tl_world *world, const tl_entity *entity, tl_track_storage *storage);
/* `cache` may be NULL. It speeds up many calls for one leg, and must start zeroed. */
typedef struct tl_arc_cache {
    const tl_waypoint *from;
    tl_arc arc;
} tl_arc_cache;
tl_pose tl_pose_within_leg(const tl_waypoint *from, const tl_track_parts *parts, double time,
                           tl_arc_cache *cache);
tl_pose tl_pose_at(const tl_world *world, const tl_entity *entity, tl_moment at);
tl_pose tl_pose_now(const tl_world *world, const tl_entity *entity);
tl_vec3 tl_position_now(const tl_world *world, const tl_entity *entity); /* a quicker pose.pos */
tl_vec3 tl_velocity_now(const tl_world *world, const tl_entity *entity);

/* The leg is the one from `track.first`. Most callers ask for one of its ends. */
static inline tl_pose tl_cached_pose_on_leg(tl_track track, double time, tl_arc_cache *cache)
{
    const tl_waypoint *from = track.first;
    if (from == track.last || time <= from->at.time)
        return from->pose;
    return time >= from[1].at.time ? from[1].pose
                                   : tl_pose_within_leg(from, track.parts, time, cache);
}

static inline tl_pose tl_pose_on_leg(tl_track track, double time)
{
    return tl_cached_pose_on_leg(track, time, NULL);
}

/* The curve of a leg that goes straight and turns evenly, or of a teleport. */
tl_curve tl_curve_between(const tl_waypoint *from, const tl_waypoint *to, tl_up_axis up);

/* A leg of something that its base carries. */
typedef struct tl_carried_leg {
    tl_curve base, local;
    tl_quat base_rot, local_rot; /* at the start */
    tl_vec3 from, to;            /* local positions, scaled by the base */
    double duration;
} tl_carried_leg;

tl_curve tl_carried_curve(const tl_carried_leg *leg, tl_up_axis up);

/* How much further than along its chord the leg that ends at `point` can move the shape. */
double tl_leg_excess(const tl_waypoint *point, const tl_shape *shape);

/* Iterates over two tracks together, stopping at each moment at which either has a waypoint. */
typedef struct tl_track_pair {
    tl_track tracks[2]; /* the parts that remain */
    tl_moment at;
    bool teleport, has_event;
    tl_pose poses[2];
} tl_track_pair;

tl_track_pair tl_track_pair_begin(tl_track a, tl_track b);
bool tl_track_pair_next(tl_track_pair *pair);

static inline tl_curve tl_first_curve(tl_track track)
{
    return track.first < track.last ? track.first[1].curve : (tl_curve){0};
}
