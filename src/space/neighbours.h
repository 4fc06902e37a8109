/* Neighbour lists. An entity that moves lists the resting volumes that are nearest to it, each with
 * its own clearance. Its search distance covers all other pairs, and its safe distance is the least
 * of these. So walking along a boundary tests that one pair, and searches no index.
 *
 * A listed volume has no safe distance. If it moves or changes, it searches, and from then on the
 * two entities' search distances cover the pair. So an outdated entry does no harm. */
#pragma once

#include "space/space.h"

enum { TL_MAX_NEIGHBOURS = 6, TL_NEIGHBOUR_PAGE_LISTS = 16 };

/* While its entity is dirty in a search, the distances are metres, and tl_entity_motion has the
 * search distance. At other times they are metres beyond the safe distance, which no move changes.
 */
typedef struct tl_neighbours {
    _Alignas(TL_CACHE_LINE) float distances[TL_MAX_NEIGHBOURS]; /* infinite for an unused entry */
    float search_distance;
    uint32_t slots[TL_MAX_NEIGHBOURS];
    uint8_t volumes[TL_MAX_NEIGHBOURS]; /* tl_volume_kind */
} tl_neighbours;

static inline tl_neighbours *tl_neighbours_of(const tl_world *world, uint32_t slot)
{
    return &world->space.neighbour_pages
                .items[slot / TL_NEIGHBOUR_PAGE_LISTS][slot % TL_NEIGHBOUR_PAGE_LISTS];
}

/* The list need not exist. */
TL_PREFETCHER void tl_prefetch_neighbours(const tl_world *world, uint32_t slot)
{
    uint32_t page = slot / TL_NEIGHBOUR_PAGE_LISTS;
    __builtin_prefetch(&world->entities.motions.items[slot]);
    if (page < world->space.neighbour_pages.count && world->space.neighbour_pages.items[page])
        __builtin_prefetch(tl_neighbours_of(world, slot));
}

/* For an ungrouped entity or a root. */
static inline float tl_search_distance(const tl_world *world, uint32_t slot)
{
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    return motion->safe_distance +
           (motion->has_neighbours ? tl_neighbours_of(world, slot)->search_distance : 0);
}

/* neighbours.c. Beginning leaves in tl_space.dirty the entities that must search, and moves the
 * others to tl_space.due. Ending gives both their new safe distances, and empties the two lists. */
void tl_neighbours_begin(tl_world *world);
void tl_neighbours_end(tl_world *world);
void tl_limit_search_distance(tl_world *world, uint32_t slot, float metres);

/* Returns the distance that the list cannot keep and the search distance must cover, or infinity.
 */
float tl_neighbours_add(tl_neighbours *list, uint32_t other, tl_volume_kind volume, float metres);

/* test_neighbours.c: finds the crossings of a batch of entities with their due neighbours. */
void tl_test_neighbours(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                        uint32_t count);
