/* The growable array. A zeroed one is empty. It has no lock: the thread that owns the enclosing
 * struct owns the array. Growing never reports failure, so the allocator must not return NULL: it
 * either ends the process or jumps out. */
#pragma once

#include "base/base.h"

#define TL_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

void *tl_array_grow(tl_allocator allocator, void *items, uint32_t *capacity, size_t wanted,
                    size_t item_size);
void *tl_array_grow_in(tl_arena *arena, const void *items, uint32_t *capacity, size_t item_size);

#define TL_RESERVE_WITH(allocator, array, wanted)                                                  \
    ((wanted) > (array).capacity                                                                   \
         ? (void)((array).items = tl_array_grow(allocator, (array).items, &(array).capacity,       \
                                                wanted, sizeof *(array).items))                    \
         : (void)0)

/* Each append macro yields the new last item as an lvalue: TL_APPEND_IN(arena, numbers) = 7; */
#define TL_APPEND_WITH(allocator, array)                                                           \
    (*(TL_RESERVE_WITH(allocator, array, (array).count + 1), &(array).items[(array).count++]))

#define TL_APPEND_IN(arena, array)                                                                 \
    (*((array).count == (array).capacity                                                           \
           ? (void)((array).items = tl_array_grow_in(arena, (array).items, &(array).capacity,      \
                                                     sizeof *(array).items))                       \
           : (void)0,                                                                              \
       &(array).items[(array).count++]))

/* `item` points at each item in turn. The body must not make the array grow. */
#define TL_EACH(item, array)                                                                       \
    for (__typeof__(&*(array).items) item = (array).items,                                         \
                                     item##_end = (array).count ? item + (array).count : item;     \
         item != item##_end; item++)
