/* The search for crossings. Lanes read the world side by side, and each writes only to itself. */
#include "space/space.h"

#include <string.h>

/* Below this many entities, waking a thread costs more than it saves. */
enum { FEWEST_SHARED = 512, MOST_SPANS = 2048 };

static void seek_batch(void *job, tl_thread_state *lane, size_t first, size_t end)
{
    const tl_world *world = job;
    tl_search_batch(lane, world, world->space.dirty.items + first, (uint32_t)(end - first));
}

static bool crossing_precedes(const void *first, const void *second)
{
    const tl_crossing *a = first, *b = second;
    if (a->time_key != b->time_key)
        return a->time_key < b->time_key;
    if (a->sensor_order != b->sensor_order)
        return a->sensor_order < b->sensor_order;
    return a->collider_order < b->collider_order;
}

static void put_to_rest(tl_world *world, tl_entity_motion *motion,
                        const tl_safe_distance_limit *cut)
{
    motion->halvings = cut->halvings;
    motion->dirty = false;
    tl_entity *entity = tl_entity_at(world, cut->slot);
    if (cut->was_overlap_test && !entity->frozen_volumes)
        entity->needs_overlap_test = entity->teleported = false;
}

/* The shortest cut wins, so it does not matter which lane made it. */
static void cut_leashes(tl_world *world, tl_thread_state *lane)
{
    TL_EACH (cut, lane->limits) {
        tl_entity_motion *motion = &world->entities.motions.items[cut->slot];
        motion->safe_distance = glm_min(cut->safe_distance, motion->safe_distance);
        if (cut->from_own_search)
            put_to_rest(world, motion, cut);
    }
    lane->limits.count = 0;
}

static uint32_t span_of(const tl_crossing *crossing, uint64_t spans)
{
    return (uint32_t)((crossing->time_key >> 40) * spans / TL_INSTANTS);
}

/* Dealing the crossings into equal spans of time leaves the sort little to do. */
static void gather_crossings(tl_world *world, tl_thread_state *lanes, const tl_thread_state *end)
{
    uint32_t count = 0, starts[MOST_SPANS + 2];
    for (const tl_thread_state *lane = lanes; lane < end; lane++)
        count += lane->crossings.count;
    uint64_t spans = count < MOST_SPANS ? count : MOST_SPANS;
    memset(starts, 0, (spans + 2) * sizeof *starts);
    for (const tl_thread_state *lane = lanes; lane < end; lane++)
        TL_EACH (crossing, lane->crossings)
            starts[span_of(crossing, spans) + 1]++;
    for (uint32_t span = 0; span < spans; span++)
        starts[span + 1] += starts[span];

    tl_crossings *all = &world->space.crossings;
    TL_RESERVE(&world->heap, *all, count);
    all->count = count;
    for (tl_thread_state *lane = lanes; lane < end; lane++) {
        TL_EACH (crossing, lane->crossings)
            all->items[starts[span_of(crossing, spans)]++] = *crossing;
        lane->crossings.count = 0;
    }
    TL_SORT(world->scratch, *all, crossing_precedes);
}

void tl_find_crossings(tl_world *world)
{
    tl_space *space = &world->space;
    space->crossings.count = 0;
    if (space->dirty.count == 0)
        return;
    tl_indexes_prepare(world);

    uint32_t lanes = space->dirty.count < FEWEST_SHARED ? 1 : space->workers.lanes;
    tl_parallel_for(world, lanes,
                    (tl_parallel_task){seek_batch, world, space->dirty.count, TL_SEARCH_BATCH});
    for (uint32_t i = 0; i < lanes; i++)
        cut_leashes(world, &space->threads[i]);
    gather_crossings(world, space->threads, space->threads + lanes);

    tl_indexes_remove_paths(world);
    space->dirty.count = 0;
}
