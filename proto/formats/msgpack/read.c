/* Reads MessagePack into values. msgpack-c's parser template reads one token at a time: a scalar,
 * or the header of an array or map. This file builds the tree from the tokens and enforces the
 * limits. msgpack_unpack cannot be used instead, because it allocates whatever size a header
 * announces, and its depth is fixed at 32. */
#include "base/base.h"
#include "base/limits.h"
#include "formats/packed.h"
#include "formats/wire.h"

/* A negative result from a callback stops the parser. These differ from its own error codes. */
enum { TOKEN_CONTAINER = -10, TOKEN_HUGE_INTEGER = -11, TOKEN_EXTENSION = -12 };

/* Each callback stores its token in the value that the parser's `user` points at. It goes field by
 * field, because GCC would assemble a whole value on the stack and stall on reading it back. */
static inline int store_token(tl_value **user, tl_value token, int result)
{
    (*user)->kind = token.kind;
    (*user)->size = token.size;
    (*user)->integer = token.integer;
    (*user)->line = (*user)->column = 0;
    return result;
}

// clang-format off
/* Defines the callback on_NAME, which takes the given parameters and stores a token with the
 * parenthesized `fields`. */
#define CALLBACK(name, result, fields, ...) \
    static inline int on_##name(tl_value **user, ##__VA_ARGS__, UNUSED char *object) \
    { return store_token(user, (tl_value){UNWRAP fields}, result); }
#define UNWRAP(...) __VA_ARGS__
#define UNUSED __attribute__((unused))
#define INTEGER(name) CALLBACK(name, 0, (TL_INT, .integer = integer), name##_t integer)

CALLBACK(nil, 0, (.kind = TL_NULL))
CALLBACK(true, 0, (TL_BOOL, .boolean = true))
CALLBACK(false, 0, (TL_BOOL, .boolean = false))
CALLBACK(float, 0, (TL_FLOAT, .number = number), float number)
CALLBACK(double, 0, (TL_FLOAT, .number = number), double number)
INTEGER(int8) INTEGER(int16) INTEGER(int32) INTEGER(int64) // NOLINT(bugprone-signed-char-misuse)
INTEGER(uint8) INTEGER(uint16) INTEGER(uint32)
CALLBACK(uint64, integer > INT64_MAX ? TOKEN_HUGE_INTEGER : 0,
         (TL_INT, .integer = (int64_t)integer), uint64_t integer)
/* When `size` is 0, the parser does not set `start`. */
CALLBACK(str, 0, (TL_TEXT, size, .text = size ? start : input),
         const char *input, const char *start, uint32_t size)
CALLBACK(bin, 0, (TL_BYTES, size, .text = size ? start : input),
         const char *input, const char *start, uint32_t size)
CALLBACK(ext, TOKEN_EXTENSION, (.kind = TL_NULL),
         UNUSED const char *input, UNUSED const char *start, UNUSED uint32_t size)
CALLBACK(array, TOKEN_CONTAINER, (TL_LIST, count, .items = NULL), uint32_t count)
CALLBACK(map, TOKEN_CONTAINER, (TL_MAP, count, .items = NULL), uint32_t count)

/* The parser stops at every container, so it never builds a tree and needs no real stack. */
#define on_root(user) 0
#define on_array_item(user, array, item) 0
#define on_map_item(user, map, key, value) 0
#define MSGPACK_EMBED_STACK_SIZE 1
#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) TL_ALWAYS_INLINE type parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object char
#define msgpack_unpack_user tl_value *
#include <msgpack.h>
#include <msgpack/unpack_define.h>
#include <msgpack/unpack_template.h>

_Static_assert(sizeof(tl_member) == 2 * sizeof(tl_value), "a member is filled as two values");
// clang-format on

typedef struct reader {
    tl_arena *arena;
    const char *bytes;
    size_t size, offset;
    /* Every item takes at least one byte, so all headers together may announce at most `size`. */
    size_t item_budget;
    /* Where the next string is copied. A block of `size` bytes is enough for all strings, because
     * each has a header in the input, which is at least as long as its NUL in the copy. */
    char *next_text;
    bool copies_binary; /* otherwise a TL_BYTES points into the input */
    uint32_t max_nesting;
    tl_error *err;
} reader;

enum { WORD = sizeof(uint64_t) };
enum { FIXSTR = 0xa0, FIXSTR_SIZES = 32, FLOAT32 = 0xca, FLOAT64 = 0xcb, STR8 = 0xd9 };

#define OUT_OF_MEMORY "out of memory while reading MessagePack"

/* Copies a word at a time, so it touches up to a word past the end of both the source and the
 * destination. Returns false if a byte is NUL or is not ASCII. */
