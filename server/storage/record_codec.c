#include "storage/record_codec.h"

#include <endian.h>

/* The tag byte that starts each value. These values are on disk: never renumber them. */
enum {
    IMPLICIT_NULL,
    EXPLICIT_NULL,
    FALSE_VALUE,
    TRUE_VALUE,
    INTEGER,
    NUMBER,
    TEXT,
    PLAIN,
    BYTES,
    LIST,
    MAP
};

enum { MAX_VARINT_SIZE = 10, MAX_DEPTH = 512 };

static uint8_t *put_varint(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

void tl_record_write_varint(tl_buffer *out, uint64_t number)
{
    tl_buffer_reserve(out, MAX_VARINT_SIZE);
    out->size = (size_t)(put_varint(out->bytes + out->size, number) - out->bytes);
}

static inline void write_word(tl_buffer *out, uint64_t word, size_t size)
{
    word = htole64(word);
    tl_buffer_append(out, &word, size);
}

void tl_record_write_double(tl_buffer *out, double number)
{
    uint64_t word;
    memcpy(&word, &number, sizeof word);
    write_word(out, word, sizeof word);
}

void tl_record_write_float(tl_buffer *out, float number)
{
    uint32_t word;
    memcpy(&word, &number, sizeof word);
    write_word(out, word, sizeof word);
}

void tl_record_write_bytes(tl_buffer *out, tl_bytes bytes)
{
    tl_record_write_varint(out, bytes.size);
    tl_buffer_append(out, bytes.at, bytes.size);
}

/* A text is stored with its NUL, so that it can be read in place. */
static void write_sized_text(tl_buffer *out, const char *text, size_t size)
{
    tl_record_write_bytes(out, (tl_bytes){(const uint8_t *)text, size});
    tl_buffer_append_byte(out, 0);
}

void tl_record_write_text(tl_buffer *out, const char *text)
{
    write_sized_text(out, text, strlen(text));
}

/* The names of `moves` come by the thousand, so each is written in one step. */
static void write_text_value(tl_buffer *out, const tl_value *value)
{
    size_t size = value->size;
    tl_buffer_reserve(out, 1 + MAX_VARINT_SIZE + size + 1);
    uint8_t *at = out->bytes + out->size;
    *at++ = value->kind == TL_TEXT ? TEXT : PLAIN;
    at = put_varint(at, size);
    at[size] = 0;
    out->size = (size_t)(at + size + 1 - out->bytes);
    memcpy(at, value->text, size);
}

void tl_record_write_value(tl_buffer *out, const tl_value *value)
{
    switch (value->kind) {
    case TL_NULL:
        tl_buffer_append_byte(out, value->boolean ? EXPLICIT_NULL : IMPLICIT_NULL);
        break;
    case TL_BOOL:
        tl_buffer_append_byte(out, value->boolean ? TRUE_VALUE : FALSE_VALUE);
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
        write_text_value(out, value);
        break;
    case TL_BYTES:
        tl_buffer_append_byte(out, BYTES);
        tl_record_write_bytes(out, (tl_bytes){value->bytes, value->size});
        break;
    case TL_LIST:
        tl_buffer_append_byte(out, LIST);
        tl_record_write_varint(out, value->size);
        for (uint32_t i = 0; i < value->size; i++)
            if (value->items[i].kind == TL_TEXT)
                write_text_value(out, &value->items[i]);
            else
                tl_record_write_value(out, &value->items[i]);
        break;
    case TL_MAP:
        tl_buffer_append_byte(out, MAP);
        tl_record_write_varint(out, value->size);
        for (uint32_t i = 0; i < value->size; i++) {
            write_sized_text(out, value->members[i].key.text, value->members[i].key.size);
            tl_record_write_value(out, &value->members[i].value);
        }
        break;
    }
}

static void fail(tl_record_reader *in)
{
    *in = (tl_record_reader){.failed = true};
}

static const uint8_t *read_raw(tl_record_reader *in, uint64_t size)
{
    if (size > in->rest.size || in->failed) {
        fail(in);
        return NULL;
    }
    const uint8_t *at = in->rest.at;
    in->rest = (tl_bytes){at + size, in->rest.size - size};
    return at;
}

static uint64_t read_word(tl_record_reader *in, size_t size)
{
    const uint8_t *at = read_raw(in, size);
    uint64_t word = 0;
    if (at)
        memcpy(&word, at, size);
    return le64toh(word);
}

uint8_t tl_record_read_byte(tl_record_reader *in)
{
    return (uint8_t)read_word(in, 1);
}

uint64_t tl_record_read_varint(tl_record_reader *in)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = tl_record_read_byte(in);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return in->failed ? 0 : number;
    }
    fail(in);
    return 0;
}

