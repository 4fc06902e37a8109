/* What a shape covers, seen from above. */
#pragma once

#include "geometry/geometry.h"

enum { TL_MAX_CORNERS = 256 };

/* All that is within `radius` of a convex polygon, which may be a line or a point. Its corners are
 * in order, relative to the entity's position along the world's axes, and at height 0. */
typedef struct tl_footprint {
    tl_vec3 corners[TL_MAX_CORNERS];
    uint32_t count;
    double radius;
} tl_footprint;

/* A shape has one footprint for each of its convex pieces. */
uint32_t tl_footprint_count(const tl_shape *shape);
void tl_footprint_of(const tl_shape *shape, tl_quat rot, uint32_t piece, tl_footprint *out);
