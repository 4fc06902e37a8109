/* What shapes are made of: convex pieces, in a tree of boxes if there are several.
 *
 * In here Y is always up. A world with Z up has its axes renamed on the way in, which is exact. */
#pragma once

#include "geometry/geometry.h"

/* For the few functions whose structs should never leave the registers. */
#define TL_INLINE static inline __attribute__((always_inline))

typedef enum tl_core_kind {
    TL_CORE_BOX,   /* a box, any of whose sides may be 0 */
    TL_CORE_PRISM, /* a convex polygon, raised and lowered by half.y */
    TL_CORE_HULL   /* the hull of some points */
} tl_core_kind;

/* A core, widened by a level disc and then by a ball. So a cylinder is an upright line with a disc,
 * and a capsule is one with a ball. */
typedef struct tl_solid {
    tl_vec3 half; /* of a block; other cores have only y */
    double disc_radius, ball_radius;
    const tl_vec3 *points;
    uint32_t count;
    tl_core_kind core;
} tl_solid;

typedef struct tl_piece {
    tl_solid solid;
    tl_pose pose;
} tl_piece;

typedef struct tl_centred_box {
    tl_vec3 centre, half;
} tl_centred_box;

/* A branch's first child is the next node. */
typedef struct tl_bvh_node {
    tl_centred_box box;
    uint32_t second; /* how many nodes on its other child is; 0 for a leaf */
    uint32_t piece;  /* of a leaf */
} tl_bvh_node;

/* One allocation, with the arrays behind it. Poses and boxes are relative to the entity. */
typedef struct tl_shape_detail {
    tl_piece *pieces;
    tl_bvh_node *nodes;
    uint32_t piece_count;
} tl_shape_detail;

TL_INLINE tl_vec3 tl_to_y_up(tl_vec3 v, tl_up_axis up)
{
    return up == TL_UP_Y ? v : (tl_vec3){v.y, v.z, v.x};
}

TL_INLINE tl_vec3 tl_from_y_up(tl_vec3 v, tl_up_axis up)
{
    return up == TL_UP_Y ? v : (tl_vec3){v.z, v.x, v.y};
}

TL_INLINE tl_quat tl_quat_to_y_up(tl_quat q, tl_up_axis up)
{
    return up == TL_UP_Y ? q : (tl_quat){q.y, q.z, q.x, q.w};
}

TL_INLINE bool tl_is_upright(tl_quat rot)
{
    return fabs(rot.x) + fabs(rot.z) == 0;
}

/* tl_rotate, for a rotation that is upright. */
TL_INLINE tl_vec3 tl_rotate_upright(tl_quat rot, tl_vec3 v)
{
    double sine = 2 * rot.y * rot.w, cosine = 1 - 2 * rot.y * rot.y;
    return (tl_vec3){cosine * v.x + sine * v.z, v.y, cosine * v.z - sine * v.x};
}

/* By a table, because neighbours are of mixed kinds and a branch would be mispredicted. */
TL_INLINE tl_solid tl_primitive_solid(tl_shape_kind kind, tl_vec3 half)
{
    static const struct {
        double box, disc, ball;
    } factors[TL_SHAPE_UNION + 1] = {[TL_SHAPE_SPHERE] = {.ball = 1},
                                     [TL_SHAPE_BOX] = {.box = 1},
                                     [TL_SHAPE_CYLINDER] = {.disc = 1},
                                     [TL_SHAPE_CAPSULE] = {.ball = 1}};
    double box = factors[kind].box, ball = half.x * factors[kind].ball;
    return (tl_solid){.half = {half.x * box, half.y - ball, half.z * box},
                      .disc_radius = half.x * factors[kind].disc,
                      .ball_radius = ball};
}

/* The only piece of a shape that has no detail. */
TL_INLINE tl_piece tl_primitive_piece(const tl_shape *shape)
{
    return (tl_piece){tl_primitive_solid(shape->kind, tl_to_y_up(shape->half, shape->up)),
                      {tl_to_y_up(shape->offset, shape->up), TL_QUAT_IDENTITY}};
}

/* `inner` is given relative to `outer`. */
static inline tl_pose tl_pose_compose(tl_pose outer, tl_pose inner)
{
    return (tl_pose){tl_add(outer.pos, tl_rotate(outer.rot, inner.pos)),
                     tl_quat_mul(outer.rot, inner.rot)};
}

/* A point that lies farthest along `direction`, leaving out the ball. */
tl_vec3 tl_solid_support(const tl_solid *solid, tl_vec3 direction);

tl_bounds tl_solid_bounds(const tl_solid *solid, tl_pose pose);
tl_bounds tl_bounds_merge(tl_bounds a, tl_bounds b);
tl_centred_box tl_bounds_to_centred_box(tl_bounds bounds);

#define TL_NO_BOUNDS                                                                               \
    ((tl_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

/* Fills in the nodes, of which there is one less than twice the pieces. False without memory. */
bool tl_bvh_build(tl_shape_detail *detail, const tl_allocator *allocator);

/* compound.c: tl_sweep_run and tl_clearance for bodies of any number of pieces. */
bool tl_compound_sweep(const tl_sweep *sweep);
double tl_compound_clearance(const tl_body *volume, const tl_body *visitor, double exit_margin,
                             bool inside);
