/* An allocator that refuses once its blocks would pass a total. Any thread may use it. */
#pragma once

#include "base/base.h"

typedef struct tl_memory_budget {
    tl_allocator source;
    size_t limit; /* bytes, or 0 for none */
    _Atomic size_t used;
} tl_memory_budget;

/* The budget must outlive it, and stay where it is. */
tl_allocator tl_memory_budget_allocator(tl_memory_budget *budget);
