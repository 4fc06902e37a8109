/* An allocator that fails once the total size of its blocks would pass a limit. The total is
 * atomic, so any thread may use it. */
#pragma once

#include "base/base.h"

typedef struct tl_memory_budget {
    tl_allocator source;
    size_t limit; /* bytes, or 0 for none */
    _Atomic size_t used;
} tl_memory_budget;

/* The allocator points at the budget, which must therefore outlive it and not move. */
tl_allocator tl_memory_budget_allocator(tl_memory_budget *budget);
