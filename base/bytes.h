/* Compares and scans short runs of bytes a word at a time. For a key or a name, that is several
 * times as quick as a call to the C library. Nothing is read beyond the given size. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* These load from any address, in the machine's byte order. */
static inline uint64_t tl_load64(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint32_t tl_load32(const void *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Loads 1 to 8 bytes without a loop. They fill the word, or below 4 its low three bytes. Inputs of
 * the same size give the same word only if they are equal. */
static inline uint64_t tl_load_short(const char *bytes, size_t size)
{
    if (size >= 4)
        return tl_load32(bytes) | (uint64_t)tl_load32(bytes + size - 4) << 32;
    const uint8_t *at = (const uint8_t *)bytes;
    return at[0] | (uint64_t)at[size / 2] << 8 | (uint64_t)at[size - 1] << 16;
}

static inline bool tl_same_bytes(const char *a, const char *b, size_t size)
{
    if (size <= 8)
        return size == 0 || tl_load_short(a, size) == tl_load_short(b, size);
    uint64_t difference = tl_load64(a + size - 8) ^ tl_load64(b + size - 8);
    for (size_t at = 0; at < size - 8 && !difference; at += 8)
        difference = tl_load64(a + at) ^ tl_load64(b + at);
    return !difference;
}

/* Whether every byte of the word is ASCII, and none is NUL. */
static inline bool tl_is_ascii_word(uint64_t word)
{
    return !((word | (word - 0x0101010101010101U)) & 0x8080808080808080U);
}

/* Likewise for a text. Most are ASCII, which spares them a check of their UTF-8. */
static inline bool tl_is_ascii(const char *text, size_t size)
{
    if (size < 4)
        return size == 0 || tl_is_ascii_word(tl_load_short(text, size) | 0x0101010101000000U);
    if (size <= 8)
        return tl_is_ascii_word(tl_load_short(text, size));
    for (size_t at = 0; at < size - 8; at += 8)
        if (!tl_is_ascii_word(tl_load64(text + at)))
            return false;
    return tl_is_ascii_word(tl_load64(text + size - 8));
}
