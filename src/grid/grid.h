/* An index of boxes: hash grids whose cells range from 2 m to the size of the world. A box lives on
 * one level, in at most two cells an axis, so tiny and huge ones cost the same. */
#pragma once

#include "geometry/geometry.h"
#include "support/pool.h"
#include "support/sort.h"
#include <cglm/box.h>

typedef struct tl_aabb {
    vec3 corners[2]; /* the lower and the upper, which is how cglm takes a box */
} tl_aabb;

tl_aabb tl_aabb_from_bounds(tl_bounds bounds); /* rounds outward, and ends at 2^29 m */

enum { TL_GRID_LEVELS = 16, TL_GRID_SIZE_CLASSES = 28 };

typedef struct tl_grid_level {
    struct tl_grid_cell *cells;
    uint32_t cell_count, mask;
    int32_t low[3], high[3]; /* no cell lies outside */
} tl_grid_level;

/* Zero is an empty grid. */
typedef struct tl_grid {
    uint32_t occupied_levels; /* a bit for each level that has cells */
    uint32_t free_proxy;
    tl_grid_level levels[TL_GRID_LEVELS];
    /* For each level, a table of the blocks of cells in which it has any, with how many. A long
     * path skips empty space by them. */
    tl_grid_level blocks[TL_GRID_LEVELS];
    TL_ARRAY(struct tl_grid_proxy) proxies;
    tl_pool entry_pools[TL_GRID_SIZE_CLASSES];
} tl_grid;

typedef TL_ARRAY(uint32_t) tl_slots;
typedef TL_ARRAY(tl_aabb) tl_aabbs;

/* Returns the box's berth, which is never 0. */
uint32_t tl_grid_add(tl_heap *heap, tl_grid *grid, const tl_aabb *box, uint32_t slot);
uint32_t tl_grid_move(tl_heap *heap, tl_grid *grid, uint32_t proxy_id, const tl_aabb *box,
                      uint32_t slot);
void tl_grid_remove(tl_grid *grid, uint32_t proxy_id);

/* Prefetches what moving a box will touch. Each depth reads what the one before it asked for. */
typedef enum tl_grid_prefetch_stage {
    TL_PREFETCH_PROXY,
    TL_PREFETCH_CELLS,
    TL_PREFETCH_ENTRIES,
    TL_PREFETCH_STAGES
} tl_grid_prefetch_stage;
void tl_grid_prefetch(const tl_grid *grid, uint32_t proxy_id, tl_grid_prefetch_stage stage);

/* True if the box is sure to meet no cell that is narrower than `metres`. Searching for such a box
 * is quick, however large it is. Where finding out would take long, the answer is false. */
bool tl_grid_is_clear(const tl_grid *grid, const tl_aabb *box, double metres);

typedef struct tl_grid_query {
    tl_aabb box;
    const tl_grid *grid;
    uint32_t tag;
} tl_grid_query;

typedef struct tl_grid_hit {
    uint32_t tag, slot;
} tl_grid_hit;

/* Many boxes are searched for at once, step by step, so that while one waits for memory the others
 * are being fetched. Add probes, run the search, read the hits. It only reads the grids. */
typedef struct tl_grid_search {
    TL_ARRAY(tl_grid_query) queries;
    TL_ARRAY(tl_grid_hit) hits; /* each box that meets a probe, once, in the order of the probes */
    TL_ARRAY(struct tl_grid_visit) visits;
    bool portable; /* use no vector instructions; the hits are the same */
} tl_grid_search;

void tl_grid_search_run(tl_heap *heap, tl_grid_search *search); /* uses the probes up */
