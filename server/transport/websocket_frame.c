#include "transport/websocket_frame.h"

#include "base/bytes.h"

/* From RFC 6455, section 5.2. */
enum { FINAL_BINARY = 0x82, MASKED = 0x80, LENGTH_16 = 126, LENGTH_64 = 127 };

size_t tl_long_frame_begin(tl_long_frame *frame, const uint8_t *bytes, size_t size)
{
    if (size < 2 || bytes[0] != FINAL_BINARY || bytes[1] < (MASKED | LENGTH_16))
        return 0;
    bool is_wide = bytes[1] == (MASKED | LENGTH_64);
    size_t mask_at = is_wide ? 10 : 4;
    if (size < mask_at + sizeof frame->mask)
        return 0;
    uint64_t length = 0;
    for (size_t i = 2; i < mask_at; i++)
        length = length << 8 | bytes[i];
    /* wslay refuses a length that has a shorter encoding, or that is beyond its own limit. */
    if (length < (is_wide ? UINT16_MAX + 1 : LENGTH_16) || length > INT32_MAX)
        return 0;
    frame->left = length;
    memcpy(frame->mask, bytes + mask_at, sizeof frame->mask);
    return mask_at + sizeof frame->mask;
}

size_t tl_long_frame_unmask(tl_long_frame *frame, uint8_t *bytes, size_t size)
{
    uint8_t mask[8];
    memcpy(mask, frame->mask, 4);
    memcpy(mask + 4, frame->mask, 4);
    size = size < frame->left ? size : frame->left;
    size_t at = 0;
    for (; at + sizeof mask <= size; at += sizeof mask) {
        uint64_t word = tl_load64(bytes + at) ^ tl_load64(mask);
        memcpy(bytes + at, &word, sizeof word);
    }
    for (; at < size; at++)
        bytes[at] ^= mask[at % 4];
    memcpy(frame->mask, mask + size % 4, 4);
    frame->left -= size;
    return size;
}
