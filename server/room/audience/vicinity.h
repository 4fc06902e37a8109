/* Which of many points lie within one radius of a place: a hashed grid, rebuilt for each use. It
 * starts as zero, and keeps its memory from one use to the next. */
#pragma once

#include "common/memory.h"

typedef struct tl_vicinity {
    double radius, cell_size;
    TL_ARRAY(struct tl_vicinity_point) points;
    TL_ARRAY(uint32_t) buckets; /* the first point of each, from 1 */
} tl_vicinity;

/* Empties it, for about `expected` points. */
void tl_vicinity_reset(tl_vicinity *vicinity, double radius, size_t expected);
void tl_vicinity_add(tl_vicinity *vicinity, tl_vec3 pos, void *item);
void tl_vicinity_release(tl_vicinity *vicinity);

/* Visits each item once. */
void tl_vicinity_each(const tl_vicinity *vicinity, tl_vec3 centre,
                      void (*visit)(void *context, void *item), void *context);

static inline bool tl_within(tl_vec3 a, tl_vec3 b, double radius)
{
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z <= radius * radius;
}
