/* Sharing work among the threads that the host lends. */
#include "space/space.h"

typedef struct shared {
    tl_thread_state *lanes;
    uint32_t count;
    tl_parallel_task task;
} shared;

/* Its own share comes first, for that is what its core had in the last task. */
static void take_batches(const shared *share, uint32_t index)
{
    tl_parallel_task task = share->task;
    for (uint32_t i = 0; i < share->count; i++) {
        tl_thread_state *owner = &share->lanes[(index + i) % share->count];
        for (size_t first; (first = atomic_fetch_add(&owner->next, task.batch)) < owner->end;)
            task.work(task.job, &share->lanes[index], first,
                      owner->end - first < task.batch ? owner->end : first + task.batch);
    }
}

/* A lane that runs out of memory cannot jump to the caller's guard, which is on another stack. */
static void run_lane(void *data, uint32_t index)
{
    const shared *share = data;
    tl_thread_state *lane = &share->lanes[index];
    jmp_buf escape;
    lane->heap.on_failure = &escape;
    if (setjmp(escape) == 0)
        take_batches(share, index);
    lane->heap.on_failure = NULL;
}

void tl_parallel_for(tl_world *world, uint32_t lanes, tl_parallel_task task)
{
    tl_space *space = &world->space;
    shared share = {space->threads, lanes, task};
    for (uint32_t i = 0; i < lanes; i++) {
        atomic_store_explicit(&space->threads[i].next, task.items * i / lanes,
                              memory_order_relaxed);
        space->threads[i].end = task.items * (i + 1) / lanes;
    }
    if (lanes > 1)
        space->workers.run(space->workers.context, run_lane, &share, lanes);
    else
        run_lane(&share, 0);
    for (uint32_t i = 0; i < lanes; i++)
        if (space->threads[i].heap.failed)
            tl_heap_fail(&world->heap);
}
