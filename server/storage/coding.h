/* Numbers, texts and values as the bytes that are stored: the same on every machine. */
#pragma once

#include "auth/expiry_ranges.h"
#include "storage/store.h"

/* Little-endian. */
static inline void tl_store_word(uint8_t *out, uint64_t word, size_t size)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(word >> 8 * i);
}

static inline uint64_t tl_load_word(const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++)
        word |= (uint64_t)bytes[i] << 8 * i;
    return word;
}

void tl_put_count(tl_buffer *out, uint64_t count); /* seven bits a byte, lowest first */
void tl_put_double(tl_buffer *out, double number);
void tl_put_float(tl_buffer *out, float number);
void tl_put_bytes(tl_buffer *out, tl_bytes bytes);
void tl_put_text(tl_buffer *out, const char *text);
void tl_put_expiries(tl_buffer *out, const tl_expiry_ranges *expiries);

/* Unlike MessagePack, this keeps TL_PLAIN and the null of a JSON file, as a world file needs. */
void tl_put_value(tl_buffer *out, const tl_value *value);

/* Past the end, or past anything unsound, `failed` is set and all that is taken is empty. So take
 * a whole record, then ask once. What is taken borrows from the bytes and the arena. */
typedef struct tl_taker {
    tl_bytes rest;
    bool failed;
} tl_taker;

uint8_t tl_take_byte(tl_taker *in);
uint64_t tl_take_count(tl_taker *in);
double tl_take_double(tl_taker *in);
float tl_take_float(tl_taker *in);
tl_bytes tl_take_bytes(tl_taker *in);
const char *tl_take_text(tl_taker *in);
tl_value tl_take_value(tl_taker *in, tl_arena *arena);
void tl_take_expiries(tl_taker *in, tl_expiry_ranges *out); /* all the rest; they add to `out` */

static inline bool tl_has_more(const tl_taker *in)
{
    return in->rest.size > 0;
}
