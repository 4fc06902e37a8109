/* A pool of threads that help a large world with the parallel part of its tick. All room workers
 * share it, and it runs one job at a time. Its threads sleep unless a large world needs them. */
#pragma once

#include <tripline/tripline.h>

typedef struct tl_thread_pool tl_thread_pool;

/* `threads` includes the thread that submits a job, so 1 starts none. */
tl_thread_pool *tl_thread_pool_start(uint32_t threads);
void tl_thread_pool_stop(tl_thread_pool *pool);

/* The `workers` for a tl_world_def. Any number of worlds on any threads may use them. A world that
 * finds the pool busy runs the whole job on its own thread. */
tl_workers tl_thread_pool_workers(tl_thread_pool *pool);
