/* The search for crossings. Lanes read the world side by side, and each writes only to itself. */
#include "space/space.h"

#include <string.h>

/* Below this many entities, waking a thread costs more than it saves. */
enum { FEWEST_SHARED = 512, MOST_SPANS = 2048 };

static void seek_batch(void *job, tl_lane *lane, size_t first, size_t end)
{
    const tl_world *world = job;
    tl_seek(lane, world, world->space.roused.items + first, (uint32_t)(end - first));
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

static void put_to_rest(tl_world *world, tl_motion *motion, const tl_cut *cut)
{
    motion->caution = cut->caution;
    motion->roused = false;
    tl_entity *entity = tl_entity_at(world, cut->slot);
    if (cut->fresh && !entity->frozen)
        entity->fresh = entity->warped = false;
}

/* The shortest cut wins, so it does not matter which lane made it. */
static void cut_leashes(tl_world *world, tl_lane *lane)
{
    TL_EACH (cut, lane->cuts) {
        tl_motion *motion = &world->population.motions.items[cut->slot];
        motion->leash = glm_min(cut->leash, motion->leash);
        if (cut->own)
            put_to_rest(world, motion, cut);
    }
    lane->cuts.count = 0;
}

static uint32_t span_of(const tl_crossing *crossing, uint64_t spans)
{
    return (uint32_t)((crossing->beat >> 40) * spans / TL_INSTANTS);
}

/* Dealing the crossings into equal spans of time leaves the sort little to do. */
static void gather_crossings(tl_world *world, tl_lane *lanes, const tl_lane *end)
{
    uint32_t count = 0, starts[MOST_SPANS + 2];
    for (const tl_lane *lane = lanes; lane < end; lane++)
        count += lane->crossings.count;
    uint64_t spans = count < MOST_SPANS ? count : MOST_SPANS;
    memset(starts, 0, (spans + 2) * sizeof *starts);
    for (const tl_lane *lane = lanes; lane < end; lane++)
        TL_EACH (crossing, lane->crossings)
            starts[span_of(crossing, spans) + 1]++;
    for (uint32_t span = 0; span < spans; span++)
        starts[span + 1] += starts[span];

    tl_crossings *all = &world->space.crossings;
    TL_RESERVE(&world->heap, *all, count);
    all->count = count;
    for (tl_lane *lane = lanes; lane < end; lane++) {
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
    if (space->roused.count == 0)
        return;
    tl_indexes_prepare(world);

    uint32_t lanes = space->roused.count < FEWEST_SHARED ? 1 : space->workers.lanes;
    tl_lanes_run(world, lanes, (tl_task){seek_batch, world, space->roused.count, TL_BATCH});
    for (uint32_t i = 0; i < lanes; i++)
        cut_leashes(world, &space->lanes[i]);
    gather_crossings(world, space->lanes, space->lanes + lanes);

    tl_indexes_tidy(world);
    space->roused.count = 0;
}
