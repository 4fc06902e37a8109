/* The outline of a shape as seen from above, for `survey`. There is no shared state. */
#pragma once

#include "geometry/geometry.h"

enum { TL_MAX_CORNERS = 256 };

/* A footprint is the area within `radius` of a convex polygon, which may be a line or a point. The
 * corners are in order, at height 0, and relative to the entity's position along the world's
 * axes. */
typedef struct tl_footprint {
    tl_vec3 corners[TL_MAX_CORNERS];
    uint32_t count;
    double radius;
} tl_footprint;

/* A shape has one footprint for each of its convex pieces. */
uint32_t tl_footprint_count(const tl_shape *shape);
void tl_footprint_of(const tl_shape *shape, tl_quat rot, uint32_t piece, tl_footprint *out);
