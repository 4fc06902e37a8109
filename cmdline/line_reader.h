/* Reads a script of commands from a file descriptor and returns each line, in UTF-8, as soon as it
 * has arrived. A reader belongs to one thread. Its memory is bounded by TL_MAX_LINE. */
#pragma once

#include "formats/text/decoder.h"

enum { TL_MAX_LINE = 16 << 20 }; /* bytes; the same limit as for a backend's packet */

/* Zero-initialise it, then set `descriptor`. Reads block unless `nonblocking` is set. */
typedef struct tl_line_reader {
    int descriptor;
    bool nonblocking;
    int read_errno;       /* nonzero once reading has failed */
    uint64_t line_number; /* of the last line that was returned, from 1 */

    tl_decoder decoder;
    tl_buffer raw, text; /* the input before and after decoding */
    size_t next;         /* where in `text` the next line starts */
    bool ended;
} tl_line_reader;

/* A line is valid until the next one is requested. If it is too long, only its start is kept. */
typedef struct tl_line {
    const char *text; /* without the line end, and not NUL-terminated */
    size_t size;
    bool too_long;
    const char *decoding_error; /* set on the last line if the input cannot be decoded further */
} tl_line;

/* Gets the next line that is not blank or a comment. Returns false at the end of the input, when
 * reading fails, or when a nonblocking reader would have to wait. */
bool tl_line_reader_next(tl_line_reader *reader, tl_line *line);
void tl_line_reader_release(tl_line_reader *reader); /* leaves the descriptor open */

/* Fails if the line is too long or could not be decoded. */
tl_status tl_line_check(tl_line line, tl_error *err);

/* Checks the line and parses it as one JSON value. */
tl_status tl_line_parse_json(tl_line line, tl_arena *arena, uint32_t nesting, tl_value *out,
                             tl_error *err);
