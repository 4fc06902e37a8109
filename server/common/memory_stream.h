/* Text that is printed into memory. */
#pragma once

#include "common/log.h"
#include "common/memory.h"
#include <stdio.h>

typedef struct tl_memory_stream {
    char *text; /* once the stream is closed; free it */
    size_t size;
    FILE *stream;
} tl_memory_stream;

static inline FILE *tl_memory_stream_open(tl_memory_stream *memory)
{
    return memory->stream = tl_must_alloc(open_memstream(&memory->text, &memory->size));
}

static inline char *tl_memory_stream_close(tl_memory_stream *memory)
{
    (void)fclose(memory->stream);
    return tl_must_alloc(memory->text);
}

/* Closes and frees a file's list of faults and warnings. */
static inline void tl_memory_stream_log_faults(tl_memory_stream *memory, bool is_valid)
{
    tl_log_lines(is_valid ? TL_LOG_WARNING : TL_LOG_ERROR, tl_memory_stream_close(memory));
    free(memory->text);
}
