#include "cli/lines.h"

#include <errno.h>
#include <unistd.h>

enum { CHUNK = 1 << 16 };

static void drop_front(tl_buffer *buffer, size_t size)
{
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

/* read(), because fread() would wait for a whole chunk from someone who waits for our answer. */
static bool read_more(tl_lines *lines)
{
    tl_buffer *raw = &lines->raw;
    if (tl_buffer_reserve(raw, CHUNK) && tl_buffer_reserve(&lines->text, 1)) {
        ssize_t got = read(lines->descriptor, raw->bytes + raw->size, CHUNK);
        if (got < 0 && errno != EINTR)
            lines->failure = errno;
        raw->size += got > 0 ? (size_t)got : 0;
        lines->ended = got == 0;
        drop_front(raw,
                   tl_decode(&lines->decoder, raw->bytes, raw->size, lines->ended, &lines->text));
    }
    if (raw->failed || lines->text.failed)
        lines->failure = ENOMEM;
    return lines->failure == 0;
}

/* Where the next line ends, reading on until it does. False on a failure. */
static bool find_end(tl_lines *lines, size_t *end)
{
    tl_buffer *text = &lines->text;
    for (size_t from = lines->next;;) {
        const uint8_t *found =
            from < text->size ? memchr(text->bytes + from, '\n', text->size - from) : NULL;
        if (found || lines->ended) {
            *end = found ? (size_t)(found - text->bytes) : text->size;
            return true;
        }
        drop_front(text, lines->next);
        lines->next = 0;
        if (text->size > TL_MAX_LINE)
            text->size = TL_MAX_LINE + 1;
        from = text->size;
        if (!read_more(lines))
            return false;
    }
}

bool tl_lines_next(tl_lines *lines, tl_line *line)
{
    size_t end;
    if (!find_end(lines, &end) || lines->next >= lines->text.size)
        return false;
    size_t size = end - lines->next;
    *line = (tl_line){(const char *)lines->text.bytes + lines->next, size, size > TL_MAX_LINE};
    lines->next = end + 1;
    lines->number++;
    return true;
}

void tl_lines_release(tl_lines *lines)
{
    tl_decoder_close(&lines->decoder);
    tl_buffer_release(&lines->raw);
    tl_buffer_release(&lines->text);
}
