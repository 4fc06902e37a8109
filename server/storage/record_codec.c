#include "storage/record_codec.h"

#include "base/base.h"

/* These numbers are stored. */
enum { BLANK, NULL_OF_JSON, NO, YES, INTEGER, NUMBER, TEXT, PLAIN, BYTES, LIST, MAP };

enum { MAX_COUNT_SIZE = 10, MAX_DEPTH = 512 };

void tl_record_write_varint(tl_buffer *out, uint64_t count)
{
    tl_buffer_reserve(out, MAX_COUNT_SIZE);
    uint8_t *at = out->bytes + out->size;
    for (; count >= 0x80; count >>= 7)
        *at++ = (uint8_t)(count | 0x80);
    *at++ = (uint8_t)count;
    out->size = (size_t)(at - out->bytes);
}

static inline void put_word(tl_buffer *out, uint64_t word, size_t size)
{
    uint8_t bytes[sizeof word];
    tl_write_little_endian(bytes, word, size);
    tl_buffer_append(out, bytes, size);
}

void tl_record_write_double(tl_buffer *out, double number)
{
    uint64_t word;
    memcpy(&word, &number, sizeof word);
    put_word(out, word, sizeof word);
}

void tl_record_write_float(tl_buffer *out, float number)
{
    uint32_t word;
    memcpy(&word, &number, sizeof word);
    put_word(out, word, sizeof word);
}

void tl_record_write_bytes(tl_buffer *out, tl_bytes bytes)
{
    tl_record_write_varint(out, bytes.size);
    tl_buffer_append(out, bytes.at, bytes.size);
}

/* With its NUL, so that it can be read in place. */
static void put_sized_text(tl_buffer *out, const char *text, size_t size)
{
    tl_record_write_bytes(out, (tl_bytes){(const uint8_t *)text, size});
    tl_buffer_append_byte(out, 0);
}

void tl_record_write_text(tl_buffer *out, const char *text)
{
    put_sized_text(out, text, strlen(text));
}

void tl_record_write_value(tl_buffer *out, const tl_value *value)
{
    switch (value->kind) {
    case TL_NULL:
        tl_buffer_append_byte(out, value->boolean ? NULL_OF_JSON : BLANK);
        break;
    case TL_BOOL:
        tl_buffer_append_byte(out, value->boolean ? YES : NO);
        break;
    case TL_INT:
        tl_buffer_append_byte(out, INTEGER);
        tl_record_write_varint(out, (uint64_t)value->integer);
        break;
    case TL_FLOAT:
        tl_buffer_append_byte(out, NUMBER);
        tl_record_write_double(out, value->number);
        break;
    case TL_TEXT:
    case TL_PLAIN:
        tl_buffer_append_byte(out, value->kind == TL_TEXT ? TEXT : PLAIN);
        put_sized_text(out, value->text, value->size);
        break;
    case TL_BYTES:
        tl_buffer_append_byte(out, BYTES);
        tl_record_write_bytes(out, (tl_bytes){value->bytes, value->size});
        break;
    case TL_LIST:
        tl_buffer_append_byte(out, LIST);
        tl_record_write_varint(out, value->size);
        for (uint32_t i = 0; i < value->size; i++)
            tl_record_write_value(out, &value->items[i]);
        break;
    case TL_MAP:
        tl_buffer_append_byte(out, MAP);
        tl_record_write_varint(out, value->size);
        for (uint32_t i = 0; i < value->size; i++) {
            put_sized_text(out, value->members[i].key.text, value->members[i].key.size);
            tl_record_write_value(out, &value->members[i].value);
        }
        break;
    }
}

static void fail(tl_record_reader *in)
{
    *in = (tl_record_reader){.failed = true};
}

static const uint8_t *take(tl_record_reader *in, uint64_t size)
{
    if (size > in->rest.size || in->failed) {
        fail(in);
        return NULL;
    }
    const uint8_t *at = in->rest.at;
    in->rest = (tl_bytes){at + size, in->rest.size - size};
    return at;
}

static uint64_t take_word(tl_record_reader *in, size_t size)
{
    const uint8_t *at = take(in, size);
    return at ? tl_read_little_endian(at, size) : 0;
}

uint8_t tl_record_read_byte(tl_record_reader *in)
{
    return (uint8_t)take_word(in, 1);
}

