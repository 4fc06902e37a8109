/* A mover is the state of an entity's `motion` key: its place in the path, its spin and its
 * scaling. Only the world's thread uses it.
 *
 * Times are ticks with a fraction, and tick 10 is the end of the tenth. Poses are local. A pose is
 * computed from the time, and never added up, so that a client can compute the same one. */
#pragma once

#include "world/component.h"

typedef struct tl_mover {
    /* A spin reads only the fields before `from`. */
    uint32_t slot;
    bool is_travelling; /* it has a point to go to, and a speed */
    bool spins, is_scaling;
    bool is_paused; /* its entity is disabled, nowhere or riding */
    double planned_at;
    double spin; /* degrees a tick */
    tl_quat rot; /* at `planned_at` */

    tl_vec3 from, to;
    double departs, arrives, tick_rate;
    double turn_ends;    /* with `face`: when it has turned to this leg's heading; otherwise 0 */
    double yaw, turn;    /* with `face`: degrees at `departs`, and how far it turns from there */
    bool is_new;         /* it has yet to be started */
    bool is_interrupted; /* the next tick plans it again, from where its entity then is */
    bool has_ended;      /* it has no point to go to */
    bool is_outdated;    /* its path has ended since clients were told of it */
    bool backward;
    uint32_t next;          /* the index of the point that it goes to, or at which it has ended */
    uint32_t first_arrival; /* an index of `arrivals`, if it has any in this tick */
    tl_vec3 scale, scale_from; /* its entity's own: now, and at `planned_at` */
    double scale_ends;
    uint64_t commanded_tick; /* the last tick in which something else moved its entity */

    tl_motion_def def;            /* owns the block of `path` and `wait`; has no `on_arrive` */
    tl_component_spec *on_arrive; /* see tl_reaction_spec_acquire; or NULL */
} tl_mover;

/* How far a motion has got, apart from its entity's pose. */
typedef struct tl_motion_progress {
    uint32_t point; /* 1 + the mover's `next`; 0 if its path is to start from the beginning */
    bool backward, has_ended, is_scaling;
    double wait, scaling; /* the seconds that are left */
} tl_motion_progress;

/* All that a tick needs of a mover in the middle of a leg, or of one that only spins upright, in
 * one cache line. */
typedef struct tl_steady_leg {
    union {
        struct {
            tl_vec3 from, velocity; /* metres a tick */
        };
        struct {
            tl_yaw yaw;  /* at `departs` */
            double spin; /* degrees a tick */
        };
    };
    double departs;
    uint32_t slot;
    uint32_t ticks_left : 31; /* with none left, the mover itself must be read */
    uint32_t spins : 1;
} tl_steady_leg;

typedef struct tl_arrival {
    tl_entity *entity;
    double time;    /* the fraction of the tick */
    int32_t point;  /* from 1, or 0 for `scale_to` */
    double departs; /* this and `backward` are the mover's before it arrived */
    bool backward;
    bool is_missed; /* a reaction has taken the entity elsewhere first */
} tl_arrival;

typedef struct tl_movers {
    TL_ARRAY(tl_mover) list;       /* in no order */
    TL_ARRAY(tl_steady_leg) legs;  /* one for each of `list` */
    TL_ARRAY(tl_arrival) arrivals; /* of this tick */
    tl_entities to_plan;           /* may have repeats, and entities that no longer need it */
    bool may_be_active, may_be_scaling;
} tl_movers;

static inline bool tl_mover_is_active(const tl_mover *mover)
{
    return !mover->is_paused && (mover->is_travelling || mover->spins || mover->is_scaling);
}

static inline bool tl_mover_faces(const tl_mover *mover)
{
    return mover->is_travelling && mover->def.face;
}

static inline bool tl_motion_may_run(const tl_entity *entity)
{
    return entity->live && entity->placed && !tl_carrier_of(entity);
}

/* mover.c. A NULL `motion` removes the entity's mover. A new one must then be planned. */
void tl_set_motion(tl_world *world, tl_entity *entity, const tl_value *motion, tl_vec3 scale);
void tl_mover_interrupt(tl_world *world, const tl_entity *entity); /* ignores other entities */
