/* Finds the points within a fixed radius of a position, for `audience: near`. It is a spatial hash
 * grid that is rebuilt for each use and keeps its memory between uses. A zeroed grid is ready to be
 * reset. Each room worker has its own. */
#pragma once

#include "common/memory.h"

typedef struct tl_proximity_grid {
    double radius, cell_size;
    TL_ARRAY(struct tl_proximity_grid_point) points;
    TL_ARRAY(uint32_t) buckets; /* 1 + the index of each bucket's first point, or 0 */
} tl_proximity_grid;

/* Empties the grid, and sizes it for about `expected` points. */
void tl_proximity_grid_reset(tl_proximity_grid *grid, double radius, size_t expected);
void tl_proximity_grid_add(tl_proximity_grid *grid, tl_vec3 pos, void *item);
void tl_proximity_grid_release(tl_proximity_grid *grid);

/* Visits each item that is within the radius of `centre`, exactly once. */
void tl_proximity_grid_each(const tl_proximity_grid *grid, tl_vec3 centre,
                            void (*visit)(void *context, void *item), void *context);

static inline bool tl_within_radius(tl_vec3 a, tl_vec3 b, double radius)
{
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z <= radius * radius;
}
