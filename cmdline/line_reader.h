/* The lines of a script, in UTF-8, each handed over as soon as it has arrived. */
#pragma once

#include "formats/text/decoder.h"

enum { TL_MAX_LINE = 16 << 20 }; /* bytes, as for a backend's packet */

/* Start from zero, with `descriptor` set. */
typedef struct tl_line_reader {
    int descriptor;
    bool nonblocking;
    int read_errno;       /* an errno, once reading has failed */
    uint64_t line_number; /* of the last line handed over, from 1 */

    tl_decoder decoder;
    tl_buffer raw, text; /* read but not yet decoded; decoded */
    size_t next;         /* where in `text` the next line starts */
    bool ended;
} tl_line_reader;

/* Valid until the next line is asked for. Of one that is too long, only its start is kept. */
typedef struct tl_line {
    const char *text; /* without its line end, and not ended by a NUL */
    size_t size;
    bool too_long;
    const char *decoding_error; /* set on the last line if the input cannot be decoded further */
} tl_line;

/* Skips blank lines and comments. False once `ended`, on a `failure`, and in place of waiting. */
bool tl_line_reader_next(tl_line_reader *lines, tl_line *line);
void tl_line_reader_release(tl_line_reader *lines); /* leaves the descriptor open */

tl_status tl_line_check(tl_line line, tl_error *err);

/* The line as one JSON value. */
tl_status tl_line_parse_json(tl_line line, tl_arena *arena, uint32_t nesting, tl_value *out,
                             tl_error *err);
