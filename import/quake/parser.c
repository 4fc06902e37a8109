/* Parses the text of a .map. Dialects differ only in the drawing data after a face's three points
 * (texture offsets, Valve 220's axes, Quake II's flags), which is skipped. */
#include "import/quake/quake.h"

#define WHITESPACE " \t\n\f\v"

typedef struct scanner {
    tl_import_ctx *ctx;
    const tl_import_file *file;
    const char *at;
    uint32_t line, column;
} scanner;

static tl_value current_location(const scanner *s)
{
    return tl_file_location(s->file, s->line, s->column);
}

static void consume(scanner *s, size_t size)
{
    for (; size > 0; size--, s->at++) {
        s->line += *s->at == '\n';
        s->column = *s->at == '\n' ? 1 : s->column + ((*s->at & 0xc0) != 0x80);
    }
}

/* Skips white space and comments, and returns the next character, or NUL at the end. */
static char peek(scanner *s)
{
    for (;;) {
        consume(s, strspn(s->at, WHITESPACE));
        if (strncmp(s->at, "//", 2) != 0 && *s->at != ';')
            break;
        consume(s, strcspn(s->at, "\n"));
    }
    if (!*s->at && s->at != (const char *)s->file->bytes + s->file->size)
        tl_import_fail(s->ctx, (tl_value[]){current_location(s)},
                       "a NUL byte: this is not a text file");
    return *s->at;
}

static _Noreturn void unexpected(scanner *s, const char *wanted)
{
    const char *found = "the end of the file";
    if (peek(s)) {
        const char *word = tl_arena_text(s->ctx->arena, s->at, strcspn(s->at, WHITESPACE));
        found = tl_import_sprintf(s->ctx, "%s", tl_quote(word).text);
    }
    tl_import_fail(s->ctx, (tl_value[]){current_location(s)}, "expected %s, but found %s", wanted,
                   found);
}

static bool accept(scanner *s, char symbol)
{
    if (peek(s) != symbol)
        return false;
    consume(s, 1);
    return true;
}

static void expect(scanner *s, char symbol, const char *wanted)
{
    if (!accept(s, symbol))
        unexpected(s, wanted);
}

static bool accept_word(scanner *s, const char *word)
{
    peek(s);
    size_t size = strcspn(s->at, WHITESPACE "{");
    if (size != strlen(word) || memcmp(s->at, word, size) != 0)
        return false;
    consume(s, size);
    return true;
}

static double read_number(scanner *s)
{
    char word[64] = "";
    peek(s);
    size_t size = strcspn(s->at, WHITESPACE "()[]{}/");
    memcpy(word, s->at, size < sizeof word ? size : 0);
    tl_value number = current_location(s);
    number.kind = TL_PLAIN;
    number.text = word;
    if (!word[0])
        unexpected(s, "a number");
    consume(s, size);
    return tl_expect_number(s->ctx, &number, "a face's value");
}

/* Quake has no escapes, but editors write \" for a quote. A path may still end in a backslash. */
static const char *closing_quote(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        if (at[0] == '\\' && at[1] == '"' && !strchr("\n}", at[2 + strspn(at + 2, " \t")]))
            at++;
    return at;
}

static tl_value read_quoted(scanner *s)
{
    tl_value text = current_location(s);
    const char *start = s->at + 1, *end = closing_quote(s->at);
    if (*end != '"' || memchr(start, '\n', (size_t)(end - start)))
        tl_import_fail(s->ctx, &text, "this quote is not closed on its line");
    bool is_utf8 = tl_utf8_valid(start, (size_t)(end - start));
    if (!is_utf8)
        tl_import_warn(s->ctx, &text, "this text is not UTF-8, and is read as Latin-1");

    uint8_t *copy = tl_import_alloc(s->ctx, 2 * (size_t)(end - start) + 1);
    for (const char *at = start; at < end; at++) {
        uint8_t byte = (uint8_t)*at;
        if (byte == '\\' && at + 1 < end && at[1] == '"')
            continue;
        if (byte >= 0x80 && !is_utf8)
            copy[text.size++] = 0xc0 | byte >> 6;
        copy[text.size++] = is_utf8 || byte < 0x80 ? byte : byte & 0xbf;
    }
    consume(s, (size_t)(end + 1 - s->at));
    text.kind = TL_TEXT;
    text.bytes = copy;
    return text;
}

