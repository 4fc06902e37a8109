/* A FILE that prints into memory, for code that collects text with fprintf. It has no shared
 * state. */
#pragma once

#include "common/log.h"
#include "common/memory.h"
#include <stdio.h>

typedef struct tl_memory_stream {
    char *text; /* valid once the stream is closed; the caller frees it */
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

/* Logs a world file's faults and warnings from the stream, and then closes and frees the stream. */
static inline void tl_memory_stream_log_faults(tl_memory_stream *memory, bool is_valid)
{
    tl_log_lines(is_valid ? TL_LOG_WARNING : TL_LOG_ERROR, tl_memory_stream_close(memory));
    free(memory->text);
}
