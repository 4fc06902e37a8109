/* Memory for a tool that has nothing to save: when it runs out, the program ends. */
#pragma once

#include "base/array.h"

void bot_require_memory(bool allocated);
void *bot_check_alloc(void *block); /* returns it, unless it is NULL */
void *bot_arena_calloc(tl_arena *arena, size_t count, size_t size);

extern const tl_allocator bot_allocator; /* for arrays, which free() releases */
