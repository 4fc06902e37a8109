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

static void *grow(void *context, void *block, size_t size)
{
    (void)context;
    return checked(realloc(block, size));
}

const tl_allocator checked_allocator = {.resize = grow};
