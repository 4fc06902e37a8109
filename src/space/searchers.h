/* A batch of entities and groups that search together. Cache misses dominate the cost, so each pass
 * covers the whole batch and prefetches for the next pass. A batch belongs to one search thread. */
#pragma once

#include "space/neighbours.h"

typedef struct tl_searcher {
    uint32_t slot;
    uint32_t path_boxes; /* query boxes along its path, except each query's last */
    const tl_entity_motion *motion;
    tl_entity *entity;             /* NULL for a group */
    const tl_group_layout *layout; /* NULL for an entity */
    double travel;                 /* in this tick; infinite if it has a path */
    double search_distance;
} tl_searcher;

typedef struct tl_searchers {
    tl_thread_state *thread;
    const tl_world *world;
    tl_searcher items[TL_SEARCH_BATCH], *end;
    bool may_have_duplicates; /* several queries may hit the same entity */
} tl_searchers;

/* A query's tag is the searcher's index times this, plus the kind of volume that it looks for. */
enum { TL_TAGS_PER_SEARCHER = 8 };

/* Prefetches the part of an entity that a search reads. */
TL_PREFETCHER tl_entity *tl_prefetch_for_search(const tl_world *world, uint32_t slot)
{
    return tl_entity_prefetch(world, slot, offsetof(tl_entity, serial));
}

/* test_hits.c. Tests the thread's hits and the searchers' contacts, and sets new search distances.
 */
void tl_test_hits(tl_searchers *batch);
