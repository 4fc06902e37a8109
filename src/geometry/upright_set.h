/* Quick clearances between upright primitives, up to four at once. They work in floats, so they
 * serve only to rule crossings out. There is no shared state. */
#pragma once

#include "geometry/geometry.h"

/* An upright primitive about its own centre, with Y up: a box that is widened by a radius. */
typedef struct tl_upright {
    float half_x, half_y, half_z;
    float radius;       /* of a ball or, if negative, of a disc */
    float sine, cosine; /* of its yaw */
} tl_upright;

/* Returns false if the body is no upright primitive. `centre` is in the world. */
bool tl_upright_of(const tl_body *body, tl_upright *out, tl_vec3 *centre);

/* The other side of a test. */
typedef struct tl_placed_upright {
    const tl_upright *shape;
    const tl_vec3 *centre;
    float exit_margin;
    tl_up_axis up;
} tl_placed_upright;

/* Returns false only if the line stays more than `reach` from the primitive. */
bool tl_line_nears_upright(tl_vec3 from, tl_vec3 to, double reach, const tl_placed_upright *other);

enum { TL_SET_LANES = 4 };
typedef float tl_floats __attribute__((vector_size(TL_SET_LANES * sizeof(float)), aligned(4)));

/* Primitives that move as one, in their common frame. A zeroed set is empty. */
typedef struct tl_upright_set {
    tl_floats x, y, z, sine, cosine;
    tl_floats half_x, half_y, half_z, radius;
    tl_floats exit_margin;
    tl_floats is_used; /* 1 or 0 */
} tl_upright_set;

/* Leaves the lane unused if the body, whose pose is in the set's frame, is no upright primitive. */
void tl_upright_set_put(tl_upright_set *set, int lane, const tl_body *body, double exit_margin);

/* These say how far a primitive and `other` may move before either could enter or leave the other.
 * The result is negative if they overlap, and 0 for an unused lane or any other body. */
tl_floats tl_upright_set_clearances(const tl_upright_set *set, const tl_vec3 *pos, tl_yaw yaw,
                                    const tl_placed_upright *other);
float tl_upright_clearance(const tl_shape *shape, const tl_vec3 *pos, const tl_quat *rot,
                           double exit_margin, const tl_placed_upright *other);

/* Given a set's clearances before and after a straight move of `metres`, during which it has turned
 * evenly by `radians`, returns a bit for each lane that cannot have crossed in between. */
unsigned tl_upright_set_stays_clear(const tl_upright_set *set, tl_floats before, tl_floats after,
                                    float metres, float radians, const tl_upright *other);
