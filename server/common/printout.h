/* Text that is printed into memory. */
#pragma once

#include "common/log.h"
#include "common/memory.h"
#include <stdio.h>

typedef struct tl_printout {
    char *text; /* once the stream is closed; free it */
    size_t size;
    FILE *stream;
} tl_printout;

static inline FILE *tl_printout_open(tl_printout *printout)
{
    return printout->stream = tl_must_alloc(open_memstream(&printout->text, &printout->size));
}

static inline char *tl_printout_close(tl_printout *printout)
{
    (void)fclose(printout->stream);
    return tl_must_alloc(printout->text);
}

/* Closes and frees a file's list of faults and warnings. */
static inline void tl_printout_log(tl_printout *printout, bool sound)
{
    tl_log_lines(sound ? TL_LOG_WARNING : TL_LOG_ERROR, tl_printout_close(printout));
    free(printout->text);
}
