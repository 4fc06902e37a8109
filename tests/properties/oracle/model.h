/* A slow and plain account of where everything is at any moment. It has no index and remembers
 * nothing from tick to tick but keys and poses. With the library it shares only the geometry. */
#pragma once

#include "geometry/geometry.h"
#include "story/listener.h"

enum { MOST_THINGS = 64, MOST_STOPS = 16, ALL_JUMPS = 2 * MOST_STOPS };

/* Events round their times, so nothing is judged this close to one. */
#define BLUR (2.0 / 65536)

typedef struct stop {
    tl_pose pose;
    bool teleport;
} stop;

/* All that have borne a name share one thing. */
typedef struct thing {
    char name[24];
    bool exists, placed, enabled;
    uint64_t serial;
    struct thing *parent, *carrier;
    tl_pose local;

    tl_value keys;
    tl_entity_def def;
    tl_trigger_def trigger;
    tl_interactor_def interactor;
    tl_interactable_def interactable;
    bool on[TL_COMPONENT_COUNT];
    tl_shape shape, area, reach;

    /* Of this tick. */
    stop stops[MOST_STOPS];
    uint32_t stop_count;
    double ends;   /* when it is disabled or despawned; above 1 if it is not */
    double doubts; /* from when the rules leave its crossings to the next tick */
    struct thing *waits_for;
    uint32_t waits_at;
    tl_pose lands; /* if a reaction warps it */
    bool despawns, disables, warps;
    bool shaken; /* a command may have ended its contacts */
} thing;

typedef struct model {
    tl_arena *arena;
    tl_up up;
    bool from_file;
    uint64_t tick, serial;
    thing things[MOST_THINGS];
    uint32_t count;
} model;

#define EACH_THING(t, m) for (thing *t = (m)->things; t < (m)->things + (m)->count; t++)

/* A time, and how many of the teleports and turns that fall on it have been made. */
typedef struct moment {
    double time;
    int jumps;
} moment;

#define TICK_END ((moment){1, ALL_JUMPS})

/* model.c */
void model_open(model *m, const tl_value *world); /* with its settings, and nothing in it */
void model_close(model *m);
thing *thing_named(model *m, const char *name); /* made if need be; NULL for NULL */
void wear(model *m, thing *t, const tl_value *keys);
void reshape_all(model *m);
const thing *base_of(const thing *t);
const thing *object_of(const thing *t);
bool is_under(const thing *t, const thing *top);
bool is_static(const thing *t);
tl_vec3 scale_of(const thing *t);
double time_of_stop(const thing *t, uint32_t stops_made);
tl_pose pose_at(const thing *t, moment at);
int jumps_at(const thing *t, double time); /* its own */

/* A trigger, or an interactor's area, and a collider. */
typedef struct couple {
    const thing *sensor, *collider;
    bool is_area;
} couple;

bool sees(couple c); /* both take part, and the filters let it pass */
double end_of(couple c);
double doubts_of(couple c);
double margin_of(couple c);
double slack_of(couple c);
bool overlap_at(couple c, moment at); /* by more than a graze */
double gap_at(couple c, moment at);   /* too small only when well beyond the margin */
double widest_gap(couple c, moment at, double nudge); /* as the collider is nudged every way */

/* Visits moments all through the tick, closely wherever the two are near, with their gap. */
typedef void sampler(void *context, double time, double gap);
void sample(couple c, sampler *visit, void *context);
double speed_at(couple c, double time);
int jumpers_at(couple c, double time);

/* orders.c */
void model_load(model *m, const tl_value *world);
void model_obey(model *m, const tl_value *command); /* one that the world has accepted */
void model_begin_tick(model *m);
void model_react(model *m, const tl_event *event);
void model_end_tick(model *m);

/* How near an interactable's colliders came to an area. */
typedef struct approach {
    couple couple;
    double last_time;
    bool touched, came_near, doubtful; /* at some time */
    bool touches, is_near;             /* at the end */
} approach;

/* audit.c, focus.c */
approach approach_of(model *m, const thing *sensor, const thing *target);
void audit(const story *s);
void audit_focus(model *m, const listener *l, const tl_world *world);

/* walks.c: stories that keep to what the model knows. */
story tell_of_leaps(author *a);
story tell_of_drift(author *a);
story tell_of_a_crowd(author *a); /* too many for the model */
