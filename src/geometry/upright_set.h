/* Up to four upright primitives that move as one, whose gaps to a body are measured at once. It
 * works in floats, so it serves only to rule crossings out. There is no shared state. */
#pragma once

#include "geometry/geometry.h"

enum { TL_SET_LANES = 4 };
typedef float tl_floats __attribute__((vector_size(TL_SET_LANES * sizeof(float)), aligned(4)));

/* Each is a box, widened by a disc and then by a ball, in the set's frame with Y up. A zeroed set
 * is empty. */
typedef struct tl_upright_set {
    tl_floats x, y, z, sine, cosine;
    tl_floats half_x, half_y, half_z, disc, ball;
    tl_floats exit_margin, size;
    tl_floats is_used; /* 1 or 0 */
} tl_upright_set;

/* Leaves the lane unused if the body, whose pose is in the set's frame, is no upright primitive. */
void tl_upright_set_put(tl_upright_set *set, int lane, const tl_body *body, double exit_margin);

/* For each lane, how far the two may move before either could enter or leave the other, whichever
 * side it is on. It is 0 for an unused lane, or if `other` is no upright primitive. */
tl_floats tl_upright_set_clearances(const tl_upright_set *set, tl_vec3 pos, tl_yaw yaw,
                                    const tl_body *other, double exit_margin);
