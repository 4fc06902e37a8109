/* The binary encoding of journal records, checkpoints, level blobs and JetStream fragments. It is
 * not MessagePack because the released storage format 1 holds these bytes, and a level blob is
 * identified by their hash. Use MessagePack for anything new. Numbers are little-endian, and a
 * varint has seven bits a byte, lowest first. No shared state. */
#pragma once

#include "common/bytes.h"

void tl_record_write_varint(tl_buffer *out, uint64_t number);
void tl_record_write_double(tl_buffer *out, double number);
void tl_record_write_float(tl_buffer *out, float number);
void tl_record_write_bytes(tl_buffer *out, tl_bytes bytes);
void tl_record_write_text(tl_buffer *out, const char *text);

/* Unlike MessagePack, this keeps unquoted YAML scalars, and tells `null` from a blank value. */
void tl_record_write_value(tl_buffer *out, const tl_value *value);

/* Reading past the end or reading invalid data sets `failed`, and every later read returns an empty
 * result. So read a whole record and check once. Results borrow from the input and the arena. */
typedef struct tl_record_reader {
    tl_bytes rest;
    bool failed;
} tl_record_reader;

uint8_t tl_record_read_byte(tl_record_reader *in);
uint64_t tl_record_read_varint(tl_record_reader *in);
double tl_record_read_double(tl_record_reader *in);
float tl_record_read_float(tl_record_reader *in);
tl_bytes tl_record_read_bytes(tl_record_reader *in);
const char *tl_record_read_text(tl_record_reader *in);
tl_value tl_record_read_value(tl_record_reader *in, tl_arena *arena);

static inline bool tl_record_has_more(const tl_record_reader *in)
{
    return in->rest.size > 0;
}
