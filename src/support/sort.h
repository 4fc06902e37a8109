/* A stable merge sort. Unlike qsort, it takes its temporary memory from the caller's arena. */
#pragma once

#include "support/heap.h"

typedef bool tl_less_than(const void *a, const void *b);
void tl_sort(tl_arena *scratch, void *items, size_t count, size_t size, tl_less_than *precedes);

#define TL_SORT(scratch, array, precedes)                                                          \
    tl_sort(scratch, (array).items, (array).count, sizeof *(array).items, precedes)
