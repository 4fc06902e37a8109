/* Shapes, and the narrow-phase tests between two of them. Only creating a shape allocates. The
 * tests only read their shapes, so any number of threads may run them at once. */
#pragma once

#include "geometry/vector.h"

typedef struct tl_pose {
    tl_vec3 pos;
    tl_quat rot;
} tl_pose;

static inline bool tl_pose_equal(tl_pose a, tl_pose b)
{
    return tl_vec3_equal(a.pos, b.pos) && tl_quat_equal(a.rot, b.rot);
}

/* A shape that is scaled and ready to test. It may be copied, and the copies share `detail`. It
 * must fit in a cache line, because every entity has one. */
typedef struct tl_shape {
    uint8_t kind;                   /* tl_shape_kind */
    uint8_t up;                     /* tl_up_axis */
    bool is_borrowed;               /* another shape owns `detail` */
    tl_vec3 half, offset;           /* half-size and centre of its bounds, before any rotation */
    struct tl_shape_detail *detail; /* NULL for an unrotated primitive */
} tl_shape;

/* Returns TL_ERR_BAD_VALUE for the faults that only geometry can find, such as shear or a prism
 * that crosses itself. */
tl_status tl_shape_create(const tl_shape_def *def, tl_vec3 scale, tl_up_axis up,
                          const tl_allocator *allocator, tl_shape *out, tl_error *err);
void tl_shape_destroy(tl_shape *shape, const tl_allocator *allocator); /* leaves TL_SHAPE_NONE */

/* Returns a copy that can be destroyed without harm to `shape`, which must outlive it. */
static inline tl_shape tl_shape_borrow(const tl_shape *shape)
{
    tl_shape copy = *shape;
    copy.is_borrowed = true;
    return copy;
}

/* Returns true if no yaw of its entity changes the space that the shape takes up. */
bool tl_shape_ignores_yaw(const tl_shape *shape);

/* How many metres a turn of one radian can move a shape: its centre, and its surface relative to
 * that centre. `is_upright` says that the entity has only a yaw throughout the turn. */
typedef struct tl_turn_radii {
    double centre, surface;
} tl_turn_radii;

tl_turn_radii tl_shape_turn_radii(const tl_shape *shape, bool is_upright);

/* The bounds are relative to the entity's position, and fit tightly. */
tl_bounds tl_shape_bounds(const tl_shape *shape, tl_quat rot);

/* A ball of this radius around the entity's position contains the shape at any rotation. */
double tl_shape_bounding_radius(const tl_shape *shape);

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
    tl_vec3 motion;                  /* of the visitor relative to the volume, by time 1 */
    double exit_margin; /* the visitor leaves only once it is this many metres outside */
    bool inside;        /* the result of this pair's previous sweep */
    /* Called for each time at which `inside` flips. Times run from 0 to 1 and never decrease. */
    void (*crossed)(void *context, double time);
    void *context;
} tl_sweep;

/* Returns whether the visitor ends inside; touching counts as inside. Leaving takes a slightly
 * wider gap than entering, so rounding never makes a resting body flicker. The reported times are
 * still those of the true surface (or of the margin), so volumes that share a face agree on them.
 * If `inside` is wrong at the start, the pair crosses at time 0. */
bool tl_sweep_run(const tl_sweep *sweep);

/* Returns how far the two bodies may move relative to each other, without rotating, before a sweep
 * could flip `inside`. The result is a cheap lower bound, and may be 0. */
double tl_clearance(const tl_body *volume, const tl_body *visitor, double exit_margin, bool inside);

/* Returns the distance between the two surfaces, or 0 if they touch. */
double tl_distance(const tl_body *a, const tl_body *b);

enum { TL_MAX_CORNERS = 256, TL_MAX_VERTICES = 64 };

/* One convex piece of a shape as seen from above, for `survey`: the area within `radius` of a
 * convex polygon, line or point. The corners are in order, at height 0, and relative to the
 * entity's position along the world's axes. */
typedef struct tl_footprint {
    tl_vec3 corners[TL_MAX_CORNERS];
    uint32_t count;
    double radius;
    double low, high; /* the piece's extent along the up axis */
    /* The piece is the convex hull of these, widened by `radius`. There are none if its sides are
     * all vertical, if it is a cylinder, or if there would be too many. */
    tl_vec3 vertices[TL_MAX_VERTICES];
    uint32_t vertex_count;
} tl_footprint;

/* A shape has one footprint for each of its convex pieces. */
uint32_t tl_footprint_count(const tl_shape *shape);
void tl_footprint_of(const tl_shape *shape, tl_quat rot, uint32_t piece, tl_footprint *out);
