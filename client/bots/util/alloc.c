#include "bots/util/alloc.h"

#include <stdio.h>
#include <stdlib.h>

void bot_require_memory(bool allocated)
{
    if (!allocated) {
        fputs("tripline-bots: memory ran out\n", stderr);
        _Exit(EXIT_FAILURE);
    }
}

static void *resize_or_exit(void *context, void *block, size_t size)
{
    (void)context;
    block = tl_resize(NULL, block, size);
    bot_require_memory(block || size == 0);
    return block;
}

const tl_allocator bot_allocator = {.resize = resize_or_exit};
