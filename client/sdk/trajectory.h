/* Computes an entity's pose from the `motion` of its description, by the rules under "Motion" in
 * docs/protocol.md. Times are in ticks. No shared state. */
#pragma once

#include "sdk/rotations.h"
#include <tripline/value.h>

/* The wait at one point, and the way to the next. */
typedef struct tl_trajectory_leg {
    tl_vec3 from, to;
    double begins, departs, arrives;
    double yaw, turn; /* degrees, at departure and during the leg */
    uint32_t next;    /* the index of `to` */
    bool backward;
} tl_trajectory_leg;

typedef struct tl_trajectory {
    double tick_rate;
    bool is_z_up;

    const tl_value *path; /* or NULL */
    const tl_value *wait; /* or NULL */
    double speed;
    bool bounces, faces;
    uint32_t legs_per_lap; /* 0 if the path ends */
    double lap_ticks;
    tl_trajectory_leg first_leg, current_leg;

    tl_quat rot;
    double spin, spin_tick;

    bool scales;
    tl_vec3 scale_from, scale_to;
    double scale_start, scale_end;
} tl_trajectory;

/* `out` borrows from `motion`. Returns false if that is not a motion. A part of it that makes no
 * sense is left out. */
bool tl_trajectory_read(const tl_value *motion, bool is_z_up, tl_trajectory *out);

/* Replaces those parts of the entity's own pose that the motion decides. */
void tl_trajectory_apply(const tl_trajectory *trajectory, double tick, tl_transform *pose);

/* Makes tl_trajectory_apply quick near this tick. Elsewhere it may go through two laps. */
void tl_trajectory_seek(tl_trajectory *trajectory, double tick);
