/* A pool of items of one size. Items keep their address, and freed ones are reused without calling
 * the allocator. A pool belongs to the thread that owns its heap. */
#pragma once

#include "support/heap.h"

typedef struct tl_pool {
    void *free_list;
    char *unused; /* the never-used items of the newest batch */
    size_t unused_count, total;
} tl_pool;

/* Returns a zeroed item. `size` must be the same in every call on one pool. */
void *tl_pool_alloc(tl_heap *heap, tl_pool *pool, size_t size);
void tl_pool_free(tl_pool *pool, void *item, size_t size);
