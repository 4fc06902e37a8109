#include "common/memory.h"

#include "common/log.h"

enum { KEPT_BYTES = 4 << 20 };

void *tl_vital(void *block)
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
        return tl_vital(realloc(block, size));
    free(block);
    return NULL;
}

const tl_allocator tl_vital_memory = {.resize = resize};

void *tl_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t before = *capacity;
    *capacity = needed > 2 * before ? needed : 2 * before;
    char *grown = tl_vital(realloc(items, *capacity * item_size));
    memset(grown + before * item_size, 0, (*capacity - before) * item_size);
    return grown;
}

void tl_buffer_recycle(tl_buffer *buffer)
{
    if (buffer->capacity > KEPT_BYTES && buffer->size < buffer->capacity / 8)
        tl_buffer_release(buffer);
    tl_buffer_clear(buffer);
}
