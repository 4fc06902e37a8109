/* Memory for a tool that has nothing to save: when it runs out, the program ends. */
#pragma once

#include "base/base.h"

void *checked(void *block); /* returns it, unless it is NULL */
void *zeroed(tl_arena *arena, size_t count, size_t size);

/* Makes room in a malloc'd array for an item after its `count`. */
void *with_room(void *items, uint32_t count, uint32_t *capacity, size_t size);
