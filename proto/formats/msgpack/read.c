/* MessagePack into values. msgpack_unpack would reserve whatever a header announces, and build a
 * tree of its own first, so msgpack-c's parser template is filled in to build ours directly. */
#include "base/base.h"
#include "base/limits.h"

#include <string.h>
#include <tripline/formats.h>

typedef struct reader {
    tl_arena *arena;
    const char *bytes;
    size_t size;
    size_t unclaimed; /* each announced item needs a byte of the input that no other has claimed */
    char *copy;       /* of the input, in which texts get their NULs; made for the first of them */
    tl_status status;
    tl_error *err;
} reader;

enum { WORD = sizeof(uint64_t), REFUSED = -1 };

static int refuse(reader *r, tl_status status, const char *cause)
{
    r->status = tl_fail(r->err, status, "%s", cause);
    return REFUSED;
}

static int out_of_memory(reader *r)
{
    return refuse(r, TL_ERR_MEMORY, "out of memory while reading MessagePack");
}

static tl_value on_root(reader *r)
{
    (void)r;
    return (tl_value){0};
}

#define SCALAR(name, parameters, ...)                                                              \
    static int on_##name parameters                                                                \
    {                                                                                              \
        (void)r;                                                                                   \
        *out = (tl_value){__VA_ARGS__};                                                            \
        return 0;                                                                                  \
    }
