#include "common/memory.h"

#include "common/log.h"

enum { MAX_IDLE_CAPACITY = 4 << 20 };

void *tl_must_alloc(void *block)
{
    if (!block) {
        tl_log(TL_LOG_ERROR, "out of memory");
        _Exit(EXIT_FAILURE);
    }
    return block;
}

static void *resize(void *context, void *block, size_t size)
{
    (void)context;
    if (size > 0)
        return tl_must_alloc(realloc(block, size));
    free(block);
    return NULL;
}

const tl_allocator tl_aborting_allocator = {.resize = resize};

void *tl_array_grow_zeroed(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    size_t before = *capacity;
    char *grown = tl_array_grow(tl_aborting_allocator, items, capacity, wanted, item_size);
    memset(grown + before * item_size, 0, (*capacity - before) * item_size);
    return grown;
}

void tl_buffer_recycle(tl_buffer *buffer)
{
    if (buffer->capacity > MAX_IDLE_CAPACITY && buffer->size < buffer->capacity / 8)
        tl_buffer_release(buffer);
    tl_buffer_clear(buffer);
}
