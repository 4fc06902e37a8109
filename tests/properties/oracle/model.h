/* The oracle: a slow, simple model of where every entity is at any moment of a tick. It has no
 * broad phase, and keeps only keys and poses between ticks. It shares only the geometry with the
 * library. */
#pragma once

#include "framework/event_tracker.h"
#include "geometry/geometry.h"

enum { MAX_MODEL_ENTITIES = 64, MAX_WAYPOINTS = 16, ALL_JUMPS = 2 * MAX_WAYPOINTS };

/* Events round their times, so nothing is checked this close to an event. */
#define TIME_TOLERANCE (2.0 / 65536)

typedef struct waypoint {
    tl_pose pose;
    bool teleport;
} waypoint;

/* Entities that have had the same name share one record. */
typedef struct model_entity {
    char name[24];
    bool exists, placed, enabled;
    uint64_t serial;
    struct model_entity *parent, *carrier;
    tl_pose local;

    tl_value keys;
    tl_entity_def def;
    tl_trigger_def trigger;
    tl_interactor_def interactor;
    tl_interactable_def interactable;
    bool on[TL_COMPONENT_COUNT];
    tl_shape shape, area, reach;

    /* Of this tick. */
    waypoint waypoints[MAX_WAYPOINTS];
    uint32_t waypoint_count;
    double ends;           /* when it is disabled or despawned; above 1 if it is not */
    double unchecked_from; /* after this time, its crossings may be left to the next tick */
    struct model_entity *waits_for;
    uint32_t waits_at;
    tl_pose teleport_pose; /* if a reaction teleports it */
    bool despawns, disables, teleported_by_reaction;
    bool contacts_reset; /* a command may have ended its contacts */
} model_entity;

typedef struct model {
    tl_arena *arena;
    tl_up_axis up;
    bool from_file;
    uint64_t tick, serial;
    model_entity entities[MAX_MODEL_ENTITIES];
    uint32_t count;
} model;

#define EACH_MODEL_ENTITY(t, m)                                                                    \
    for (model_entity *t = (m)->entities; t < (m)->entities + (m)->count; t++)

/* A time, and how many of the teleports and turns that fall on it have been made. */
typedef struct moment {
    double time;
    int jumps;
} moment;

#define TICK_END ((moment){1, ALL_JUMPS})

/* model.c */
void model_open(model *m, const tl_value *world); /* with its settings, and nothing in it */
void model_close(model *m);
model_entity *model_entity_named(model *m,
                                 const char *name); /* creates it if needed; NULL for a NULL name */
void model_set_keys(model *m, model_entity *t, const tl_value *keys);
void reshape_all(model *m);
const model_entity *base_of(const model_entity *t);
const model_entity *object_of(const model_entity *t);
bool is_under(const model_entity *t, const model_entity *top);
bool is_static(const model_entity *t);
tl_vec3 scale_of(const model_entity *t);
double time_of_waypoint(const model_entity *t, uint32_t waypoints_reached);
tl_pose pose_at(const model_entity *t, moment at);
int jumps_at(const model_entity *t, double time); /* its own teleports and turns at that time */

/* A trigger, or an interactor's area, and a collider. */
typedef struct sensor_pair {
    const model_entity *sensor, *collider;
    bool is_area;
} sensor_pair;

bool sees(sensor_pair c); /* both are enabled and placed, and the filters match */
double end_of(sensor_pair c);
double unchecked_from_of(sensor_pair c);
double margin_of(sensor_pair c);
double tolerance_of(sensor_pair c);
bool overlap_at(sensor_pair c, moment at); /* by more than a graze */
double gap_at(sensor_pair c, moment at);   /* a lower bound when far beyond the margin */
double widest_gap(sensor_pair c, moment at,
                  double nudge); /* the largest gap over 27 small offsets */

/* Samples the gap all through the tick, and more densely where the two are near. */
typedef void sampler(void *context, double time, double gap);
void sample(sensor_pair c, sampler *visit, void *context);
double speed_at(sensor_pair c, double time);
int jumpers_at(sensor_pair c, double time);

/* commands.c */
void model_load(model *m, const tl_value *world);
void model_apply_command(model *m, const tl_value *command); /* one that the world has accepted */
void model_begin_tick(model *m);
void model_react(model *m, const tl_event *event);
void model_end_tick(model *m);

/* How near an interactable's colliders came to an area. */
typedef struct approach {
    sensor_pair sensor_pair;
    double last_time;
    bool touched, came_near, unchecked; /* at some time */
    bool touches, is_near;              /* at the end */
} approach;

/* crossings.c, focus.c */
approach approach_of(model *m, const model_entity *sensor, const model_entity *target);
void check_crossings(const test_case *s);
void check_focus(model *m, const event_tracker *l, const tl_world *world);

/* generator.c: cases that use only what the model supports. */
test_case generate_large_moves(generator *a);
test_case generate_small_moves(generator *a);
test_case generate_crowd(generator *a); /* too many for the model */