static inline bool copy_ascii(char *to, const char *from, size_t size)
{
    static const uint8_t masks[2 * WORD] = {0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80};
    for (;; to += WORD, from += WORD, size -= WORD) {
        uint64_t word, mask;
        memcpy(&word, from, WORD);
        memcpy(to, &word, WORD);
        memcpy(&mask, masks + (size < WORD ? WORD - size : 0), WORD);
        if ((word | (word - 0x0101010101010101U)) & mask)
            return false;
        if (size <= WORD)
            return true;
    }
}

/* Replaces a string or binary token, which points into the input, by a copy that ends in a NUL. */
static inline tl_status copy_contents(reader *self, tl_value *token)
{
    const char *from = token->text;
    size_t size = token->size;
    char *to = self->next_text;
    if (self->size - self->offset < WORD || !copy_ascii(to, from, size)) {
        if (token->kind == TL_TEXT && memchr(from, 0, size))
            return tl_fail(self->err, TL_ERR_MALFORMED,
                           "a string holds a NUL byte; send binary data as bin");
        if (token->kind == TL_TEXT && !tl_utf8_valid(from, size))
            return tl_fail(self->err, TL_ERR_MALFORMED,
                           "a string is not UTF-8; send binary data as bin");
        memcpy(to, from, size);
    }
    to[size] = '\0';
    token->text = to;
    self->next_text = to + size + 1;
    return TL_OK;
}

/* The fast path for the entity names of `moves`, which arrive by the thousand in every tick. Reads
 * short ASCII strings until `end` or until anything else comes, and returns the next free item. */
static tl_value *read_short_strings(reader *self, tl_value *item, const tl_value *end)
{
    const char *header = self->bytes + self->offset, *input_end = self->bytes + self->size;
    char *text = self->next_text;
    while (item < end && input_end - header > 2 + UINT8_MAX + WORD) {
        const char *from = header + 1;
        uint32_t size = (uint8_t)*header ^ FIXSTR;
        if ((uint8_t)*header == STR8)
            size = (uint8_t)*from++;
        else if (size >= FIXSTR_SIZES)
            break;
        if (!copy_ascii(text, from, size))
            break;
        text[size] = '\0';
        *item++ = (tl_value){TL_TEXT, size, .text = text};
        text += size + 1;
        header = from + size;
    }
    self->next_text = text;
    self->offset = (size_t)(header - self->bytes);
    return item;
}

