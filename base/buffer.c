#include "base/buffer.h"

#include "base/base.h"

enum { FIRST_CAPACITY = 256 };

bool tl_buffer_grow(tl_buffer *buffer, size_t more)
{
    if (buffer->failed || more > SIZE_MAX / 2 - buffer->size) {
        buffer->failed = true;
        return false;
    }
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;
    if (capacity < buffer->size + more)
        capacity = buffer->size + more;

    uint8_t *bytes = tl_resize(&buffer->allocator, buffer->bytes, capacity);
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void tl_buffer_clear(tl_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

void tl_buffer_release(tl_buffer *buffer)
{
    tl_resize(&buffer->allocator, buffer->bytes, 0);
    *buffer = (tl_buffer){.allocator = buffer->allocator};
}