#define INTEGER(name)                                                                              \
    SCALAR(name, (reader * r, name##_t integer, tl_value * out), TL_INT, .integer = integer)

// clang-format off
SCALAR(nil, (reader *r, tl_value *out), .kind = TL_NULL)
SCALAR(true, (reader *r, tl_value *out), TL_BOOL, .boolean = true)
SCALAR(false, (reader *r, tl_value *out), TL_BOOL, .boolean = false)
SCALAR(float, (reader *r, float number, tl_value *out), TL_FLOAT, .number = number)
SCALAR(double, (reader *r, double number, tl_value *out), TL_FLOAT, .number = number)
INTEGER(int8) INTEGER(int16) INTEGER(int32) INTEGER(int64) // NOLINT(bugprone-signed-char-misuse)
INTEGER(uint8) INTEGER(uint16) INTEGER(uint32)

static int on_uint64(reader *r, uint64_t integer, tl_value *out)
// clang-format on
{
    if (integer > INT64_MAX)
        return refuse(r, TL_ERR_BAD_VALUE, "an integer is above 2^63 - 1; send it as a string");
    return on_int64(r, (int64_t)integer, out);
}

/* Whether all bytes are 1 to 127, judged a word at a time. Reads up to a word past the end. */
static inline bool is_plain_ascii(const char *text, size_t size)
{
    static const uint8_t masks[2 * WORD] = {0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80};
    for (;; text += WORD, size -= WORD) {
        uint64_t word, mask;
        memcpy(&word, text, WORD);
        memcpy(&mask, masks + (size < WORD ? WORD - size : 0), WORD);
        if ((word | (word - 0x0101010101010101U)) & mask)
            return false;
        if (size <= WORD)
            return true;
    }
}

static int check_text(reader *r, const char *text, size_t size)
{
    if (memchr(text, 0, size))
        return refuse(r, TL_ERR_MALFORMED, "a string holds a NUL byte; send binary data as bin");
    if (!tl_utf8_valid(text, size))
        return refuse(r, TL_ERR_MALFORMED, "a string is not UTF-8; send binary data as bin");
    return 0;
}

static bool copy_input(reader *r)
{
    r->copy = tl_arena_alloc(r->arena, r->size + WORD);
    if (!r->copy)
        return false;
    memcpy(r->copy, r->bytes, r->size);
    memset(r->copy + r->size, 0, WORD);
    return true;
}

static inline int on_str(reader *r, const char *base, const char *at, uint32_t size, tl_value *out)
{
    if (size == 0) { /* `at` is then left over from an earlier item */
        *out = (tl_value){TL_TEXT, .text = ""};
        return 0;
    }
    if (!r->copy && !copy_input(r))
        return out_of_memory(r);
    char *text = r->copy + (at - base);
    if (!is_plain_ascii(text, size) && check_text(r, text, size) == REFUSED)
        return REFUSED;
    text[size] = '\0';
    *out = (tl_value){TL_TEXT, size, .text = text};
    return 0;
}

static int on_bin(reader *r, const char *base, const char *at, uint32_t size, tl_value *out)
{
    (void)r;
    *out = (tl_value){TL_BYTES, size, .bytes = (const uint8_t *)(size ? at : base)};
    return 0;
}

static int on_ext(reader *r, const char *base, const char *at, uint32_t size, tl_value *out)
{
    (void)base, (void)at, (void)size, (void)out;
    return refuse(r, TL_ERR_MALFORMED,
                  "MessagePack extension types, such as timestamps, are not part of the protocol");
}

static int open_container(reader *r, tl_kind kind, uint64_t values, tl_value *out)
{
    if (values > r->unclaimed)
        return refuse(r, TL_ERR_MALFORMED,
                      "the MessagePack ends early: an array or map announces more than follows");
    r->unclaimed -= values;
    *out = (tl_value){.kind = kind};
    if (values == 0)
        return 0;
    out->items = tl_arena_alloc(r->arena, values * sizeof(tl_value));
    return out->items ? 0 : out_of_memory(r);
}

static int on_array(reader *r, uint32_t count, tl_value *out)
{
    return open_container(r, TL_LIST, count, out);
}

static int on_map(reader *r, uint32_t count, tl_value *out)
{
    return open_container(r, TL_MAP, 2 * (uint64_t)count, out);
}

static inline int on_array_item(reader *r, tl_value *list, tl_value item)
{
    (void)r;
    ((tl_value *)list->items)[list->size++] = item;
    return 0;
}

static inline int on_map_item(reader *r, tl_value *map, tl_value key, tl_value value)
{
    if (key.kind != TL_TEXT)
        return refuse(r, TL_ERR_MALFORMED, "a key of a map is not a string");
    ((tl_member *)map->members)[map->size++] = (tl_member){key, value};
    return 0;
}

#define MSGPACK_EMBED_STACK_SIZE (TL_MAX_NESTING + 1)
#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) static inline type parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object tl_value
#define msgpack_unpack_user reader

#include <msgpack.h>
#include <msgpack/unpack_define.h>
#include <msgpack/unpack_template.h>

static bool starts_with_array(const uint8_t *bytes)
{
    return (bytes[0] & 0xf0) == 0x90 || bytes[0] == 0xdc || bytes[0] == 0xdd;
}

static tl_status explain(const reader *r, int outcome, size_t at)
{
    if (r->status != TL_OK)
        return r->status;
    if (outcome == MSGPACK_UNPACK_NOMEM_ERROR) /* of the parser's fixed stack */
        return tl_fail(r->err, TL_ERR_LIMIT, "nesting is deeper than the limit of %d",
                       TL_MAX_NESTING);
    if (outcome < 0)
        return tl_fail(r->err, TL_ERR_MALFORMED, "byte %zu starts no MessagePack value", at);
    if (outcome == 0)
        return tl_fail(r->err, TL_ERR_MALFORMED, "the MessagePack ends early, after %zu bytes",
                       r->size);
    if (at < r->size)
        return tl_fail(r->err, TL_ERR_MALFORMED,
                       "the MessagePack value ends after %zu of %zu bytes%s", at, r->size,
                       r->bytes[0] == '{' || r->bytes[0] == '[' ? "; this looks like JSON" : "");
    return TL_OK;
}

tl_status tl_msgpack_read(tl_arena *arena, const void *bytes, size_t size, tl_value *out,
                          tl_error *err)
{
    *out = tl_null();
    if (size == 0)
        return tl_fail(err, TL_ERR_MALFORMED, "the message is empty");

    struct parser_context parser;
    parser.user =
        (reader){.arena = arena, .bytes = bytes, .size = size, .unclaimed = size - 1, .err = err};
    parser_init(&parser);

    /* An outermost array is the packet, and does not count as nesting. Anything else is parsed as
     * the only item of one, so that a command may nest as deeply alone as it may in a batch. */
    tl_value lone;
    bool is_lone = !starts_with_array(bytes);
    if (is_lone)
        parser.stack[parser.top++] = (struct parser_stack){
            .obj = {TL_LIST, .items = &lone}, .count = 1, .ct = MSGPACK_CT_ARRAY_ITEM};

    size_t at = 0;
    int outcome = parser_execute(&parser, bytes, size, &at);
    tl_status status = explain(&parser.user, outcome, at);
    if (status == TL_OK)
        *out = is_lone ? lone : parser_data(&parser);
    return status;
}
