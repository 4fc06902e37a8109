/* Which of many points lie within one radius of a place: a hashed grid, rebuilt for each use. It
 * starts as zero, and keeps its memory from one use to the next. */
#pragma once

#include "common/memory.h"

typedef struct tl_proximity_grid {
    double radius, cell_size;
    TL_ARRAY(struct tl_proximity_grid_point) points;
    TL_ARRAY(uint32_t) buckets; /* the first point of each, from 1 */
} tl_proximity_grid;

/* Empties it, for about `expected` points. */
void tl_proximity_grid_reset(tl_proximity_grid *grid, double radius, size_t expected);
void tl_proximity_grid_add(tl_proximity_grid *grid, tl_vec3 pos, void *item);
void tl_proximity_grid_release(tl_proximity_grid *grid);

/* Visits each item once. */
void tl_proximity_grid_each(const tl_proximity_grid *grid, tl_vec3 centre,
                            void (*visit)(void *context, void *item), void *context);

static inline bool tl_within_radius(tl_vec3 a, tl_vec3 b, double radius)
{
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z <= radius * radius;
}
