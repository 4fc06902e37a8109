#include "support/pool.h"

#include <string.h>

/* A returned item is as forbidden to AddressSanitizer as a freed one. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

enum { LARGEST_BATCH = 256 << 10 }; /* bytes */

void *tl_pool_take(tl_heap *heap, tl_pool *pool, size_t size)
{
    void *item = pool->returned;
    if (item) {
        ASAN_UNPOISON_MEMORY_REGION(item, size);
        memcpy(&pool->returned, item, sizeof item);
        return memset(item, 0, size);
    }
    if (pool->fresh_count == 0) {
        size_t count =
            1 + (pool->total * size < LARGEST_BATCH ? pool->total : LARGEST_BATCH / size);
        pool->fresh = tl_heap_alloc_lines(heap, count * size);
        pool->fresh_count = count;
        pool->total += count;
    }
    item = pool->fresh;
    pool->fresh += size;
    pool->fresh_count--;
    return memset(item, 0, size);
}

void tl_pool_return(tl_pool *pool, void *item, size_t size)
{
    memcpy(item, &pool->returned, sizeof item);
    pool->returned = item;
    ASAN_POISON_MEMORY_REGION(item, size);
}
