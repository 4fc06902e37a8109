#include "base/array.h"

static size_t capacity_for(size_t capacity, size_t wanted)
{
    enum { FIRST_CAPACITY = 4 };
    capacity = capacity ? capacity : FIRST_CAPACITY;
    while (capacity < wanted)
        capacity *= 2;
    return capacity;
}

void *tl_array_grow(tl_allocator allocator, void *items, uint32_t *capacity, size_t wanted,
                    size_t item_size)
{
    size_t grown = capacity_for(*capacity, wanted);
    /* A capacity that overflows `count` is turned into an allocation failure. */
    items = tl_resize(&allocator, items, grown > UINT32_MAX ? SIZE_MAX / 2 : grown * item_size);
    *capacity = (uint32_t)grown;
    return items;
}

void *tl_array_grow_in(tl_arena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    size_t grown = capacity_for(*capacity, (size_t)*capacity + 1);
    void *moved = tl_arena_alloc(arena, grown * item_size);
    if (items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = (uint32_t)grown;
    return moved;
}
