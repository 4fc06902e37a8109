/* The broad phase's index of boxes: a stack of hash grids (levels), with cells from 2 m to the size
 * of the world. A box is stored on one level, in at most two cells per axis, so tiny and huge boxes
 * cost the same. Any number of threads may search a grid while none is changing it. */
#pragma once

#include "geometry/geometry.h"
#include "support/pool.h"
#include "support/sort.h"
#include <cglm/box.h>

typedef struct tl_aabb {
    vec3 corners[2]; /* the minimum and the maximum, as cglm takes a box */
} tl_aabb;

tl_aabb tl_aabb_from_bounds(tl_bounds bounds); /* rounds outward; clamps to 2^29 m */

enum { TL_GRID_LEVELS = 16, TL_GRID_SIZE_CLASSES = 28 };

typedef struct tl_grid_level {
    struct tl_grid_cell *cells;
    uint32_t cell_count, mask; /* `cells` is a hash table of mask + 1 slots */
    int32_t low[3], high[3];   /* the range that contains all of its cells */
} tl_grid_level;

/* A zeroed grid is empty. */
typedef struct tl_grid {
    uint32_t occupied_levels; /* a bit for each level that has cells, here or in the base */
    uint32_t own_levels;      /* likewise, without the base */
    uint32_t free_proxy;
    uint32_t base_proxies; /* the ids up to this one are the base's */
    const struct tl_grid *base;
    uint64_t *removed; /* a bit for each slot whose box in the base no longer counts */
    bool any_removed;
    tl_grid_level levels[TL_GRID_LEVELS];
    /* For each level, a table that counts its occupied cells by block of 32 cells per axis. A
     * search along a long path uses it to skip empty space. */
    tl_grid_level blocks[TL_GRID_LEVELS];
    TL_ARRAY(struct tl_grid_proxy) proxies;
    tl_pool entry_pools[TL_GRID_SIZE_CLASSES];
} tl_grid;

typedef TL_ARRAY(uint32_t) tl_slots;
typedef TL_ARRAY(tl_aabb) tl_aabbs;

/* Makes an empty grid start with the boxes and proxy ids of `base`, without copying them. The base
 * must never change, and has at most one box for each slot below `slots`. */
void tl_grid_set_base(tl_heap *heap, tl_grid *grid, const tl_grid *base, uint32_t slots);

/* A proxy id is the handle of a box in a grid, and is never 0. Moving a box may change its id. */
uint32_t tl_grid_add(tl_heap *heap, tl_grid *grid, const tl_aabb *box, uint32_t slot);
uint32_t tl_grid_move(tl_heap *heap, tl_grid *grid, uint32_t proxy_id, const tl_aabb *box,
                      uint32_t slot);
void tl_grid_remove(tl_grid *grid, uint32_t proxy_id);

/* Prefetches what moving a box will touch. Each stage reads what the stage before it prefetched. */
typedef enum tl_grid_prefetch_stage {
    TL_PREFETCH_PROXY,
    TL_PREFETCH_CELLS,
    TL_PREFETCH_ENTRIES,
    TL_PREFETCH_STAGES
} tl_grid_prefetch_stage;
void tl_grid_prefetch(const tl_grid *grid, uint32_t proxy_id, tl_grid_prefetch_stage stage);

/* Returns true if the box is certain to overlap no occupied cell narrower than `metres`. Searching
 * for such a box is quick, however large it is. Returns false if finding out would take long. */
bool tl_grid_is_clear(const tl_grid *grid, const tl_aabb *box, double metres);

typedef struct tl_grid_query {
    tl_aabb box;
    const tl_grid *grid;
    uint32_t tag; /* the caller's value, copied into each hit */
} tl_grid_query;

typedef struct tl_grid_hit {
    uint32_t tag, slot;
} tl_grid_hit;

/* A batch of queries, which run together so that their cache misses overlap. Append the queries,
 * run the search, and read the hits. */
typedef struct tl_grid_search {
    TL_ARRAY(tl_grid_query) queries;
    TL_ARRAY(tl_grid_hit) hits; /* each overlap once, in the order of the queries */
    TL_ARRAY(struct tl_grid_visit) visits;
    bool portable; /* use no AVX instructions; the hits are the same */
} tl_grid_search;

void tl_grid_search_run(tl_heap *heap, tl_grid_search *search); /* also clears the queries */

/* Finds the boxes that overlap `inner`, and shrinks `region`, which contains it, until no other box
 * reaches into the region. The region does not extend beyond a found box, unless `inner` does. */
void tl_grid_search_region(tl_heap *heap, tl_grid_search *search, const tl_grid *grid,
                           tl_aabb inner, tl_aabb *region);