uint64_t tl_record_read_varint(tl_record_reader *in)
{
    uint64_t count = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = tl_record_read_byte(in);
        count |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return in->failed ? 0 : count;
    }
    fail(in);
    return 0;
}

double tl_record_read_double(tl_record_reader *in)
{
    uint64_t word = take_word(in, sizeof word);
    double number;
    memcpy(&number, &word, sizeof number);
    return number;
}

float tl_record_read_float(tl_record_reader *in)
{
    uint32_t word = (uint32_t)take_word(in, sizeof word);
    float number;
    memcpy(&number, &word, sizeof number);
    return number;
}

/* Of things that take at least a byte each. */
static uint32_t take_size(tl_record_reader *in)
{
    uint64_t size = tl_record_read_varint(in);
    if (size <= in->rest.size && size <= UINT32_MAX)
        return (uint32_t)size;
    fail(in);
    return 0;
}

tl_bytes tl_record_read_bytes(tl_record_reader *in)
{
    size_t size = take_size(in);
    return (tl_bytes){take(in, size), size};
}

static tl_value take_text(tl_record_reader *in, tl_kind kind)
{
    tl_bytes bytes = tl_record_read_bytes(in);
    if (tl_record_read_byte(in) != 0)
        fail(in);
    if (in->failed)
        return tl_text("");
    return (tl_value){kind, (uint32_t)bytes.size, .text = (const char *)bytes.at};
}

const char *tl_record_read_text(tl_record_reader *in)
{
    return take_text(in, TL_TEXT).text;
}

static tl_value take_value(tl_record_reader *in, tl_arena *arena, int depth);

static tl_value take_list(tl_record_reader *in, tl_arena *arena, int depth)
{
    uint32_t size = take_size(in);
    tl_value *items = tl_arena_alloc(arena, size * sizeof *items);
    for (uint32_t i = 0; i < size && !in->failed; i++)
        items[i] = take_value(in, arena, depth);
    return in->failed || size == 0 ? tl_list() : (tl_value){TL_LIST, size, .items = items};
}

static tl_value take_map(tl_record_reader *in, tl_arena *arena, int depth)
{
    uint32_t size = take_size(in);
    tl_member *members = tl_arena_alloc(arena, size * sizeof *members);
    for (uint32_t i = 0; i < size && !in->failed; i++) {
        members[i].key = take_text(in, TL_TEXT);
        members[i].value = take_value(in, arena, depth);
    }
    return in->failed || size == 0 ? tl_map() : (tl_value){TL_MAP, size, .members = members};
}

static tl_value take_value(tl_record_reader *in, tl_arena *arena, int depth)
{
    int form = depth < MAX_DEPTH ? tl_record_read_byte(in) : -1;
    switch (form) {
    case BLANK:
    case NULL_OF_JSON:
        return (tl_value){TL_NULL, .boolean = form == NULL_OF_JSON};
    case NO:
    case YES:
        return tl_bool(form == YES);
    case INTEGER:
        return tl_int((int64_t)tl_record_read_varint(in));
    case NUMBER:
        return tl_float(tl_record_read_double(in));
    case TEXT:
    case PLAIN:
        return take_text(in, form == TEXT ? TL_TEXT : TL_PLAIN);
    case BYTES: {
        tl_bytes bytes = tl_record_read_bytes(in);
        return (tl_value){TL_BYTES, (uint32_t)bytes.size, .bytes = bytes.at};
    }
    case LIST:
        return take_list(in, arena, depth + 1);
    case MAP:
        return take_map(in, arena, depth + 1);
    default:
        fail(in);
        return tl_null();
    }
}

tl_value tl_record_read_value(tl_record_reader *in, tl_arena *arena)
{
    return take_value(in, arena, 0);
}

void tl_record_write_expiries(tl_buffer *out, const tl_expiry_ranges *expiries)
{
    for (size_t i = 0; i < expiries->count; i++) {
        tl_record_write_double(out, expiries->ranges[i].first);
        tl_record_write_double(out, expiries->ranges[i].last);
    }
}

void tl_record_read_expiries(tl_record_reader *in, tl_expiry_ranges *out)
{
    while (tl_record_has_more(in)) {
        double first = tl_record_read_double(in);
        tl_expiry_ranges_add(out, (tl_time_range){first, tl_record_read_double(in)});
    }
}
