/* The oracle: a slow, simple model of where every entity is at any moment of a tick. It has no
 * broad phase, and keeps only keys and poses between ticks. It shares only the geometry with the
 * library. */
#pragma once

#include "framework/event_tracker.h"
#include "oracle/traveller.h"
#include "schema/commands.h"

enum { MAX_MODEL_ENTITIES = 64, MAX_WAYPOINTS = 16, ALL_JUMPS = 2 * MAX_WAYPOINTS };

/* Events round their times, so nothing is checked this close to an event. */
#define TIME_TOLERANCE (2.0 / 65536)

typedef struct waypoint {
    tl_pose pose;
    bool teleport;
} waypoint;

/* A motion goes straight and turns evenly between two corners. */
typedef struct motion_corner {
    double time;
    tl_vec3 pos;
    double yaw;
} motion_corner;

typedef struct arrival {
    int point; /* 0 for `scale_to` */
    double time;
} arrival;

typedef struct model_motion {
    traveller path; /* as it was at the start of the tick */
    bool is_scaling;
    double scale_ticks; /* that are left */

    /* The rest describes the current tick. */
    motion_corner corners[96];
    arrival arrivals[40];
    uint32_t corner_count, arrival_count;
    double spin_degrees;
} model_motion;

/* Entities that have had the same name share one record. */
typedef struct model_entity {
    char name[24];
    bool exists, placed, enabled;
    uint64_t serial;
    struct model_entity *parent, *carrier;
    struct model_entity *announced_carrier; /* by `attached` and `detached` */
    tl_ride_mode mode;
    tl_pose local;
    tl_vec3 scale; /* its own */
    model_motion motion;

    tl_value keys;
    tl_entity_def def;
    tl_trigger_def trigger;
    tl_interactor_def interactor;
    tl_interactable_def interactable;
    bool on[TL_COMPONENT_COUNT];
    tl_shape shape, area, interactor_area; /* `area` is the trigger's */

    /* The rest describes the current tick. */
    waypoint waypoints[MAX_WAYPOINTS];
    uint32_t waypoint_count;
    double ends;           /* when it is disabled or despawned; above 1 if it is not */
    double unchecked_from; /* after this time, its crossings may be left to the next tick */
    struct model_entity *waits_for; /* its despawn or disable waits for this entity... */
    uint32_t waits_at;              /* ...to reach this waypoint */
    tl_pose teleport_pose;          /* if a reaction teleports it */
    double motion_ends; /* when a reaction teleports it or seats it; above 1 if none does */
    bool despawns, disables, teleported_by_reaction;
    double ride_ends;    /* when a reaction or a despawn detaches it; above 1 if none does */
    bool contacts_reset; /* a command may have ended its contacts */
    bool walks_off;      /* a reaction detaches it, once it has finished its moves */
    /* The manual does not say where it ends up, so the library's word is taken. */
    bool is_undecided;
    double leeway; /* in metres, if it has stopped at the time of an event, which is rounded */
} model_entity;

typedef struct model {
    tl_arena *arena;
    tl_up_axis up;
    double tick_rate;
    bool from_file;
    uint64_t tick, serial;
    model_entity entities[MAX_MODEL_ENTITIES];
    uint32_t count;
} model;

#define EACH_MODEL_ENTITY(entity, m)                                                               \
    for (model_entity *entity = (m)->entities; entity < (m)->entities + (m)->count; entity++)

/* A time, and how many of the teleports that fall on it have been made. */
typedef struct moment {
    double time;
    int jumps;
} moment;

#define TICK_END ((moment){1, ALL_JUMPS})

/* model.c */
void model_open(model *m, const tl_value *world); /* with its settings, and nothing in it */
void model_close(model *m);
/* Creates the entity if needed. Returns NULL for a NULL name. */
model_entity *model_entity_named(model *m, const char *name);
void model_set_keys(model *m, model_entity *entity, const tl_value *keys);
void reshape_all(model *m);
const model_entity *base_of(const model_entity *entity); /* its carrier, or else its parent */
const model_entity *object_of(const model_entity *entity);
bool is_under(const model_entity *entity, const model_entity *top);
bool is_static(const model_entity *entity);
tl_vec3 scale_of(const model_entity *entity);
const char *layer_of(const model_entity *entity);
bool is_placed(const model_entity *entity);
bool is_enabled(const model_entity *entity);
double entity_end(const model_entity *entity); /* when it or a parent is disabled or despawned */
double despawn_time(const model_entity *entity);
double entity_unchecked_from(const model_entity *entity);

