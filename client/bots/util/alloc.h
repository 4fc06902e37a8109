/* Allocation that exits the program when memory runs out, since the bots have nothing to save. */
#pragma once

#include "base/array.h"

void bot_require_memory(bool allocated);
/* Never returns NULL, and nor does an arena built on it. Its blocks may be passed to free(). */
extern const tl_allocator bot_allocator;

#define BOT_NEW(arena, type, count) ((type *)tl_arena_zeroed(arena, (size_t)(count) * sizeof(type)))
