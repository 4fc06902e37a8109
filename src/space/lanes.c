/* Sharing work among the threads that the host lends. */
#include "world/world.h"

typedef struct shared {
    tl_lane *lanes;
    tl_lane_work *work;
    void *job;
} shared;

/* A lane that runs out of memory cannot jump to the caller's guard, which is on another stack. */
static void run_lane(void *data, uint32_t index)
{
    const shared *share = data;
    tl_lane *lane = &share->lanes[index];
    jmp_buf escape;
    lane->heap.escape = &escape;
    if (setjmp(escape) == 0)
        share->work(share->job, lane);
    lane->heap.escape = NULL;
}

void tl_lanes_run(tl_world *world, uint32_t lanes, tl_lane_work *work, void *job)
{
    tl_space *space = &world->space;
    shared share = {space->lanes, work, job};
    if (lanes > 1)
        space->workers.run(space->workers.context, run_lane, &share, lanes);
    else
        run_lane(&share, 0);
    for (uint32_t i = 0; i < lanes; i++)
        if (space->lanes[i].heap.spent)
            tl_heap_give_up(&world->heap);
}
