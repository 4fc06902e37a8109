/* Turns the bytes of a text file into UTF-8 with LF line ends and no byte order mark. A UTF-16 byte
 * order mark selects an iconv conversion. All other bytes are copied unchanged, and the caller's
 * parser reports those that are not UTF-8. There is no shared state. */
#pragma once

#include "base/buffer.h"

/* Appends the text of a whole file to `out`. On failure, `out` ends where decoding stopped. The
 * caller checks `out->failed` for a lack of memory. */
tl_status tl_decode_text(const void *bytes, size_t size, tl_buffer *out, tl_error *err);

/* The state of a streaming decode. Zero-initialise it. */
typedef struct tl_decoder {
    bool started;      /* the first bytes have been searched for a byte order mark */
    const char *utf16; /* "UTF-16LE" or "UTF-16BE" if the mark says so, otherwise NULL */
    bool after_cr;     /* the last character was a CR, so an LF that follows is dropped */
    tl_status status;  /* once this is not TL_OK, the rest of the input cannot be decoded */
    tl_error error;
} tl_decoder;

/* Appends to `out`, and returns how many bytes it consumed. Pass the remaining bytes again, with
 * those that follow. `last` means that none follow. */
size_t tl_decode(tl_decoder *decoder, const uint8_t *bytes, size_t size, bool last, tl_buffer *out);
