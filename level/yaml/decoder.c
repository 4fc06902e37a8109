#include "level/yaml/decoder.h"

#include <errno.h>

enum { LONGEST_MARK = 4, NOT_UTF8 = 0xff };

/* Without a mark, the zero half of the first character, which is ASCII in any of our files, tells
 * UTF-16. Returns the size of the mark. */
static size_t choose_encoding(tl_decoder *decoder, const uint8_t *bytes, size_t size)
{
    static const struct {
        const char *mark;
        size_t size, unit;
        const char *name;
    } marked[] = {{"\xef\xbb\xbf", 3, 1, "UTF-8"},
                  {"\xff\xfe\0\0", 4, 4, "UTF-32LE"},
                  {"\0\0\xfe\xff", 4, 4, "UTF-32BE"},
                  {"\xff\xfe", 2, 2, "UTF-16LE"},
                  {"\xfe\xff", 2, 2, "UTF-16BE"}};

    for (size_t i = 0; i < sizeof marked / sizeof *marked; i++) {
        if (size >= marked[i].size && memcmp(bytes, marked[i].mark, marked[i].size) == 0) {
            *decoder = (tl_decoder){.encoding = marked[i].name, .unit = marked[i].unit};
            return marked[i].size;
        }
    }
    if (size >= 2 && !bytes[0] != !bytes[1])
        *decoder = (tl_decoder){.encoding = bytes[0] ? "UTF-16LE" : "UTF-16BE", .unit = 2};
    else
        *decoder = (tl_decoder){.encoding = "UTF-8", .unit = 1};
    return 0;
}

static size_t start(tl_decoder *decoder, const uint8_t *bytes, size_t size)
{
    size_t mark = choose_encoding(decoder, bytes, size);
    if (decoder->unit == 1)
        return mark;
    decoder->converter = iconv_open("UTF-8", decoder->encoding);
    if ((intptr_t)decoder->converter == -1)
        decoder->unit = 1; /* the bytes pass as they are, and their NULs are refused */
    return mark;
}

static size_t convert(tl_decoder *decoder, const uint8_t *bytes, size_t size, bool last,
                      tl_buffer *out)
{
    char *from = (char *)bytes;
    size_t left = size;
    while (left > 0 && tl_buffer_reserve(out, left + left / 2 + 1)) {
        char *to = (char *)out->bytes + out->size;
        size_t room = out->capacity - out->size;
        bool stopped = iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1;
        out->size = out->capacity - room;
        if (!stopped || (errno == EINVAL && !last))
            break;
        size_t skipped = left < decoder->unit ? left : decoder->unit;
        from += skipped;
        left -= skipped;
        tl_buffer_append_byte(out, NOT_UTF8);
    }
    return size - left;
}

static void unify_line_ends(tl_decoder *decoder, tl_buffer *text, size_t from)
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
    if (size == 0 || (!decoder->encoding && size < LONGEST_MARK && !last))
        return 0;
    size_t taken = decoder->encoding ? 0 : start(decoder, bytes, size), from = out->size;
    if (decoder->unit > 1) {
        taken += convert(decoder, bytes + taken, size - taken, last, out);
    } else {
        tl_buffer_append(out, bytes + taken, size - taken);
        taken = size;
    }
    unify_line_ends(decoder, out, from);
    return taken;
}

void tl_decoder_close(tl_decoder *decoder)
{
    if (decoder->unit > 1)
        iconv_close(decoder->converter);
    *decoder = (tl_decoder){0};
}
