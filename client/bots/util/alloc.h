/* Allocation that exits the program when memory runs out, since the bots have nothing to save. */
#pragma once

#include "base/array.h"

void bot_require_memory(bool allocated);
void *bot_check_alloc(void *block); /* Returns `block`, or exits if it is NULL. */
void *bot_arena_calloc(tl_arena *arena, size_t count, size_t size);

extern const tl_allocator bot_allocator; /* for TL_ARRAY; release the items with free() */
