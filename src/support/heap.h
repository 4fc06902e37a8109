/* The memory of a world, or of one search thread; a heap has no lock. Allocation never returns
 * NULL: if the host's allocator fails, the heap is marked as failed and longjmps to `on_failure`.
 * Every block is tracked, so a half-changed world can still be freed completely. */
#pragma once

#include "support/list.h"
#include "support/values.h"
#include <setjmp.h>

typedef struct tl_heap {
    tl_allocator allocator;
    tl_list_head blocks;
    jmp_buf *on_failure;
    bool failed;
} tl_heap;

/* The block starts on a cache line, and is not zeroed. */
void *tl_heap_alloc_aligned(tl_heap *heap, size_t size);
void tl_heap_free_aligned(tl_heap *heap, void *block);

void *tl_heap_alloc(tl_heap *heap, size_t size); /* zeroed */
void *tl_heap_resize(tl_heap *heap, void *block, size_t size);
void tl_heap_free(tl_heap *heap, void *block);
void tl_heap_free_all(tl_heap *heap);

char *tl_heap_copy_text(tl_heap *heap, const char *text); /* returns NULL for NULL */

/* Replaces `*packed` with the packed form of a list or map, or with NULL if the value is empty. */
void tl_heap_store_packed(tl_heap *heap, uint8_t **packed, const tl_value *value);

_Noreturn void tl_heap_fail(tl_heap *heap);

/* The heap as a tl_allocator, for arenas and shapes. It jumps on failure like tl_heap_alloc. */
tl_allocator tl_heap_allocator(tl_heap *heap);

#define TL_RESERVE(heap, array, wanted) TL_RESERVE_WITH(tl_heap_allocator(heap), array, wanted)
/* For a large array that is expected to stay at this size. */
#define TL_RESERVE_EXACTLY(heap, array, wanted)                                                    \
    ((wanted) > (array).capacity                                                                   \
         ? (void)((array).items =                                                                  \
                      tl_heap_resize(heap, (array).items, (wanted) * sizeof *(array).items),       \
                  (array).capacity = (wanted))                                                     \
         : (void)0)
#define TL_APPEND(heap, array) TL_APPEND_WITH(tl_heap_allocator(heap), array)
