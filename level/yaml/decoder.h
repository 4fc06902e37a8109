/* Text as editors save it, made into UTF-8 with no byte order mark and with LF ending each line. */
#pragma once

#include "base/buffer.h"

#include <iconv.h>

/* Start from zero. */
typedef struct tl_decoder {
    const char *encoding; /* NULL until the first bytes have told it */
    size_t unit;          /* bytes of a code unit; above 1 while `converter` is open */
    iconv_t converter;
    bool after_cr;
} tl_decoder;

/* Appends to `out`, and returns how many bytes it took: offer the rest again with those that
 * follow. What cannot be decoded comes out as invalid UTF-8, for the reader to report in place. */
size_t tl_decode(tl_decoder *decoder, const uint8_t *bytes, size_t size, bool last, tl_buffer *out);
void tl_decoder_close(tl_decoder *decoder);
