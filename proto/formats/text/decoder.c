#include "formats/text/decoder.h"

#include "base/base.h"
#include <errno.h>
#include <iconv.h>

enum { LONGEST_MARK = 4 };

#define STARTS_WITH(bytes, size, mark)                                                             \
    ((size) >= sizeof(mark) - 1 && memcmp(bytes, mark, sizeof(mark) - 1) == 0)

/* Returns the size of the byte order mark. */
static size_t read_byte_order_mark(tl_decoder *decoder, const uint8_t *bytes, size_t size)
{
    decoder->started = true;
    /* No supported text starts with a NUL, and a parser's error for one would not name the fix. */
    if (memchr(bytes, 0, size < 2 ? size : 2) || STARTS_WITH(bytes, size, "\xff\xfe\0\0")) {
        decoder->status = tl_fail(&decoder->error, TL_ERR_MALFORMED,
                                  "the file starts with a NUL byte, as UTF-32 and UTF-16 without a "
                                  "byte order mark do; neither is supported, so save it as UTF-8");
        return 0;
    }
    if (STARTS_WITH(bytes, size, "\xff\xfe") || STARTS_WITH(bytes, size, "\xfe\xff"))
        decoder->utf16 = bytes[0] == 0xff ? "UTF-16LE" : "UTF-16BE";
    return decoder->utf16 ? 2 : STARTS_WITH(bytes, size, "\xef\xbb\xbf") ? 3 : 0;
}

/* Returns how many bytes it consumed. Two bytes of UTF-16 become at most three of UTF-8. */
static size_t convert_utf16(tl_decoder *decoder, const uint8_t *bytes, size_t size, bool last,
                            tl_buffer *out)
{
    if (!tl_buffer_reserve(out, size + size / 2 + 1))
        return 0;
    iconv_t converter = iconv_open("UTF-8", decoder->utf16);
    if ((intptr_t)converter == -1) {
        decoder->status = tl_fail(&decoder->error, TL_ERR_UNSUPPORTED,
                                  "iconv cannot convert %s here (%s); save the file as UTF-8",
                                  decoder->utf16, strerror(errno));
        return 0;
    }
    char *from = (char *)bytes, *to = (char *)out->bytes + out->size;
    size_t left = size, space = out->capacity - out->size;
    /* EINVAL means that the input ends within a character, which later input may complete. */
    if (iconv(converter, &from, &left, &to, &space) == (size_t)-1 && (errno != EINVAL || last))
        decoder->status =
            tl_fail(&decoder->error, TL_ERR_MALFORMED,
                    "the file starts as %s, but is damaged or cut short here", decoder->utf16);
    iconv_close(converter);
    out->size = out->capacity - space;
    return size - left;
}

static void normalize_line_ends(tl_decoder *decoder, tl_buffer *text, size_t from)
{
    if (from == text->size ||
        (!decoder->after_cr && !memchr(text->bytes + from, '\r', text->size - from)))
        return;
    size_t kept = from;
    for (size_t i = from; i < text->size; i++) {
        uint8_t byte = text->bytes[i];
        if (byte != '\n' || !decoder->after_cr)
            text->bytes[kept++] = byte == '\r' ? '\n' : byte;
        decoder->after_cr = byte == '\r';
    }
    text->size = kept;
}

size_t tl_decode(tl_decoder *decoder, const uint8_t *bytes, size_t size, bool last, tl_buffer *out)
{
    if (size == 0 || (!decoder->started && size < LONGEST_MARK && !last))
        return 0;
    size_t mark = decoder->started ? 0 : read_byte_order_mark(decoder, bytes, size);
    if (decoder->status != TL_OK)
        return 0;

    size_t consumed = size - mark, from = out->size;
    if (decoder->utf16)
        consumed = convert_utf16(decoder, bytes + mark, consumed, last, out);
    else
        tl_buffer_append(out, bytes + mark, consumed);
    normalize_line_ends(decoder, out, from);
    return mark + consumed;
}

tl_status tl_decode_text(const void *bytes, size_t size, tl_buffer *out, tl_error *err)
{
    tl_decoder decoder = {0};
    tl_decode(&decoder, bytes, size, true, out);
    return tl_fail(err, decoder.status, "%s", decoder.error.message);
}