/* poses.c */
double time_of_waypoint(const model_entity *entity, uint32_t waypoints_reached);
bool is_moving(const model_entity *entity); /* so far in this tick, or with its base */
tl_pose local_pose_at(const model_entity *entity, moment at);
tl_pose pose_in_frame_of(const model_entity *base, tl_pose pose, moment at); /* NULL: the world */
tl_pose pose_at(const model_entity *entity, moment at);
int jumps_at(const model_entity *entity, double time); /* its own teleports at that time */
double radians_between(tl_quat from, tl_quat to);
tl_quat turn_evenly(tl_quat from, tl_quat to, double fraction);

/* pairs.c. A trigger, or an interactor's area, and a collider. */
typedef struct sensor_pair {
    const model_entity *sensor, *collider;
    bool is_area;
} sensor_pair;

bool sees(sensor_pair pair);     /* both are enabled and placed, and the filters match */
double end_of(sensor_pair pair); /* when either is disabled or despawned */
double unchecked_from_of(sensor_pair pair);
double margin_of(sensor_pair pair);
double tolerance_of(sensor_pair pair);
bool overlap_at(sensor_pair pair, moment at); /* by more than a graze */
double gap_at(sensor_pair pair, moment at);   /* a lower bound when far beyond the margin */
/* Returns the largest gap when the collider is moved by `nudge` in each of 27 ways. */
double widest_gap(sensor_pair pair, moment at, double nudge);

/* Samples the gap all through the tick, and more densely where the two are near. */
typedef void sampler(void *context, double time, double gap);
void sample(sensor_pair pair, sampler *visit, void *context);
double speed_at(sensor_pair pair, double time); /* of the gap at most, in metres a tick */
/* How deep a graze a turn may miss. It is 0 while nothing turns. */
double turn_tolerance_at(sensor_pair pair, double time);
/* Counts the entities that teleport at that time, among the two and those they move with. */
int jumpers_at(sensor_pair pair, double time);

/* commands.c */
void model_load(model *m, const tl_value *world);
void model_apply_command(model *m, const tl_value *command); /* one that the world has accepted */
tl_pose pose_from_command(const model *m, const tl_value *command, tl_pose pose);
tl_ride_mode ride_mode_of(const tl_value *map);
void model_despawn(model *m, const model_entity *top);

/* motion.c */
void configure_motion(model *m, model_entity *entity, const tl_value *patch); /* of its `motion` */
bool begin_motion(model_entity *entity); /* returns true if it has changed the scale */
tl_pose apply_motion(const model_motion *motion, tl_pose pose, double time);
void end_motion(model_entity *entity, double time);
void check_arrivals(model *m, const tl_world *world);

/* answers.c. Check the answers after model_end_tick. */
void query_all(model *m, fixture *fix);
void check_answers(model *m, const tl_world *world);

/* tick.c */
void model_begin_tick(model *m);
void model_react(model *m, const tl_world *world);
void model_end_tick(model *m);

/* How near an interactable's colliders came to an area. */
typedef struct approach {
    sensor_pair pair;
    double last_time;
    bool touched, came_near, unchecked; /* at some time */
    bool touches, is_near;              /* at the end */
} approach;

/* crossings.c, focus.c */
approach approach_of(model *m, const model_entity *sensor, const model_entity *target);
enum { GROUP_CROSSINGS }; /* a tally of the crossings in which a rigid group has moved */
void check_crossings(const test_case *input);
void check_focus(model *m, const event_tracker *tracker, const tl_world *world);

/* generator.c: cases that use only what the model supports. */
test_case generate_large_moves(generator *gen);
test_case generate_small_moves(generator *gen);
test_case generate_motions(generator *gen);
test_case generate_rides(generator *gen);
test_case generate_crowd(generator *gen); /* too many for the model */
