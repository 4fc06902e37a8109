/* Sharing work among the threads that the host lends. */
#include "space/space.h"

typedef struct shared {
    tl_lane *lanes;
    uint32_t count;
    tl_task task;
} shared;

/* Its own share comes first, for that is what its core had in the last task. */
static void take_batches(const shared *share, uint32_t index)
{
    tl_task task = share->task;
    for (uint32_t i = 0; i < share->count; i++) {
        tl_lane *owner = &share->lanes[(index + i) % share->count];
        for (size_t first; (first = atomic_fetch_add(&owner->next, task.batch)) < owner->end;)
            task.work(task.job, &share->lanes[index], first,
                      owner->end - first < task.batch ? owner->end : first + task.batch);
    }
}

/* A lane that runs out of memory cannot jump to the caller's guard, which is on another stack. */
static void run_lane(void *data, uint32_t index)
{
    const shared *share = data;
    tl_lane *lane = &share->lanes[index];
    jmp_buf escape;
    lane->heap.escape = &escape;
    if (setjmp(escape) == 0)
        take_batches(share, index);
    lane->heap.escape = NULL;
}

void tl_lanes_run(tl_world *world, uint32_t lanes, tl_task task)
{
    tl_space *space = &world->space;
    shared share = {space->lanes, lanes, task};
    for (uint32_t i = 0; i < lanes; i++) {
        atomic_store_explicit(&space->lanes[i].next, task.items * i / lanes, memory_order_relaxed);
        space->lanes[i].end = task.items * (i + 1) / lanes;
    }
    if (lanes > 1)
        space->workers.run(space->workers.context, run_lane, &share, lanes);
    else
        run_lane(&share, 0);
    for (uint32_t i = 0; i < lanes; i++)
        if (space->lanes[i].heap.spent)
            tl_heap_give_up(&world->heap);
}
