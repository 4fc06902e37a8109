#include "support/budget.h"

#include <stdatomic.h>

typedef struct header {
    _Alignas(max_align_t) size_t size; /* including this header */
} header;

/* The new size is charged before the old one is refunded, because moving a block needs both. */
static void *resize(void *context, void *block, size_t size)
{
    tl_memory_budget *budget = context;
    header *old = block ? (header *)block - 1 : NULL;
    size_t before = old ? old->size : 0, after = size ? sizeof(header) + size : 0;
    if (size > budget->limit)
        return NULL;
    size_t total = atomic_fetch_add(&budget->used, after) + after;
    bool within_limit = total <= budget->limit || after <= before;
    header *resized = within_limit ? tl_resize(&budget->source, old, after) : NULL;
    atomic_fetch_sub(&budget->used, resized || size == 0 ? before : after);
    if (!resized || size == 0)
        return NULL;
    resized->size = after;
    return resized + 1;
}

tl_allocator tl_memory_budget_allocator(tl_memory_budget *budget)
{
    return budget->limit ? (tl_allocator){resize, budget} : budget->source;
}
