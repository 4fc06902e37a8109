/* Shapes, and when two of them touch. Everything here only reads its shapes and allocates nothing,
 * building aside, so any number of threads may ask at once. */
#pragma once

#include "geometry/vector.h"

typedef struct tl_pose {
    tl_vec3 pos;
    tl_quat rot;
} tl_pose;

/* Scaled and ready to test. It may be copied; the copies share `detail`. Keep it within a cache
 * line: there is one in every entity. */
typedef struct tl_shape {
    uint8_t kind;         /* tl_shape_kind */
    uint8_t up;           /* tl_up_axis */
    tl_vec3 half, offset; /* the half-size and centre of its bounds, while its entity is unturned */
    struct tl_shape_detail *detail; /* what a plain primitive does not need, or NULL */
} tl_shape;

/* Refuses, as TL_ERR_BAD_VALUE, what only geometry can see: a prism that crosses itself, shear. */
tl_status tl_shape_create(const tl_shape_def *def, tl_vec3 scale, tl_up_axis up,
                          const tl_allocator *allocator, tl_shape *out, tl_error *err);
void tl_shape_destroy(tl_shape *shape, const tl_allocator *allocator); /* leaves TL_SHAPE_NONE */

/* Would any yaw of its entity leave it exactly where it is? */
bool tl_shape_ignores_yaw(const tl_shape *shape);

typedef struct tl_bounds {
    tl_vec3 min, max;
} tl_bounds;

/* Relative to the entity's position. Tight for each convex part. */
tl_bounds tl_shape_bounds(const tl_shape *shape, tl_quat rot);

/* A shape at its entity's pose. */
typedef struct tl_body {
    const tl_shape *shape;
    tl_pose pose;
} tl_body;

/* Bodies whose bounds are this far apart never count as touching, whatever rounding does. */
static inline double tl_touch_slack(double largest_size)
{
    return 1e-3 + largest_size * 1e-6;
}

typedef struct tl_sweep {
    const tl_body *volume, *visitor; /* at time 0 */
    tl_vec3 motion; /* of the visitor relative to the volume, by time 1; may be 0 */
    double exit_margin;
    bool inside; /* what the last sweep of this pair left it as */
    /* Called with each time, 0 to 1 and never decreasing, at which `inside` flips. */
    void (*crossed)(void *context, double time);
    void *context;
} tl_sweep;

/* Returns whether the visitor ends inside. Touching is inside. It takes a slightly wider gap to
 * leave than to enter, so rounding never makes a resting body flicker, but the times are those of
 * the true surface (or of the margin), so volumes that share a face agree on them. A pair that is
 * not as `inside` says crosses at time 0. */
bool tl_sweep_run(const tl_sweep *sweep);

/* How far the two may move against each other, without turning, before any sweep could flip
 * `inside`. Cheap, and never too much; 0 when in doubt. */
double tl_clearance(const tl_body *volume, const tl_body *visitor, double exit_margin, bool inside);

/* The gap between them; 0 if they touch. */
double tl_distance(const tl_body *a, const tl_body *b);
