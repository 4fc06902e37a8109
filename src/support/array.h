/* Arrays that grow, on the heap or in an arena. Zero is an empty one. */
#pragma once

#include "support/heap.h"

#define TL_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

void *tl_array_widen(tl_heap *heap, void *items, uint32_t *capacity, size_t wanted, size_t size);
void *tl_array_widen_in(tl_arena *arena, const void *items, uint32_t *capacity, size_t size);

#define TL_RESERVE(heap, array, wanted)                                                            \
    ((wanted) > (array).capacity                                                                   \
         ? (void)((array).items = tl_array_widen(heap, (array).items, &(array).capacity, wanted,   \
                                                 sizeof *(array).items))                           \
         : (void)0)

/* Each yields a new last item, to be assigned: TL_APPEND(heap, numbers) = 7; */
#define TL_APPEND(heap, array)                                                                     \
    (*(TL_RESERVE(heap, array, (array).count + 1), &(array).items[(array).count++]))

#define TL_APPEND_IN(arena, array)                                                                 \
    (*((array).count == (array).capacity                                                           \
           ? (void)((array).items = tl_array_widen_in(arena, (array).items, &(array).capacity,     \
                                                      sizeof *(array).items))                      \
           : (void)0,                                                                              \
       &(array).items[(array).count++]))

/* `item` points at each in turn. The body must not make the array grow. */
#define TL_EACH(item, array)                                                                       \
    for (__typeof__(&*(array).items) item = (array).items,                                         \
                                     item##_end = (array).count ? item + (array).count : item;     \
         item != item##_end; item++)

/* A stable sort that, unlike qsort, takes its spare memory from an arena. */
typedef bool tl_precedes(const void *a, const void *b);
void tl_sort(tl_arena *scratch, void *items, size_t count, size_t size, tl_precedes *precedes);

#define TL_SORT(scratch, array, precedes)                                                          \
    tl_sort(scratch, (array).items, (array).count, sizeof *(array).items, precedes)
