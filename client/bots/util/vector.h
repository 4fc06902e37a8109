/* Vectors and axis-aligned boxes. The bots do not use the server's, so that a bug there cannot
 * cancel itself out in their checks. No shared state. */
#pragma once

#include <math.h>
#include <tripline/core.h>
#include <tripline/value.h>

static inline tl_vec3 vec_from_value(const tl_value *list, tl_vec3 otherwise)
{
    if (!list || list->kind != TL_LIST || list->size != 3)
        return otherwise;
    return (tl_vec3){tl_as_number(&list->items[0], 0), tl_as_number(&list->items[1], 0),
                     tl_as_number(&list->items[2], 0)};
}

static inline tl_vec3 vec_add(tl_vec3 a, tl_vec3 b)
{
    return (tl_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline tl_vec3 vec_scale(tl_vec3 a, double factor)
{
    return (tl_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline tl_vec3 vec_sub(tl_vec3 a, tl_vec3 b)
{
    return vec_add(a, vec_scale(b, -1));
}

static inline tl_vec3 vec_lerp(tl_vec3 a, tl_vec3 b, double fraction)
{
    return vec_add(a, vec_scale(vec_sub(b, a), fraction));
}

static inline double vec_dot(tl_vec3 a, tl_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tl_vec3 vec_cross(tl_vec3 a, tl_vec3 b)
{
    return (tl_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec_length(tl_vec3 a)
{
    return sqrt(vec_dot(a, a));
}

static inline double vec_distance(tl_vec3 a, tl_vec3 b)
{
    return vec_length(vec_sub(a, b));
}

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double min_of(double a, double b)
{
    return a < b ? a : b;
}

static inline double max_of(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return min_of(max_of(value, low), high);
}

typedef struct bot_aabb {
    tl_vec3 low, high;
} bot_aabb;

#define AABB_EMPTY ((bot_aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bot_aabb aabb_around(tl_vec3 centre, double reach)
{
    tl_vec3 half_size = {reach, reach, reach};
    return (bot_aabb){vec_sub(centre, half_size), vec_add(centre, half_size)};
}

static inline bot_aabb aabb_union(bot_aabb a, bot_aabb b)
{
    return (bot_aabb){
        {min_of(a.low.x, b.low.x), min_of(a.low.y, b.low.y), min_of(a.low.z, b.low.z)},
        {max_of(a.high.x, b.high.x), max_of(a.high.y, b.high.y), max_of(a.high.z, b.high.z)}};
}

/* Returns the space that `b` covers while its origin moves within `a` (their Minkowski sum). */
static inline bot_aabb aabb_sweep(bot_aabb a, bot_aabb b)
{
    return (bot_aabb){vec_add(a.low, b.low), vec_add(a.high, b.high)};
}

/* Returns the point of the box that is nearest to `point`. */
static inline tl_vec3 aabb_clamp(bot_aabb a, tl_vec3 point)
{
    return (tl_vec3){clamp(point.x, a.low.x, a.high.x), clamp(point.y, a.low.y, a.high.y),
                     clamp(point.z, a.low.z, a.high.z)};
}

static inline tl_vec3 aabb_centre(bot_aabb a)
{
    return vec_scale(vec_add(a.low, a.high), 0.5);
}

static inline tl_vec3 aabb_size(bot_aabb a)
{
    return vec_sub(a.high, a.low);
}

static inline bool aabb_overlap(bot_aabb a, bot_aabb b)
{
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}