double tl_record_read_double(tl_record_reader *in)
{
    uint64_t word = read_word(in, sizeof word);
    double number;
    memcpy(&number, &word, sizeof number);
    return number;
}

float tl_record_read_float(tl_record_reader *in)
{
    uint32_t word = (uint32_t)read_word(in, sizeof word);
    float number;
    memcpy(&number, &word, sizeof number);
    return number;
}

/* Reads a count of items that take at least a byte each, so it cannot exceed the bytes left. */
static uint32_t read_size(tl_record_reader *in)
{
    uint64_t size = tl_record_read_varint(in);
    if (size <= in->rest.size && size <= UINT32_MAX)
        return (uint32_t)size;
    fail(in);
    return 0;
}

tl_bytes tl_record_read_bytes(tl_record_reader *in)
{
    size_t size = read_size(in);
    return (tl_bytes){read_raw(in, size), size};
}

static tl_value read_text_value(tl_record_reader *in, tl_kind kind)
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
    return read_text_value(in, TL_TEXT).text;
}

static tl_value read_value(tl_record_reader *in, tl_arena *arena, int depth);

static tl_value read_list(tl_record_reader *in, tl_arena *arena, int depth)
{
    uint32_t size = read_size(in);
    tl_value *items = tl_arena_alloc(arena, size * sizeof *items);
    for (uint32_t i = 0; i < size && !in->failed; i++)
        items[i] = read_value(in, arena, depth);
    return in->failed || size == 0 ? tl_list() : (tl_value){TL_LIST, size, .items = items};
}

static tl_value read_map(tl_record_reader *in, tl_arena *arena, int depth)
{
    uint32_t size = read_size(in);
    tl_member *members = tl_arena_alloc(arena, size * sizeof *members);
    for (uint32_t i = 0; i < size && !in->failed; i++) {
        members[i].key = read_text_value(in, TL_TEXT);
        members[i].value = read_value(in, arena, depth);
    }
    return in->failed || size == 0 ? tl_map() : (tl_value){TL_MAP, size, .members = members};
}

static tl_value read_value(tl_record_reader *in, tl_arena *arena, int depth)
{
    int tag = depth < MAX_DEPTH ? tl_record_read_byte(in) : -1;
    switch (tag) {
    case IMPLICIT_NULL:
    case EXPLICIT_NULL:
        return (tl_value){TL_NULL, .boolean = tag == EXPLICIT_NULL};
    case FALSE_VALUE:
    case TRUE_VALUE:
        return tl_bool(tag == TRUE_VALUE);
    case INTEGER:
        return tl_int((int64_t)tl_record_read_varint(in));
    case NUMBER:
        return tl_float(tl_record_read_double(in));
    case TEXT:
    case PLAIN:
        return read_text_value(in, tag == TEXT ? TL_TEXT : TL_PLAIN);
    case BYTES: {
        tl_bytes bytes = tl_record_read_bytes(in);
        return (tl_value){TL_BYTES, (uint32_t)bytes.size, .bytes = bytes.at};
    }
    case LIST:
        return read_list(in, arena, depth + 1);
    case MAP:
        return read_map(in, arena, depth + 1);
    default:
        fail(in);
        return tl_null();
    }
}

tl_value tl_record_read_value(tl_record_reader *in, tl_arena *arena)
{
    return read_value(in, arena, 0);
}
