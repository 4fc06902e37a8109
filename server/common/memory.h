/* Memory for the server's own bookkeeping. Without it no promise to a client could be kept, so
 * running out ends the process with a message. A world that runs out closes only its room. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include <stdlib.h>

extern const tl_allocator tl_aborting_allocator; /* for arenas and buffers; never returns NULL */

void *tl_must_alloc(void *block) __attribute__((returns_nonnull)); /* the block, if there is one */

#define TL_NEW(type, count) ((type *)tl_must_alloc(calloc((count), sizeof(type))))

/* For a TL_ARRAY on the C heap, which is released by free(array.items). */
#define TL_PUSH(array, ...)                                                                        \
    (TL_RESERVE_WITH(tl_aborting_allocator, array, (array).count + 1),                             \
     (void)((array).items[(array).count++] = (__VA_ARGS__)))

void *tl_array_grow_zeroed(void *items, uint32_t *capacity, size_t wanted, size_t item_size);

/* For an array that is indexed by an id: items that have never been written are zero. */
#define TL_RESERVE_ZEROED(array, wanted)                                                           \
    ((wanted) > (array).capacity                                                                   \
         ? (void)((array).items = tl_array_grow_zeroed((array).items, &(array).capacity, (wanted), \
                                                       sizeof(*(array).items)))                    \
         : (void)0)

/* Clears a buffer, and gives back the memory that one unusually large use has left in it. */
void tl_buffer_recycle(tl_buffer *buffer);
