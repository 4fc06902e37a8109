/* Numbers, texts and values as the bytes that are stored: the same on every machine. */
#pragma once

#include "auth/expiry_ranges.h"
#include "storage/store.h"

/* Little-endian. */
static inline void tl_write_little_endian(uint8_t *out, uint64_t word, size_t size)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(word >> 8 * i);
}

static inline uint64_t tl_read_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++)
        word |= (uint64_t)bytes[i] << 8 * i;
    return word;
}

void tl_record_write_varint(tl_buffer *out, uint64_t count); /* seven bits a byte, lowest first */
void tl_record_write_double(tl_buffer *out, double number);
void tl_record_write_float(tl_buffer *out, float number);
void tl_record_write_bytes(tl_buffer *out, tl_bytes bytes);
void tl_record_write_text(tl_buffer *out, const char *text);
void tl_record_write_expiries(tl_buffer *out, const tl_expiry_ranges *expiries);

/* Unlike MessagePack, this keeps TL_PLAIN and the null of a JSON file, as a world file needs. */
void tl_record_write_value(tl_buffer *out, const tl_value *value);

/* Past the end, or past anything unsound, `failed` is set and all that is taken is empty. So take
 * a whole record, then ask once. What is taken borrows from the bytes and the arena. */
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
void tl_record_read_expiries(tl_record_reader *in,
                             tl_expiry_ranges *out); /* all the rest; they add to `out` */

static inline bool tl_record_has_more(const tl_record_reader *in)
{
    return in->rest.size > 0;
}
