/* Runs the search over all dirty entities, and merges the threads' results in a fixed order. */
#include "space/neighbours.h"

/* Below this many entities, waking a thread costs more than it saves. */
enum { MIN_PARALLEL_ENTITIES = 512, MAX_BUCKETS = 2048 };

static void search_range(void *job, tl_thread_state *thread, size_t first, size_t end)
{
    const tl_world *world = job;
    const tl_space *space = &world->space;
    size_t searchers = space->dirty.count, middle = first > searchers ? first
                                                    : end < searchers ? end
                                                                      : searchers;
    for (size_t i = end; i < end + TL_SEARCH_BATCH && i < searchers + space->due.count; i++)
        tl_prefetch_neighbours(world, i < searchers ? space->dirty.items[i]
                                                    : space->due.items[i - searchers]);
    if (first < middle)
        tl_search_batch(thread, world, space->dirty.items + first, (uint32_t)(middle - first));
    if (middle < end)
        tl_test_neighbours(thread, world, space->due.items + (middle - searchers),
                           (uint32_t)(end - middle));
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

static void finish_own_search(tl_world *world, const tl_safe_distance_limit *limit)
{
    world->entities.motions.items[limit->slot].halvings = limit->halvings;
    tl_entity *entity = limit->was_overlap_test ? tl_entity_at(world, limit->slot) : NULL;
    if (entity && !entity->frozen_volumes)
        entity->needs_overlap_test = entity->teleported = false;
}

/* The smallest limit wins, so the result does not depend on which thread recorded it. */
static void apply_limits(tl_world *world, tl_thread_state *thread)
{
    TL_EACH (limit, thread->limits) {
        tl_limit_search_distance(world, limit->slot, limit->safe_distance);
        if (limit->from_own_search)
            finish_own_search(world, limit);
    }
    thread->limits.count = 0;
}

/* Teleports and spawns cross at time 0, so exits and entries then are spread by their sensors. */
static uint32_t bucket_of(const tl_crossing *crossing, uint64_t buckets, double per_sensor)
{
    if (crossing->time_key > TL_SEQUENCE_ENTRIES)
        return (uint32_t)(2 * buckets + (crossing->time_key >> 40) * buckets / TL_INSTANTS);
    return (uint32_t)((crossing->time_key - TL_SEQUENCE_EXITS) * buckets +
                      (uint64_t)((double)crossing->sensor_order * per_sensor));
}

/* A bucket sort by time comes first, which leaves the merge sort little to do. */
static void gather_crossings(tl_world *world, tl_thread_state *threads, const tl_thread_state *end)
{
    uint32_t count = 0, starts[3 * MAX_BUCKETS + 2];
    for (const tl_thread_state *thread = threads; thread < end; thread++)
        count += thread->crossings.count;
    uint64_t buckets = count < MAX_BUCKETS ? count : MAX_BUCKETS;
    double per_sensor = (double)buckets / (2 * (double)world->entities.last_serial + 2);
    memset(starts, 0, (3 * buckets + 2) * sizeof *starts);
    for (const tl_thread_state *thread = threads; thread < end; thread++)
        TL_EACH (crossing, thread->crossings)
            starts[bucket_of(crossing, buckets, per_sensor) + 1]++;
    for (uint32_t bucket = 0; bucket < 3 * buckets; bucket++)
        starts[bucket + 1] += starts[bucket];

    tl_crossings *all = &world->space.crossings;
    TL_RESERVE(&world->heap, *all, count);
    all->count = count;
    for (tl_thread_state *thread = threads; thread < end; thread++) {
        TL_EACH (crossing, thread->crossings)
            all->items[starts[bucket_of(crossing, buckets, per_sensor)]++] = *crossing;
        thread->crossings.count = 0;
    }
    TL_SORT(world->scratch, *all, crossing_precedes);
}

void tl_find_crossings(tl_world *world)
{
    tl_space *space = &world->space;
    space->crossings.count = 0;
    if (space->dirty.count == 0)
        return;
    uint32_t count = space->dirty.count;
    tl_neighbours_begin(world);
    tl_indexes_prepare(world);

    uint32_t thread_count = count < MIN_PARALLEL_ENTITIES ? 1 : space->workers.lanes;
    tl_parallel_for(world, thread_count,
                    (tl_parallel_task){search_range, world, count, TL_SEARCH_BATCH});
    for (uint32_t i = 0; i < thread_count; i++)
        apply_limits(world, &space->threads[i]);
    tl_neighbours_end(world);
    gather_crossings(world, space->threads, space->threads + thread_count);
}
