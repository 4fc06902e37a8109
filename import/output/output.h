/* Produces the text of a world file, either new or merged into an existing one. No shared state. */
#pragma once

#include "import/model/logic.h"

typedef struct tl_world_writer {
    tl_buffer *text;
    bool json;
    uint32_t indent; /* of the key or item that is being written */
    uint32_t column; /* from 0 */
} tl_world_writer;

void tl_write_raw(tl_world_writer *writer, const char *text);
void tl_write_newline(tl_world_writer *writer, uint32_t indent);
void tl_write_value(tl_world_writer *writer, const tl_value *value);

/* `block` allows YAML's indented block style, which is not valid inside brackets. */
void tl_write_member(tl_world_writer *writer, const char *key, const tl_value *value, bool block);
/* Writes the item on a new line, after "- ". */
void tl_write_block_item(tl_world_writer *writer, const tl_value *item);

void tl_write_world(tl_buffer *text, const tl_value *world, bool json);

/* The extent of a value in a file's text. A map's children alternate between keys and values. */
typedef struct tl_text_span {
    tl_kind kind;      /* TL_LIST, TL_MAP, TL_TEXT, or TL_NULL for an alias */
    bool is_flow;      /* it is written in [] or {} */
    size_t start, end; /* bytes */
    const char *text;
    struct tl_text_span *first, *last, *next;
} tl_text_span;

/* Returns the top-level map of a text that tl_parse_yaml has accepted, or NULL if it has none. */
const tl_text_span *tl_parse_spans(tl_import_ctx *ctx, const tl_import_file *text, bool *is_json);

/* The world file that --merge names. */
typedef struct tl_merge_base {
    const tl_import_file *file;
    tl_import_file text; /* decoded, and ending in a line break */
    tl_value world;
} tl_merge_base;

tl_merge_base tl_merge_read_base(tl_import_ctx *ctx);

/* Writes the --merge file, updated from the source map. Returns the summary's lines. */
const char *tl_merge_into_world(tl_import_ctx *ctx, const tl_merge_base *base,
                                const tl_value *imported, tl_buffer *out);
