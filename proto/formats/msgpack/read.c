/* MessagePack into values. msgpack_unpack would reserve whatever a header announces, and build a
 * tree of its own first, so msgpack-c's parser template is filled in to build ours directly. */
#include "base/base.h"
#include "base/limits.h"
#include "formats/wire.h"

#include <string.h>
#include <tripline/formats.h>

typedef struct reader {
    tl_arena *arena;
    const char *bytes;
    size_t size;
    tl_value *next;   /* where the next value goes; a map is keys and values in turn */
    size_t unclaimed; /* each announced item needs a byte of the input that no other has claimed */
    char *texts; /* as large as the input, in which each text has a header to pay for its NUL */
    uint32_t nesting, levels_left;
    tl_status status;
    tl_error *err;
} reader;

_Static_assert(sizeof(tl_member) == 2 * sizeof(tl_value), "a member is filled as two values");

enum { WORD = sizeof(uint64_t), LONG_LIST = 16, FIXSTR = 0xa0, FIXSTR_SIZES = 32 };
enum { REFUSED = -10, AT_LONG_LIST = -11 }; /* each stops the parser, and differs from its codes */

static int refuse(reader *r, tl_status status, const char *cause)
{
    r->status = tl_fail(r->err, status, "%s", cause);
    return REFUSED;
}

#define OUT_OF_MEMORY "out of memory while reading MessagePack"

/* The parser only ever holds a value's address, since copying one through its stack is slow. */
typedef tl_value *slot;

static inline int put(reader *r, slot *out, tl_value value)
{
    /* Field by field: GCC would assemble the whole on the stack, and stall on reading it back. */
    slot place = *out = r->next++;
    place->kind = value.kind;
    place->size = value.size;
    place->integer = value.integer;
    place->line = place->column = 0;
    return 0;
}

static slot on_root(reader *r)
{
    return r->next;
}

#define SCALAR(name, parameters, ...)                                                              \
    static int on_##name parameters                                                                \
    {                                                                                              \
        return put(r, out, (tl_value){__VA_ARGS__});                                               \
    }
