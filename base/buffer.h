/* Appends bytes to a tl_buffer, which belongs to one thread at a time. An allocation failure sets
 * `failed`, so a caller can append many times and check once. */
#pragma once

#include <string.h>
#include <tripline/formats.h>

bool tl_buffer_grow(tl_buffer *buffer, size_t more);

/* Ensures space for `more` bytes. If memory runs out, it sets `failed` and returns false. */
static inline bool tl_buffer_reserve(tl_buffer *buffer, size_t more)
{
    return more <= buffer->capacity - buffer->size || tl_buffer_grow(buffer, more);
}

static inline void tl_buffer_append(tl_buffer *buffer, const void *bytes, size_t size)
{
    if (size > 0 && tl_buffer_reserve(buffer, size)) {
        memcpy(buffer->bytes + buffer->size, bytes, size);
        buffer->size += size;
    }
}

static inline void tl_buffer_append_byte(tl_buffer *buffer, uint8_t byte)
{
    tl_buffer_append(buffer, &byte, 1);
}
