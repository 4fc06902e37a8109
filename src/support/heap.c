#include "support/heap.h"

_Static_assert(sizeof(tl_list_link) % _Alignof(double) == 0, "a block's header keeps it aligned");

void *tl_heap_resize(tl_heap *heap, void *block, size_t size)
{
    tl_list_link *old = block ? (tl_list_link *)block - 1 : NULL;
    if (old)
        tl_list_remove(&heap->blocks, old);
    tl_list_link *header = tl_resize(&heap->allocator, old, sizeof *header + size);
    if (!header) {
        if (old)
            tl_list_append(&heap->blocks, old);
        tl_heap_fail(heap);
    }
    tl_list_append(&heap->blocks, header);
    return header + 1;
}

void *tl_heap_alloc(tl_heap *heap, size_t size)
{
    return memset(tl_heap_resize(heap, NULL, size), 0, size);
}

void *tl_heap_alloc_aligned(tl_heap *heap, size_t size)
{
    uint8_t *block = tl_heap_resize(heap, NULL, size + TL_CACHE_LINE);
    uint8_t gap = TL_CACHE_LINE - (uintptr_t)block % TL_CACHE_LINE;
    block[gap - 1] = gap;
    return block + gap;
}

void tl_heap_free_aligned(tl_heap *heap, void *block)
{
    uint8_t *start = block;
    if (start)
        tl_heap_free(heap, start - start[-1]);
}

void tl_heap_free(tl_heap *heap, void *block)
{
    if (!block)
        return;
    tl_list_link *header = (tl_list_link *)block - 1;
    tl_list_remove(&heap->blocks, header);
    tl_resize(&heap->allocator, header, 0);
}

void tl_heap_free_all(tl_heap *heap)
{
    while (heap->blocks.first)
        tl_heap_free(heap, heap->blocks.first + 1);
}

char *tl_heap_copy_text(tl_heap *heap, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    return text ? memcpy(tl_heap_resize(heap, NULL, size), text, size) : NULL;
}

void tl_heap_store_packed(tl_heap *heap, uint8_t **packed, const tl_value *value)
{
    uint8_t *old = *packed;
    *packed = value->size ? tl_heap_resize(heap, NULL, tl_value_pack(value, NULL)) : NULL;
    if (*packed)
        tl_value_pack(value, *packed);
    tl_heap_free(heap, old);
}

_Noreturn void tl_heap_fail(tl_heap *heap)
{
    heap->failed = true;
    longjmp(*heap->on_failure, 1);
}

static void *resize_or_free(void *heap, void *block, size_t size)
{
    if (size > 0)
        return tl_heap_resize(heap, block, size);
    tl_heap_free(heap, block);
    return NULL;
}

tl_allocator tl_heap_allocator(tl_heap *heap)
{
    return (tl_allocator){resize_or_free, heap};
}
