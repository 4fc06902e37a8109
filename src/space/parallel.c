/* Shares a task among the threads that the host lends, with work stealing. */
#include "space/space.h"

typedef struct parallel_run {
    tl_thread_state *threads;
    uint32_t count;
    tl_parallel_task task;
} parallel_run;

/* A thread starts with its own share, which is likely to be in its cache from the previous task. */
static void run_batches(const parallel_run *run, uint32_t index)
{
    tl_parallel_task task = run->task;
    for (uint32_t i = 0; i < run->count; i++) {
        tl_thread_state *owner = &run->threads[(index + i) % run->count];
        for (size_t first; (first = atomic_fetch_add(&owner->next, task.batch)) < owner->end;)
            task.work(task.job, &run->threads[index], first,
                      owner->end - first < task.batch ? owner->end : first + task.batch);
    }
}

/* A thread that runs out of memory cannot jump to the caller's guard, which is on another stack. It
 * stops here, and tl_parallel_for fails the world afterwards. */
static void run_thread(void *data, uint32_t index)
{
    const parallel_run *run = data;
    tl_thread_state *thread = &run->threads[index];
    jmp_buf on_failure;
    thread->heap.on_failure = &on_failure;
    if (setjmp(on_failure) == 0)
        run_batches(run, index);
    thread->heap.on_failure = NULL;
}

void tl_parallel_for(tl_world *world, uint32_t thread_count, tl_parallel_task task)
{
    tl_space *space = &world->space;
    parallel_run run = {space->threads, thread_count, task};
    for (uint32_t i = 0; i < thread_count; i++) {
        atomic_store_explicit(&space->threads[i].next, task.items * i / thread_count,
                              memory_order_relaxed);
        space->threads[i].end = task.items * (i + 1) / thread_count;
    }
    if (thread_count > 1)
        space->workers.run(space->workers.context, run_thread, &run, thread_count);
    else
        run_thread(&run, 0);
    for (uint32_t i = 0; i < thread_count; i++)
        if (space->threads[i].heap.failed)
            tl_heap_fail(&world->heap);
}
