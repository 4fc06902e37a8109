/* An index of boxes: hash grids whose cells range from 2 m to the size of the world. A box lives on
 * one level, in at most two cells an axis, so tiny and huge ones cost the same. */
#ifndef TL_GRID_H
#define TL_GRID_H

#include "geometry/geometry.h"
#include "support/array.h"
#include "support/pool.h"
#include <cglm/types.h>

typedef struct tl_box {
    vec3 min, max;
} tl_box;

tl_box tl_box_around(tl_bounds bounds); /* rounds outward */

enum { TL_GRID_LEVELS = 14, TL_GRID_SIZE_CLASSES = 28 };

typedef struct tl_grid_level {
    struct tl_grid_cell *cells;
    uint32_t cell_count, mask;
    int32_t low[3], high[3]; /* no cell lies outside */
} tl_grid_level;

/* Zero is an empty grid. */
typedef struct tl_grid {
    uint32_t occupied; /* a bit for each level that has cells */
    uint32_t free_berth;
    tl_grid_level levels[TL_GRID_LEVELS];
    TL_ARRAY(struct tl_grid_berth) berths;
    tl_pool lists[TL_GRID_SIZE_CLASSES];
} tl_grid;

typedef TL_ARRAY(uint32_t) tl_slots;

/* Returns the box's berth, which is never 0. */
uint32_t tl_grid_add(tl_heap *heap, tl_grid *grid, const tl_box *box, uint32_t slot);
uint32_t tl_grid_move(tl_heap *heap, tl_grid *grid, uint32_t berth, const tl_box *box,
                      uint32_t slot);
void tl_grid_remove(tl_grid *grid, uint32_t berth);

/* Appends the slot of each box that meets this one, once for each box. It only reads the grid. */
void tl_grid_query(tl_heap *heap, const tl_grid *grid, const tl_box *box, tl_slots *found);

#endif
