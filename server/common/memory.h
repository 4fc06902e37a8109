/* Allocation for the server's own data, from any thread. It never fails: the server cannot keep its
 * guarantees without this memory, so running out ends the process with a message. Worlds allocate
 * separately, and one that runs out closes only its room. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include <stdlib.h>

extern const tl_allocator tl_aborting_allocator; /* for arenas and buffers; never returns NULL */

/* Returns the result of an allocation, or ends the process if that is NULL. */
void *tl_must_alloc(void *block) __attribute__((returns_nonnull));

#define TL_NEW(type, count) ((type *)tl_must_alloc(calloc((count), sizeof(type))))

/* Appends to a TL_ARRAY on the C heap. Release the array with free(array.items). */
#define TL_PUSH(array, ...)                                                                        \
    (TL_RESERVE_WITH(tl_aborting_allocator, array, (array).count + 1),                             \
     (void)((array).items[(array).count++] = (__VA_ARGS__)))

/* Both remove a pointer from a TL_ARRAY by moving the last one into its place. TL_REMOVE searches
 * for the pointer. TL_REMOVE_INDEXED is for structs that store their `index` in the array. */
#define TL_REMOVE(array, pointer)                                                                  \
    TL_EACH (removed, array)                                                                       \
        if (*removed == (pointer)) {                                                               \
            *removed = (array).items[--(array).count];                                             \
            break;                                                                                 \
        }
#define TL_REMOVE_INDEXED(array, item)                                                             \
    (((array).items[(item)->index] = (array).items[--(array).count])->index = (item)->index)

/* A FIFO queue of structs linked by `next`. To dequeue, set `first` to `first->next`. */
#define TL_QUEUE(type)                                                                             \
    struct {                                                                                       \
        type *first, *last;                                                                        \
    }
#define TL_ENQUEUE(queue, item)                                                                    \
    ((item)->next = NULL, *((queue).first ? &(queue).last->next : &(queue).first) = (item),        \
     (queue).last = (item))

void *tl_array_grow_zeroed(void *items, uint32_t *capacity, size_t wanted, size_t item_size);

/* Grows an array that is indexed by an id. New items are zero, and `capacity` is its length. */
#define TL_RESERVE_ZEROED(array, wanted)                                                           \
    ((wanted) > (array).capacity                                                                   \
         ? (void)((array).items = tl_array_grow_zeroed((array).items, &(array).capacity, (wanted), \
                                                       sizeof(*(array).items)))                    \
         : (void)0)

char *tl_strdup(const char *text); /* NULL gives NULL */

/* A list that owns copies of its strings. */
typedef TL_ARRAY(char *) tl_strings;

void tl_strings_add(tl_strings *strings, const char *text);
void tl_strings_sort(tl_strings *strings);
void tl_strings_release(tl_strings *strings); /* leaves it empty */

/* Clears a buffer, and also frees its memory if the buffer is large and was mostly unused. */
void tl_buffer_recycle(tl_buffer *buffer);
