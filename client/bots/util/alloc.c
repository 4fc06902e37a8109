#include "bots/util/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bot_require_memory(bool allocated)
{
    if (!allocated) {
        fputs("tripline-bots: memory ran out\n", stderr);
        _Exit(EXIT_FAILURE);
    }
}

void *bot_check_alloc(void *block)
{
    bot_require_memory(block != NULL);
    return block;
}

void *bot_arena_calloc(tl_arena *arena, size_t count, size_t size)
{
    return memset(bot_check_alloc(tl_arena_alloc(arena, count * size)), 0, count * size);
}

static void *grow(void *context, void *block, size_t size)
{
    (void)context;
    return bot_check_alloc(realloc(block, size));
}

const tl_allocator bot_allocator = {.resize = grow};