#define INTEGER(name)                                                                              \
    SCALAR(name, (reader * r, name##_t integer, slot * out), TL_INT, .integer = integer)

// clang-format off
SCALAR(nil, (reader *r, slot *out), .kind = TL_NULL)
SCALAR(true, (reader *r, slot *out), TL_BOOL, .boolean = true)
SCALAR(false, (reader *r, slot *out), TL_BOOL, .boolean = false)
SCALAR(float, (reader *r, float number, slot *out), TL_FLOAT, .number = number)
SCALAR(double, (reader *r, double number, slot *out), TL_FLOAT, .number = number)
INTEGER(int8) INTEGER(int16) INTEGER(int32) INTEGER(int64) // NOLINT(bugprone-signed-char-misuse)
INTEGER(uint8) INTEGER(uint16) INTEGER(uint32)

static int on_uint64(reader *r, uint64_t integer, slot *out)
// clang-format on
{
    if (integer > INT64_MAX)
        return refuse(r, TL_ERR_BAD_VALUE, "an integer is above 2^63 - 1; send it as a string");
    return on_int64(r, (int64_t)integer, out);
}

/* Copies a word at a time, touching up to a word past the end of both sides. Gives up at a byte
 * that is not 1 to 127. */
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

static int copy_text(reader *r, char *to, const char *from, size_t size)
{
    if (size + WORD <= (size_t)(r->bytes + r->size - from) && copy_ascii(to, from, size))
        return 0;
    if (memchr(from, 0, size))
        return refuse(r, TL_ERR_MALFORMED, "a string holds a NUL byte; send binary data as bin");
    if (!tl_utf8_valid(from, size))
        return refuse(r, TL_ERR_MALFORMED, "a string is not UTF-8; send binary data as bin");
    memcpy(to, from, size);
    return 0;
}

static inline int on_str(reader *r, const char *base, const char *at, uint32_t size, slot *out)
{
    (void)base;
    if (size == 0) /* `at` is then left over from an earlier item */
        return put(r, out, (tl_value){TL_TEXT, .text = ""});
    char *text = r->texts;
    if (copy_text(r, text, at, size) == REFUSED)
        return REFUSED;
    text[size] = '\0';
    r->texts += size + 1;
    return put(r, out, (tl_value){TL_TEXT, size, .text = text});
}

static int on_bin(reader *r, const char *base, const char *at, uint32_t size, slot *out)
{
    return put(r, out, (tl_value){TL_BYTES, size, .bytes = (const uint8_t *)(size ? at : base)});
}

static int on_ext(reader *r, const char *base, const char *at, uint32_t size, slot *out)
{
    (void)base, (void)at, (void)size, (void)out;
    return refuse(r, TL_ERR_MALFORMED,
                  "MessagePack extension types, such as timestamps, are not part of the protocol");
}

static int open_container(reader *r, tl_kind kind, uint32_t count, slot *out)
{
    uint64_t values = kind == TL_MAP ? 2 * (uint64_t)count : count;
    if (r->levels_left == 0) {
        r->status = tl_fail(r->err, TL_ERR_LIMIT, TL_TOO_DEEP, r->nesting);
        return REFUSED;
    }
    if (values > r->unclaimed)
        return refuse(r, TL_ERR_MALFORMED,
                      "the MessagePack ends early: an array or map announces more than follows");
    r->unclaimed -= values;
    put(r, out, (tl_value){kind, count, .items = NULL});
    if (count == 0)
        return 0;
    r->levels_left--;
    (*out)->items = r->next = tl_arena_alloc(r->arena, values * sizeof(tl_value));
    return r->next ? 0 : refuse(r, TL_ERR_MEMORY, OUT_OF_MEMORY);
}

static int on_array(reader *r, uint32_t count, slot *out)
{
    int outcome = open_container(r, TL_LIST, count, out);
    return outcome == 0 && count >= LONG_LIST ? AT_LONG_LIST : outcome;
}

static int on_map(reader *r, uint32_t count, slot *out)
{
    return open_container(r, TL_MAP, count, out);
}

static inline void close_container(reader *r, slot container)
{
    r->next = container + 1;
    r->levels_left++;
}

static inline int on_array_item(reader *r, const slot *list, slot item)
{
    if (item + 1 == (*list)->items + (*list)->size)
        close_container(r, *list);
    return 0;
}

static inline int on_map_item(reader *r, const slot *map, slot key, slot value)
{
    if (key->kind != TL_TEXT)
        return refuse(r, TL_ERR_MALFORMED, "a key of a map is not a string");
    if (value == &(*map)->members[(*map)->size - 1].value)
        close_container(r, *map);
    return 0;
}

#define MSGPACK_EMBED_STACK_SIZE (TL_MAX_NESTING + 2) /* so that we refuse before it does */
#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) static inline type parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object slot
#define msgpack_unpack_user reader

#include <msgpack.h>
#include <msgpack/unpack_define.h>
#include <msgpack/unpack_template.h>

static void enter_list(struct parser_context *parser, slot list, size_t items_left)
{
    parser->stack[parser->top++] =
        (struct parser_stack){.obj = list, .count = items_left, .ct = MSGPACK_CT_ARRAY_ITEM};
    parser->cs = MSGPACK_CS_HEADER;
}

/* The names of a `moves` come every tick, by the thousand, and the parser spends most of its time
 * between items. This takes up to `most` short ASCII strings from `*at` on, and says how many. */
static uint32_t take_names(reader *r, size_t *at, uint32_t most)
{
    const char *header = r->bytes + *at, *end = r->bytes + r->size;
    char *text = r->texts;
    slot next = r->next, last = next + most;
    while (next < last && end - header > FIXSTR_SIZES + WORD) {
        uint32_t size = (uint8_t)*header ^ FIXSTR;
        if (size >= FIXSTR_SIZES || !copy_ascii(text, header + 1, size))
            break;
        text[size] = '\0';
        *next++ = (tl_value){TL_TEXT, size, .text = text};
        text += size + 1;
        header += size + 1;
    }
    uint32_t taken = (uint32_t)(next - r->next);
    r->next = next;
    r->texts = text;
    *at = (size_t)(header - r->bytes);
    return taken;
}

static int parse(struct parser_context *parser, size_t *at)
{
    reader *r = &parser->user;
    int outcome;
    while ((outcome = parser_execute(parser, r->bytes, r->size, at)) == AT_LONG_LIST) {
        slot list = parser->stack[parser->top].obj;
        ++*at; /* it stopped on the header's last byte */
        /* The last item is left to the parser, which then closes the list. */
        enter_list(parser, list, list->size - take_names(r, at, list->size - 1));
    }
    return outcome;
}

static bool starts_with_array(const uint8_t *bytes)
{
    return (bytes[0] & 0xf0) == 0x90 || bytes[0] == 0xdc || bytes[0] == 0xdd;
}

static tl_status explain(const reader *r, int outcome, size_t at)
{
    if (r->status != TL_OK)
        return r->status;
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

tl_status tl_msgpack_read_within(tl_arena *arena, const void *bytes, size_t size, uint32_t nesting,
                                 tl_value *out, tl_error *err)
{
    *out = tl_null();
    if (size == 0)
        return tl_fail(err, TL_ERR_MALFORMED, "the message is empty");

    tl_value root, batch = {TL_LIST, 1, .items = &root};
    struct parser_context parser;
    parser.user = (reader){.arena = arena,
                           .bytes = bytes,
                           .size = size,
                           .next = &root,
                           .unclaimed = size - 1,
                           .nesting = nesting,
                           .levels_left = nesting + starts_with_array(bytes),
                           .err = err};
    parser.user.texts = tl_arena_alloc(arena, size);
    if (!parser.user.texts)
        return tl_fail(err, TL_ERR_MEMORY, OUT_OF_MEMORY);
    parser_init(&parser);

    /* An outermost array is the packet, and does not count as nesting. Anything else is parsed as
     * the only item of one, so that a command may nest as deeply alone as it may in a batch. */
    if (!starts_with_array(bytes))
        enter_list(&parser, &batch, 1);

    size_t at = 0;
    int outcome = parse(&parser, &at);
    tl_status status = explain(&parser.user, outcome, at);
    if (status == TL_OK)
        *out = root;
    return status;
}

tl_status tl_msgpack_read(tl_arena *arena, const void *bytes, size_t size, tl_value *out,
                          tl_error *err)
{
    return tl_msgpack_read_within(arena, bytes, size, TL_MAX_NESTING, out, err);
}
