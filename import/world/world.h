/* The text of world files: writing a new one, and editing one that exists. */
#pragma once

#include "import/things.h"

/* If it does not, `at` and `err` get its first fault. */
bool tl_world_loads(tl_job *job, const tl_value *world, tl_value *at, tl_error *err);

typedef struct tl_writer {
    tl_buffer *text;
    bool json;
    uint32_t indent; /* of the key or item that is being written */
    uint32_t column; /* from 0 */
} tl_writer;

void tl_write_word(tl_writer *writer, const char *word);
void tl_write_line(tl_writer *writer, uint32_t indent); /* starts one */
void tl_write_value(tl_writer *writer, const tl_value *value);

/* With `block`, it may use YAML's indented forms, which cannot stand within brackets. */
void tl_write_member(tl_writer *writer, const char *key, const tl_value *value, bool block);
void tl_write_block_item(tl_writer *writer, const tl_value *item); /* on a new line, after "- " */

void tl_write_world(tl_buffer *text, const tl_value *world, bool json);

/* Where a value stands in the text of a file. A map's children are its keys and values in turn. */
typedef struct tl_span {
    tl_kind kind;      /* TL_LIST, TL_MAP, TL_TEXT, or TL_NULL for an alias */
    bool bracketed;    /* it has brackets of its own */
    size_t start, end; /* bytes */
    const char *text;
    struct tl_span *first, *last, *next;
} tl_span;

/* Of a file that tl_parse_world has taken. NULL if it holds no map. */
const tl_span *tl_outline(tl_job *job, const tl_job_file *text, bool *is_json);

/* Writes the world of --merge with the level's geometry, and returns what to say of the changes. */
const char *tl_merge(tl_job *job, const tl_value *level, tl_buffer *out);
