#include "cmdline/line_reader.h"

#include "base/base.h"
#include "formats/wire.h"
#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { CHUNK = 1 << 16 };

static void drop_front(tl_buffer *buffer, size_t size)
{
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

/* fread() would wait for a whole chunk from a writer that is waiting for our reply. */
static bool read_more(tl_line_reader *reader)
{
    tl_buffer *raw = &reader->raw;
    if (reader->nonblocking && poll(&(struct pollfd){reader->descriptor, POLLIN, 0}, 1, 0) <= 0)
        return false;
    if (tl_buffer_reserve(raw, CHUNK) && tl_buffer_reserve(&reader->text, 1)) {
        ssize_t got = read(reader->descriptor, raw->bytes + raw->size, CHUNK);
        if (got < 0 && errno != EINTR)
            reader->read_errno = errno;
        raw->size += got > 0 ? (size_t)got : 0;
        reader->ended = got == 0;
        drop_front(
            raw, tl_decode(&reader->decoder, raw->bytes, raw->size, reader->ended, &reader->text));
        /* The input ends where it cannot be decoded. The extra byte ensures that a last line exists
         * to carry the error. */
        if (reader->decoder.status != TL_OK) {
            tl_buffer_append_byte(&reader->text, '?');
            reader->ended = true;
        }
    }
    if (raw->failed || reader->text.failed)
        reader->read_errno = ENOMEM;
    return reader->read_errno == 0;
}

/* Reads until the next line is complete. Returns false if reading fails or would block. */
static bool find_line_end(tl_line_reader *reader, size_t *end)
{
    tl_buffer *text = &reader->text;
    for (size_t from = reader->next;;) {
        const uint8_t *found =
            from < text->size ? memchr(text->bytes + from, '\n', text->size - from) : NULL;
        if (found || reader->ended) {
            *end = found ? (size_t)(found - text->bytes) : text->size;
            return true;
        }
        drop_front(text, reader->next);
        reader->next = 0;
        if (text->size > TL_MAX_LINE)
            text->size = TL_MAX_LINE + 1;
        from = text->size;
        if (!read_more(reader))
            return false;
    }
}

static bool next_line(tl_line_reader *reader, tl_line *line)
{
    size_t end;
    if (!find_line_end(reader, &end) || reader->next >= reader->text.size)
        return false;
    size_t size = end - reader->next;
    *line =
        (tl_line){(const char *)reader->text.bytes + reader->next, size, size > TL_MAX_LINE, NULL};
    if (end == reader->text.size && reader->decoder.status != TL_OK)
        line->decoding_error = reader->decoder.error.message;
    reader->next = end + 1;
    reader->line_number++;
    return true;
}

static bool is_blank_or_comment(tl_line line)
{
    size_t at = 0;
    while (at < line.size && (line.text[at] == ' ' || line.text[at] == '\t'))
        at++;
    return at < line.size ? line.text[at] == '#' : !line.too_long;
}

bool tl_line_reader_next(tl_line_reader *reader, tl_line *line)
{
    while (next_line(reader, line)) {
        /* Scripts joined with cat can have a byte order mark at the start of each original file. */
        if (line->size >= 3 && memcmp(line->text, "\xef\xbb\xbf", 3) == 0)
            *line = (tl_line){line->text + 3, line->size - 3, line->too_long, line->decoding_error};
        if (line->decoding_error || !is_blank_or_comment(*line))
            return true;
    }
    return false;
}

void tl_line_reader_release(tl_line_reader *reader)
{
    tl_buffer_release(&reader->raw);
    tl_buffer_release(&reader->text);
}

tl_status tl_line_check(tl_line line, tl_error *err)
{
    if (line.decoding_error)
        return tl_fail(err, TL_ERR_MALFORMED, "%s", line.decoding_error);
    if (line.too_long)
        return tl_fail(err, TL_ERR_LIMIT, "the line is longer than the limit of %d MiB",
                       TL_MAX_LINE >> 20);
    return TL_OK;
}

tl_status tl_line_parse_json(tl_line line, tl_arena *arena, uint32_t nesting, tl_value *out,
                             tl_error *err)
{
    tl_status status = tl_line_check(line, err);
    if (status == TL_OK)
        status = tl_json_read_within(arena, line.text, line.size, nesting, out, err);
    /* Pretty-printed JSON has an opening bracket at the end of a line. */
    if (status == TL_ERR_MALFORMED &&
        (line.text[line.size - 1] == '{' || line.text[line.size - 1] == '['))
        return tl_fail(err, status,
                       "invalid JSON: a command, or an array of them, must be on one line");
    return status;
}
