/* The text of a world file, on its way through the stages of reading. */
#pragma once

#include "base/base.h"
#include "base/buffer.h"

#include <yaml.h>

/* What indentation turns into when it is copied from a web page. */
#define TL_NO_BREAK_SPACE "\xc2\xa0"
#define TL_NO_BREAK_SPACE_CAUSE                                                                    \
    "a no-break space (U+00A0) is used for indentation: use plain spaces"

typedef struct tl_source {
    tl_buffer text; /* UTF-8 with LF line ends and no NUL, but for one behind its `size` bytes */
    bool is_json;
    tl_limits limits;
    tl_faults *faults;
    tl_status status; /* of the first fault */
    tl_error *err;
} tl_source;

typedef struct tl_place {
    uint32_t line, column; /* from 1, in characters */
} tl_place;

static inline tl_place tl_place_of_mark(yaml_mark_t mark)
{
    return (tl_place){(uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

tl_place tl_place_of_byte(const tl_source *source, size_t offset);

/* These return false, for the caller to pass on when the fault leaves nothing more to read. */
bool tl_source_fault(tl_source *source, tl_place place, tl_status status, const char *format, ...)
    TL_PRINTF(4, 5);
bool tl_source_out_of_memory(tl_source *source);
bool tl_source_too_large(tl_source *source);
bool tl_source_syntax_fault(tl_source *source, const yaml_parser_t *parser);

/* The stages, in order. Each returns false if the next cannot go on. */
bool tl_source_decode(tl_source *source, const void *bytes, size_t size);
bool tl_source_adapt(tl_source *source);
bool tl_source_compose(tl_source *source, tl_arena *arena, tl_value *out);
