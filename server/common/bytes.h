/* A read-only view of bytes that something else owns. */
#pragma once

#include "common/memory.h"

typedef struct tl_bytes {
    const uint8_t *at;
    size_t size;
} tl_bytes;

/* The view is valid until the buffer next changes. */
static inline tl_bytes tl_bytes_of(const tl_buffer *buffer)
{
    return (tl_bytes){buffer->bytes, buffer->size};
}
