/* The search for crossings. Lanes read the world side by side, and each writes only to itself. */
#include "world/world.h"

#include <stdatomic.h>

/* Lanes take batches as they go. Below this many entities, waking a thread costs more than it
 * saves. */
enum { FEWEST_SHARED = 512 };

typedef struct search {
    const tl_world *world;
    atomic_uint next;
} search;

static void seek_batches(search *job, tl_lane *lane)
{
    const tl_slots *roused = &job->world->space.roused;
    for (uint32_t first; (first = atomic_fetch_add(&job->next, TL_BATCH)) < roused->count;)
        tl_seek(lane, job->world, roused->items + first,
                roused->count - first < TL_BATCH ? roused->count - first : TL_BATCH);
}

static void run_lane(void *data, uint32_t index)
{
    search *job = data;
    tl_lane *lane = &job->world->space.lanes[index];
    jmp_buf escape;
    lane->heap.escape = &escape;
    if (setjmp(escape) == 0)
        seek_batches(job, lane);
    lane->heap.escape = NULL;
}

static bool crossing_precedes(const void *first, const void *second)
{
    const tl_crossing *a = first, *b = second;
    if (a->beat != b->beat)
        return a->beat < b->beat;
    if (a->sensor_rank != b->sensor_rank)
        return a->sensor_rank < b->sensor_rank;
    return a->collider_rank < b->collider_rank;
}

/* The shortest cut wins and crossings are sorted, so it does not matter which lane found what. */
static void collect(tl_world *world, tl_lane *lane)
{
    if (lane->heap.spent)
        tl_heap_give_up(&world->heap);
    TL_EACH (cut, lane->cuts) {
        tl_motion *motion = &world->population.motions.items[cut->slot];
        motion->leash = cut->leash < motion->leash ? cut->leash : motion->leash;
        if (cut->caution >= 0)
            motion->caution = cut->caution;
    }
    TL_EACH (crossing, lane->crossings)
        TL_APPEND(&world->heap, world->space.crossings) = *crossing;
    lane->cuts.count = lane->crossings.count = 0;
}

void tl_find_crossings(tl_world *world)
{
    tl_space *space = &world->space;
    space->crossings.count = 0;
    if (space->roused.count == 0)
        return;
    tl_indexes_prepare(world);

    search job = {.world = world};
    uint32_t lanes = space->roused.count < FEWEST_SHARED ? 1 : space->workers.lanes;
    if (lanes > 1)
        space->workers.run(space->workers.context, run_lane, &job, lanes);
    else
        run_lane(&job, 0);
    for (uint32_t i = 0; i < lanes; i++)
        collect(world, &space->lanes[i]);
    TL_SORT(world->scratch, space->crossings, crossing_precedes);

    tl_indexes_tidy(world);
    TL_EACH (slot, space->roused) {
        world->population.motions.items[*slot].roused = false;
        tl_entity *entity = tl_entity_at(world, *slot);
        if (entity->fresh && !entity->frozen)
            entity->fresh = entity->warped = false;
    }
    space->roused.count = 0;
}
