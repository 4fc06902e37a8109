#include "bots/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *checked(void *block)
{
    if (!block) {
        fputs("tripline-bots: memory ran out\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

void *zeroed(tl_arena *arena, size_t count, size_t size)
{
    return memset(checked(tl_arena_alloc(arena, count * size)), 0, count * size);
}

void *with_room(void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = count ? count * 2 : 4;
    return checked(realloc(items, *capacity * size));
}
