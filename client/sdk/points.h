/* The vector arithmetic that the SDK needs to follow a player's path. There is no shared state. */
#pragma once
#include <math.h>
#include <tripline/core.h>

static inline double tl_point_distance(tl_vec3 a, tl_vec3 b)
{
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return sqrt(x * x + y * y + z * z);
}

/* Returns `a` for a fraction of 0, and `b` for 1. */
static inline tl_vec3 tl_point_between(tl_vec3 a, tl_vec3 b, double fraction)
{
    return (tl_vec3){a.x + (b.x - a.x) * fraction, a.y + (b.y - a.y) * fraction,
                     a.z + (b.z - a.z) * fraction};
}

static inline tl_vec3 tl_point_offset(tl_vec3 from, tl_vec3 to)
{
    return (tl_vec3){to.x - from.x, to.y - from.y, to.z - from.z};
}
