#include "support/pool.h"

/* Freed items are poisoned, so that AddressSanitizer reports their use. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

enum { LARGEST_BATCH = 256 << 10 }; /* bytes */

void *tl_pool_alloc(tl_heap *heap, tl_pool *pool, size_t size)
{
    void *item = pool->free_list;
    if (item) {
        ASAN_UNPOISON_MEMORY_REGION(item, size);
        memcpy(&pool->free_list, item, sizeof item);
        return memset(item, 0, size);
    }
    if (pool->unused_count == 0) {
        size_t count =
            1 + (pool->total * size < LARGEST_BATCH ? pool->total : LARGEST_BATCH / size);
        pool->unused = tl_heap_alloc_aligned(heap, count * size);
        pool->unused_count = count;
        pool->total += count;
    }
    item = pool->unused;
    pool->unused += size;
    pool->unused_count--;
    return memset(item, 0, size);
}

void tl_pool_free(tl_pool *pool, void *item, size_t size)
{
    memcpy(item, &pool->free_list, sizeof item);
    pool->free_list = item;
    ASAN_POISON_MEMORY_REGION(item, size);
}
