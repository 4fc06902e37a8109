/* Memory for the server's own bookkeeping. Without it no promise to a client could be kept, so
 * running out ends the process with a message. A world that runs out closes only its room. */
#pragma once

#include "base/buffer.h"
#include <stdlib.h>

extern const tl_allocator tl_vital_memory; /* for arenas and buffers; never returns NULL */

void *tl_vital(void *block) __attribute__((returns_nonnull)); /* the block, if there is one */

#define TL_NEW(type, count) ((type *)tl_vital(calloc((count), sizeof(type))))

/* A growing array. It starts as zero, and is released by free(array.items). */
#define TL_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Elements that have never been written are zero. */
void *tl_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define TL_RESERVE(array, needed)                                                                  \
    ((needed) > (array).capacity                                                                   \
         ? (void)((array).items = tl_array_grow((array).items, &(array).capacity, (needed),        \
                                                sizeof(*(array).items)))                           \
         : (void)0)

#define TL_PUSH(array, ...)                                                                        \
    (TL_RESERVE(array, (array).count + 1), (void)((array).items[(array).count++] = (__VA_ARGS__)))

/* Clears a buffer, and gives back the memory that one unusually large use has left in it. */
void tl_buffer_recycle(tl_buffer *buffer);

/* Unless it is inlined, a compiler drops it as having no effect. */
static inline __attribute__((always_inline)) void tl_prefetch(const void *start, size_t size)
{
    for (size_t line = 0; line < size; line += 64)
        __builtin_prefetch((const char *)start + line);
    __builtin_prefetch((const char *)start + size - 1);
}
