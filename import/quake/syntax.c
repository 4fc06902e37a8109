/* The text of a .map. Its dialects differ in what follows a face's three points, which is all about
 * drawing: a texture's offsets, Valve 220's axes, or Quake II's flags. */
#include "import/quake/quake.h"

#define WHITE " \t\n\f\v"

typedef struct scanner {
    tl_job *job;
    const tl_job_file *file;
    const char *at;
    uint32_t line, column;
    tl_buffer *faces;
} scanner;

static tl_value here(const scanner *s)
{
    return tl_job_place(s->file, s->line, s->column);
}

static void consume(scanner *s, size_t size)
{
    for (; size > 0; size--, s->at++) {
        s->line += *s->at == '\n';
        s->column = *s->at == '\n' ? 1 : s->column + ((*s->at & 0xc0) != 0x80);
    }
}

/* The next character that means something; NUL at the end. */
static char peek(scanner *s)
{
    for (;;) {
        consume(s, strspn(s->at, WHITE));
        if (strncmp(s->at, "//", 2) != 0 && *s->at != ';')
            break;
        consume(s, strcspn(s->at, "\n"));
    }
    if (!*s->at && s->at != (const char *)s->file->bytes + s->file->size)
        tl_job_refuse(s->job, (tl_value[]){here(s)}, "a NUL byte: this is not a text file");
    return *s->at;
}

static _Noreturn void unexpected(scanner *s, const char *wanted)
{
    const char *found = "the end of the file";
    if (peek(s)) {
        const char *word = tl_arena_text(s->job->arena, s->at, strcspn(s->at, WHITE));
        found = tl_job_format(s->job, "%s", tl_quote(word).text);
    }
    tl_job_refuse(s->job, (tl_value[]){here(s)}, "expected %s, but found %s", wanted, found);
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
    size_t size = strcspn(s->at, WHITE "{");
    if (size != strlen(word) || memcmp(s->at, word, size) != 0)
        return false;
    consume(s, size);
    return true;
}

static double read_number(scanner *s)
{
    char word[64] = "";
    peek(s);
    size_t size = strcspn(s->at, WHITE "()[]{}/");
    memcpy(word, s->at, size < sizeof word ? size : 0);
    tl_value number = here(s);
    number.kind = TL_PLAIN;
    number.text = word;
    if (!word[0])
        unexpected(s, "a number");
    consume(s, size);
    return tl_expect_number(s->job, &number, "a face's value");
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
    tl_value text = here(s);
    const char *start = s->at + 1, *end = closing_quote(s->at);
    if (*end != '"' || memchr(start, '\n', (size_t)(end - start)))
        tl_job_refuse(s->job, &text, "this quote is not closed on its line");
    bool is_utf8 = tl_utf8_valid(start, (size_t)(end - start));
    if (!is_utf8)
        tl_job_warn(s->job, &text, "this text is not UTF-8, and is read as Latin-1");

    uint8_t *copy = tl_job_alloc(s->job, 2 * (size_t)(end - start) + 1);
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

/* From an opening bracket to the one that closes it. */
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

/* Returns whether the face has the texture that marks an entity's pivot, and not its volume. */
static bool read_face(scanner *s, tl_face *face)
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
        consume(s, strcspn(s->at, WHITE));
    while (peek(s) != '(' && peek(s) != '}')
        if (!accept(s, '[') && !accept(s, ']'))
            read_number(s);
    return is_origin;
}

/* After the "{". NULL for what has no volume. */
static tl_brush *read_brush(scanner *s, tl_quake_entity *entity, tl_value at)
{
    if (accept_word(s, "patchDef2") || accept_word(s, "patchDef3")) {
        skip_group(s, '{', '}');
        expect(s, '}', "\"}\" after a patch");
        entity->patch_count++;
        return NULL;
    }
    if (accept_word(s, "brushDef3"))
        tl_job_refuse(s->job, &at, "brushDef3, of Doom 3's maps, is not supported");
    bool wrapped = accept_word(s, "brushDef");
    if (wrapped)
        expect(s, '{', "\"{\" after brushDef");

    tl_buffer_clear(s->faces);
    bool is_origin = false;
    while (!accept(s, '}')) {
        tl_face face;
        is_origin |= read_face(s, &face);
        tl_buffer_append(s->faces, &face, sizeof face);
    }
    if (wrapped)
        expect(s, '}', "\"}\" after a brushDef");
    if (is_origin)
        return NULL;

    tl_brush *brush = TL_JOB_NEW(s->job, tl_brush, 1);
    *brush = (tl_brush){at, .face_count = (uint32_t)(s->faces->size / sizeof(tl_face))};
    if (brush->face_count > 0)
        brush->faces =
            memcpy(tl_job_alloc(s->job, s->faces->size), s->faces->bytes, s->faces->size);
    return brush;
}

static void read_key(scanner *s, tl_quake_entity *entity)
{
    enum { MOST_KEYS = 1024 };
    tl_value key = read_quoted(s);
    if (peek(s) != '"')
        unexpected(s, "the key's value, in quotes");
    tl_value value = read_quoted(s), *earlier = (tl_value *)tl_get(&entity->keys, key.text);
    if (earlier)
        *earlier = value;
    else
        tl_map_add(s->job->arena, &entity->keys, key.text, value);
    if (entity->keys.size > MOST_KEYS)
        tl_job_refuse(s->job, &key, "the entity has more than the limit of %d keys", MOST_KEYS);
}

static tl_quake_entity *read_entity(scanner *s)
{
    tl_quake_entity *entity = TL_JOB_NEW(s->job, tl_quake_entity, 1);
    entity->keys = here(s);
    entity->keys.kind = TL_MAP;
    expect(s, '{', "\"{\" and an entity");
    tl_brush **tail = &entity->brushes;
    while (!accept(s, '}')) {
        tl_value at = here(s);
        if (peek(s) == '"') {
            read_key(s, entity);
            continue;
        }
        expect(s, '{', "a key in quotes, a brush or \"}\"");
        *tail = read_brush(s, entity, at);
        tail = *tail ? &(*tail)->next : tail;
    }
    return entity;
}

const tl_quake_entity *tl_parse_quake(tl_job *job, const tl_job_file *text)
{
    scanner s = {job, text, (const char *)text->bytes, 1, 1, tl_job_buffer(job)};
    tl_quake_entity *first = NULL;
    for (tl_quake_entity **tail = &first; peek(&s) || !first; tail = &(*tail)->next)
        *tail = read_entity(&s);
    return first;
}
