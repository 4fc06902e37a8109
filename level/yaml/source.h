/* The stages that parse a world file's YAML or JSON, and the state that they share. A source
 * belongs to the call that reads the file. Every stage keeps each value on its original line, so
 * that faults point at what the user wrote. */
#pragma once

#include "base/base.h"
#include "base/buffer.h"

#include <yaml.h>

/* Indentation that is copied from a web page often consists of these. */
#define TL_NO_BREAK_SPACE "\xc2\xa0"
#define TL_NO_BREAK_SPACE_CAUSE                                                                    \
    "a no-break space (U+00A0) is used for indentation: use plain spaces"

typedef struct tl_yaml_source {
    tl_buffer text; /* UTF-8 with LF line ends; its only NUL follows its `size` bytes */
    bool is_json;
    tl_limits limits;
    tl_faults *faults;
    tl_status status; /* of the first fault */
    tl_error *err;
} tl_yaml_source;

typedef struct tl_yaml_position {
    uint32_t line, column; /* from 1, in characters */
} tl_yaml_position;

static inline tl_yaml_position tl_yaml_mark_position(yaml_mark_t mark)
{
    return (tl_yaml_position){(uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static inline tl_yaml_position tl_yaml_value_position(const tl_value *value)
{
    return (tl_yaml_position){value->line, value->column};
}

tl_yaml_position tl_yaml_byte_position(const tl_yaml_source *source, size_t offset);

/* These report a fault and return false, for the caller to return if it cannot continue. */
bool tl_yaml_fault(tl_yaml_source *source, tl_yaml_position position, tl_status status,
                   const char *format, ...) TL_PRINTF(4, 5);
bool tl_yaml_out_of_memory(tl_yaml_source *source);
bool tl_yaml_too_large(tl_yaml_source *source);
bool tl_yaml_syntax_fault(tl_yaml_source *source, const yaml_parser_t *parser);

/* These are the stages, in order. Each returns false if the next one cannot run. */
bool tl_yaml_decode(tl_yaml_source *source, const void *bytes, size_t size);
bool tl_yaml_preprocess(tl_yaml_source *source);
bool tl_yaml_compose(tl_yaml_source *source, tl_arena *arena, tl_value *out);

/* Builds a map for tl_yaml_compose. It reports duplicate keys and applies merge keys (<<). A merge
 * key is the only key that is still a TL_PLAIN. This resets `scratch`, and returns false if memory
 * runs out. */
bool tl_yaml_build_map(tl_yaml_source *source, tl_arena *arena, tl_arena *scratch, tl_member *pairs,
                       size_t count, tl_value *map);
