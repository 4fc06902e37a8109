/* Vectors and boxes. The bots have their own, so that a fault in the server's cannot hide. */
#pragma once

#include <math.h>
#include <tripline/core.h>

static inline tl_vec3 plus(tl_vec3 a, tl_vec3 b)
{
    return (tl_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline tl_vec3 times(tl_vec3 a, double factor)
{
    return (tl_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline tl_vec3 minus(tl_vec3 a, tl_vec3 b)
{
    return plus(a, times(b, -1));
}

static inline double dot(tl_vec3 a, tl_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tl_vec3 cross(tl_vec3 a, tl_vec3 b)
{
    return (tl_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double norm(tl_vec3 a)
{
    return sqrt(dot(a, a));
}

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double least(double a, double b)
{
    return a < b ? a : b;
}

static inline double most(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return least(most(value, low), high);
}

typedef struct box {
    tl_vec3 low, high;
} box;

#define EMPTY_BOX ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline box box_around(tl_vec3 centre, double reach)
{
    tl_vec3 half = {reach, reach, reach};
    return (box){minus(centre, half), plus(centre, half)};
}

static inline box box_join(box a, box b)
{
    return (box){{least(a.low.x, b.low.x), least(a.low.y, b.low.y), least(a.low.z, b.low.z)},
                 {most(a.high.x, b.high.x), most(a.high.y, b.high.y), most(a.high.z, b.high.z)}};
}

/* All that `b` covers while its origin stays in `a`. */
static inline box box_sum(box a, box b)
{
    return (box){plus(a.low, b.low), plus(a.high, b.high)};
}

static inline tl_vec3 box_centre(box a)
{
    return times(plus(a.low, a.high), 0.5);
}

static inline tl_vec3 box_size(box a)
{
    return minus(a.high, a.low);
}

static inline bool boxes_meet(box a, box b)
{
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}
