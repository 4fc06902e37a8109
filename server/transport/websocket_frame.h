/* The fast path for a WebSocket frame that is a whole, long, binary message, such as a backend's
 * `moves`. wslay unmasks a byte at a time, which would cost more than decoding and checking it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tl_long_frame {
    uint64_t left;   /* bytes of the payload that have not come yet */
    uint8_t mask[4]; /* rotated, so that it begins at the next byte */
} tl_long_frame;

/* Returns the size of the header. That is 0 unless the bytes begin with the complete and valid
 * header of such a frame. */
size_t tl_long_frame_begin(tl_long_frame *frame, const uint8_t *bytes, size_t size);

/* Unmasks in place those of the bytes that belong to the frame, and returns their number. */
size_t tl_long_frame_unmask(tl_long_frame *frame, uint8_t *bytes, size_t size);