static uint32_t load_be32(const char *from)
{
    const uint8_t *bytes = (const uint8_t *)from;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* The same fast path for positions and yaws that come as a list. */
static tl_value *read_floats(reader *self, tl_value *item, const tl_value *end)
{
    const char *header = self->bytes + self->offset, *input_end = self->bytes + self->size;
    while (item < end && input_end - header > WORD) {
        if ((uint8_t)*header == FLOAT64) {
            union {
                uint64_t bits;
                double number;
            } read = {(uint64_t)load_be32(header + 1) << 32 | load_be32(header + 5)};
            *item++ = (tl_value){TL_FLOAT, .number = read.number};
            header += 1 + sizeof read;
        } else if ((uint8_t)*header == FLOAT32) {
            union {
                uint32_t bits;
                float number;
            } read = {load_be32(header + 1)};
            *item++ = (tl_value){TL_FLOAT, .number = read.number};
            header += 1 + sizeof read;
        } else {
            break;
        }
    }
    self->offset = (size_t)(header - self->bytes);
    return item;
}

static tl_status report_parser_error(const reader *self, int result)
{
    if (result == TOKEN_HUGE_INTEGER)
        return tl_fail(self->err, TL_ERR_BAD_VALUE,
                       "an integer is above 2^63 - 1; send it as a string");
    if (result == TOKEN_EXTENSION)
        return tl_fail(
            self->err, TL_ERR_MALFORMED,
            "MessagePack extension types, such as timestamps, are not part of the protocol");
    if (result < 0)
        return tl_fail(self->err, TL_ERR_MALFORMED, "byte %zu starts no MessagePack value",
                       self->offset);
    return tl_fail(self->err, TL_ERR_MALFORMED, "the MessagePack ends early, after %zu bytes",
                   self->size);
}

static tl_status read_container(reader *self, tl_value *container, uint32_t levels_left);

TL_ALWAYS_INLINE tl_status read_value(reader *self, tl_value *out, uint32_t levels_left)
{
    struct parser_context parser;
    parser.user = out;
    parser_init(&parser);
    int result = parser_execute(&parser, self->bytes, self->size, &self->offset);
    if (result == TOKEN_CONTAINER) {
        self->offset++; /* The parser stopped on the last byte of the header. */
        return read_container(self, out, levels_left);
    }
    if (result <= 0)
        return report_parser_error(self, result);
    bool needs_copy = out->kind == TL_TEXT || (out->kind == TL_BYTES && self->copies_binary);
    return needs_copy ? copy_contents(self, out) : TL_OK;
}

/* An item that no fast path takes, such as a name that is not ASCII, interrupts it only briefly. */
static tl_status read_long_list(reader *self, tl_value *item, const tl_value *end,
                                uint32_t levels_left)
{
    tl_status status = TL_OK;
    while (item < end && status == TL_OK) {
        status = read_value(self, item++, levels_left);
        if (status == TL_OK && item[-1].kind == TL_TEXT)
            item = read_short_strings(self, item, end);
        else if (status == TL_OK && item[-1].kind == TL_FLOAT)
            item = read_floats(self, item, end);
    }
    return status;
}

/* Reads the contents of a list or map whose header is in `container`. */
static tl_status read_container(reader *self, tl_value *container, uint32_t levels_left)
{
    enum { LONG_LIST = 16 };
    bool is_map = container->kind == TL_MAP;
    uint64_t count = (uint64_t)container->size << is_map;
    if (levels_left == 0)
        return tl_fail(self->err, TL_ERR_LIMIT, TL_TOO_DEEP, self->max_nesting);
    if (count > self->item_budget)
        return tl_fail(self->err, TL_ERR_MALFORMED,
                       "the MessagePack ends early: an array or map announces more than follows");
    if (count == 0)
        return TL_OK;
    self->item_budget -= count;

    tl_value *items = tl_arena_alloc(self->arena, count * sizeof *items);
    if (!items)
        return tl_fail(self->err, TL_ERR_MEMORY, OUT_OF_MEMORY);
    container->items = items;
    const tl_value *end = items + count;
    if (!is_map && count >= LONG_LIST)
        return read_long_list(self, items, end, levels_left - 1);
    tl_value *item = items;
    for (bool ends_member = false; item < end; item++, ends_member ^= is_map) {
        tl_status status = read_value(self, item, levels_left - 1);
        if (status != TL_OK)
            return status;
        if (ends_member && item[-1].kind != TL_TEXT)
            return tl_fail(self->err, TL_ERR_MALFORMED, "a key of a map is not a string");
    }
    return TL_OK;
}

static bool starts_with_array(const uint8_t *bytes)
{
    return (bytes[0] & 0xf0) == 0x90 || bytes[0] == 0xdc || bytes[0] == 0xdd;
}

static tl_status read_message(reader *self, tl_value *out)
{
    *out = tl_null();
    if (self->size == 0)
        return tl_fail(self->err, TL_ERR_MALFORMED, "the message is empty");
    self->item_budget = self->size - 1;
    self->next_text = tl_arena_alloc(self->arena, self->size);
    if (!self->next_text)
        return tl_fail(self->err, TL_ERR_MEMORY, OUT_OF_MEMORY);

    /* An outermost array is a batch and does not count as nesting, so a command may nest as deeply
     * in a batch as it may alone. */
    tl_value root;
    tl_status status = read_value(
        self, &root, self->max_nesting + starts_with_array((const uint8_t *)self->bytes));
    if (status != TL_OK)
        return status;
    if (self->offset < self->size)
        return tl_fail(
            self->err, TL_ERR_MALFORMED, "the MessagePack value ends after %zu of %zu bytes%s",
            self->offset, self->size,
            self->bytes[0] == '{' || self->bytes[0] == '[' ? "; this looks like JSON" : "");
    *out = root;
    return TL_OK;
}

tl_status tl_msgpack_read_within(tl_arena *arena, const void *bytes, size_t size, uint32_t nesting,
                                 tl_value *out, tl_error *err)
{
    return read_message(&(reader){arena, bytes, size, .max_nesting = nesting, .err = err}, out);
}

tl_status tl_msgpack_read(tl_arena *arena, const void *bytes, size_t size, tl_value *out,
                          tl_error *err)
{
    return tl_msgpack_read_within(arena, bytes, size, TL_MAX_NESTING, out, err);
}

tl_value tl_value_unpack(tl_arena *arena, const uint8_t *packed)
{
    size_t size = 0;
    for (unsigned shift = 0; shift == 0 || packed[-1] >= 0x80; shift += 7)
        size |= (size_t)(*packed++ & 0x7f) << shift;
    tl_value value;
    read_message(&(reader){arena, (const char *)packed, size, .copies_binary = true,
                           .max_nesting = INT32_MAX},
                 &value);
    return value;
}
