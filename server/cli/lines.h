/* The lines of a file or pipe, in UTF-8, each handed over as soon as it has arrived. */
#ifndef TL_LINES_H
#define TL_LINES_H

#include "formats/decoder.h"

enum { TL_MAX_LINE = 16 << 20 }; /* bytes, as for a backend's packet */

/* Start from zero, with `descriptor` set. */
typedef struct tl_lines {
    int descriptor;
    int failure;     /* an errno, once reading has failed */
    uint64_t number; /* of the last line handed over, from 1 */

    tl_decoder decoder;
    tl_buffer raw, text; /* read but not yet decoded; decoded */
    size_t next;         /* where in `text` the next line starts */
    bool ended;
} tl_lines;

/* Valid until the next line is asked for. Of one that is too long, only its start is kept. */
typedef struct tl_line {
    const char *text; /* without its line end, and not ended by a NUL */
    size_t size;
    bool too_long;
} tl_line;

bool tl_lines_next(tl_lines *lines, tl_line *line); /* false at the end, or on a failure */
void tl_lines_release(tl_lines *lines);             /* leaves the descriptor open */

#endif
