/* A world's memory. Allocation never returns NULL: when the host's allocator refuses, control jumps
 * back to the public call that is running, and the world is spent. Every block is tracked, so a
 * world that was left half changed can still be freed whole. */
#pragma once

#include "base/array.h"
#include "formats/packed.h"
#include "support/list.h"
#include <setjmp.h>

typedef struct tl_heap {
    tl_allocator allocator;
    tl_list_head blocks;
    jmp_buf *on_failure;
    bool failed;
} tl_heap;

/* Starts on a cache line, and is not zeroed. */
void *tl_heap_alloc_aligned(tl_heap *heap, size_t size);
void tl_heap_free_aligned(tl_heap *heap, void *lines);

void *tl_heap_alloc(tl_heap *heap, size_t size); /* zeroed */
void *tl_heap_resize(tl_heap *heap, void *block, size_t size);
void tl_heap_free(tl_heap *heap, void *block);
void tl_heap_free_all(tl_heap *heap);

char *tl_heap_copy_text(tl_heap *heap, const char *text); /* a copy; takes NULL */

/* Replaces `*packed` by this list or map as tl_value_pack gives it, or by NULL if that is empty. */
void tl_heap_store_packed(tl_heap *heap, uint8_t **packed, const tl_value *value);

_Noreturn void tl_heap_fail(tl_heap *heap);

/* For arenas and shapes. It jumps as tl_heap_alloc does. */
tl_allocator tl_heap_allocator(tl_heap *heap);

#define TL_RESERVE(heap, array, wanted) TL_RESERVE_WITH(tl_heap_allocator(heap), array, wanted)
#define TL_APPEND(heap, array) TL_APPEND_WITH(tl_heap_allocator(heap), array)