/* Skips from an opening bracket to the one that closes it. */
static void skip_group(scanner *s, char opening, char closing)
{
    const char wanted[] = {closing, '\0'};
    expect(s, opening, (const char[]){opening, '\0'});
    for (size_t depth = 1; depth > 0; consume(s, 1)) {
        if (!peek(s))
            unexpected(s, wanted);
        depth += (size_t)(*s->at == opening) - (size_t)(*s->at == closing);
    }
}

/* Returns whether the face has the `origin` texture, which marks a pivot and not a volume. */
static bool read_face(scanner *s, tl_brush_face *face)
{
    for (size_t i = 0; i < TL_COUNT(face->points); i++) {
        expect(s, '(', i ? "\"(\" and a point of the face" : "a face or \"}\"");
        face->points[i].x = read_number(s);
        face->points[i].y = read_number(s);
        face->points[i].z = read_number(s);
        expect(s, ')', "\")\" after three numbers");
    }
    if (peek(s) == '(')
        skip_group(s, '(', ')');

    /* A texture's name may hold any bracket. */
    bool is_origin =
        accept_word(s, "origin") || accept_word(s, "ORIGIN") || accept_word(s, "common/origin");
    if (!is_origin && peek(s) == '"')
        read_quoted(s);
    else if (!is_origin)
        consume(s, strcspn(s->at, WHITESPACE));
    while (peek(s) != '(' && peek(s) != '}')
        if (!accept(s, '[') && !accept(s, ']'))
            read_number(s);
    return is_origin;
}

/* Reads a brush after its "{". Patches and origin brushes have no volume, and are not added. */
static void read_brush(scanner *s, tl_quake_entity *entity, tl_value at)
{
    if (accept_word(s, "patchDef2") || accept_word(s, "patchDef3")) {
        skip_group(s, '{', '}');
        expect(s, '}', "\"}\" after a patch");
        entity->patch_count++;
        return;
    }
    if (accept_word(s, "brushDef3"))
        tl_import_fail(s->ctx, &at, "brushDef3, of Doom 3's maps, is not supported");
    bool wrapped = accept_word(s, "brushDef");
    if (wrapped)
        expect(s, '{', "\"{\" after brushDef");

    tl_brush brush = {.at = at};
    bool is_origin = false;
    while (!accept(s, '}'))
        is_origin |= read_face(s, &TL_APPEND_IN(s->ctx->arena, brush.faces));
    if (wrapped)
        expect(s, '}', "\"}\" after a brushDef");
    if (!is_origin)
        TL_APPEND_IN(s->ctx->arena, entity->brushes) = brush;
}

static void read_key(scanner *s, tl_quake_entity *entity)
{
    enum { MAX_KEYS = 1024 };
    tl_value key = read_quoted(s);
    if (peek(s) != '"')
        unexpected(s, "the key's value, in quotes");
    tl_value value = read_quoted(s), *earlier = (tl_value *)tl_get(&entity->keys, key.text);
    if (earlier)
        *earlier = value;
    else
        tl_map_add(s->ctx->arena, &entity->keys, key.text, value);
    if (entity->keys.size > MAX_KEYS)
        tl_import_fail(s->ctx, &key, "the entity has more than the limit of %d keys", MAX_KEYS);
}

static void read_entity(scanner *s, tl_quake_entity *entity)
{
    *entity = (tl_quake_entity){.keys = current_location(s)};
    entity->keys.kind = TL_MAP;
    expect(s, '{', "\"{\" and an entity");
    while (!accept(s, '}')) {
        tl_value at = current_location(s);
        if (peek(s) == '"') {
            read_key(s, entity);
            continue;
        }
        expect(s, '{', "a key in quotes, a brush or \"}\"");
        read_brush(s, entity, at);
    }
}

tl_quake_entities tl_parse_quake(tl_import_ctx *ctx, const tl_import_file *text)
{
    scanner s = {ctx, text, (const char *)text->bytes, 1, 1};
    tl_quake_entities entities = {0};
    while (peek(&s) || entities.count == 0)
        read_entity(&s, &TL_APPEND_IN(ctx->arena, entities));
    return entities;
}
