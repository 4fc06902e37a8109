/* Memory for a tool that has nothing to save: when it runs out, the program ends. */
#pragma once

#include "base/array.h"

void *checked(void *block); /* returns it, unless it is NULL */
void *zeroed(tl_arena *arena, size_t count, size_t size);

extern const tl_allocator checked_allocator; /* for arrays, which free() releases */
