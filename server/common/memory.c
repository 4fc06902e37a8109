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

char *tl_strdup(const char *text)
{
    return text ? tl_must_alloc(strdup(text)) : NULL;
}

void tl_strings_add(tl_strings *strings, const char *text)
{
    TL_PUSH(*strings, tl_strdup(text));
}

void tl_strings_sort(tl_strings *strings)
{
    if (strings->count > 0)
        qsort(strings->items, strings->count, sizeof *strings->items, tl_compare_texts);
}

void tl_strings_release(tl_strings *strings)
{
    TL_EACH (text, *strings)
        free(*text);
    free(strings->items);
    *strings = (tl_strings){0};
}

void tl_buffer_recycle(tl_buffer *buffer)
{
    if (buffer->capacity > MAX_IDLE_CAPACITY && buffer->size < buffer->capacity / 8)
        tl_buffer_release(buffer);
    tl_buffer_clear(buffer);
}
