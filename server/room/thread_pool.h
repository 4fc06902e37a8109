/* Threads to lend to whichever room asks first. They sleep unless a room is big enough to ask. */
#pragma once

#include <tripline/tripline.h>

typedef struct tl_thread_pool tl_thread_pool;

/* `threads` includes the borrower's own, so 1 starts none. */
tl_thread_pool *tl_thread_pool_start(uint32_t threads);
void tl_thread_pool_stop(tl_thread_pool *pool);

/* For any number of worlds on any threads. One that finds the crew busy does its own work. */
tl_workers tl_thread_pool_workers(tl_thread_pool *pool);
