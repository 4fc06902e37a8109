/* Items of one size that keep their address, and are reused without the allocator. */
#pragma once

#include "support/heap.h"

typedef struct tl_pool {
    void *free_list;
    char *unused;
    size_t unused_count, total;
} tl_pool;

/* Zeroed. `size` is the same in every call on one pool. */
void *tl_pool_alloc(tl_heap *heap, tl_pool *pool, size_t size);
void tl_pool_free(tl_pool *pool, void *item, size_t size);
