#include "cli/command_parser.h"

#include "base/base.h"
#include "base/limits.h"
#include <ctype.h>

enum { MAX_FIELDS = 1024 };

static tl_status no_memory(tl_error *err)
{
    return tl_fail(err, TL_ERR_MEMORY, "no memory for the command");
}

static bool opens_json(char first)
{
    return first == '{' || first == '[';
}

/* A value that is not valid JSON is taken as text, unless it starts with a quote or a bracket. */
static tl_status add_field(tl_value *command, const char *word, tl_arena *arena, tl_error *err)
{
    const char *equals = strchr(word, '=');
    if (!equals || equals == word)
        return tl_fail(err, TL_ERR_MALFORMED,
                       "%s must be KEY=VALUE; put text with spaces in quotes", tl_quote(word).text);
    const char *key = tl_arena_text(arena, word, (size_t)(equals - word)), *text = equals + 1;
    if (!key)
        return no_memory(err);
    if (tl_get(command, key))
        return tl_fail(err, TL_ERR_MALFORMED, "%s is given twice", tl_quote(key).text);

    tl_value value;
    tl_error why;
    tl_status status = tl_json_read(arena, text, strlen(text), &value, &why);
    if (status != TL_OK && (opens_json(text[0]) || text[0] == '"'))
        return tl_fail(err, status, "the value of %s: %s", tl_quote(key).text, why.message);
    tl_map_add(arena, command, key, status == TL_OK ? value : tl_text(text));
    return TL_OK;
}

static tl_status add_word(tl_value *command, const char *text, size_t size, tl_arena *arena,
                          tl_error *err)
{
    const char *word = tl_arena_text(arena, text, size);
    if (!word)
        return no_memory(err);
    if (strlen(word) != size || !tl_utf8_valid(word, size))
        return tl_fail(err, TL_ERR_MALFORMED, "%s is not UTF-8 text", tl_quote(word).text);
    if (command->size > MAX_FIELDS)
        return tl_fail(err, TL_ERR_LIMIT, "the command has more than %d fields", MAX_FIELDS);
    if (command->size > 0)
        return add_field(command, word, arena, err);
    tl_map_add(arena, command, "op", tl_text(word));
    return TL_OK;
}

static tl_status check_arena(tl_status status, const tl_arena *arena, tl_error *err)
{
    return tl_arena_failed(arena) ? no_memory(err) : status;
}

tl_status cli_parse_words(const char *const *words, size_t count, tl_arena *arena, tl_value *out,
                          tl_error *err)
{
    if (count == 1 && opens_json(words[0][strspn(words[0], " \t\r\n")]))
        return tl_json_read(arena, words[0], strlen(words[0]), out, err);
    if (count == 1 && words[0][0])
        return cli_parse_line((tl_line){.text = words[0], .size = strlen(words[0])}, arena, out,
                              err);
    *out = tl_map();
    tl_status status = TL_OK;
    for (size_t i = 0; i < count && status == TL_OK; i++)
        status = add_word(out, words[i], strlen(words[i]), arena, err);
    return check_arena(status, arena, err);
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && isblank((unsigned char)*at))
        at++;
    return at;
}

/* A blank within quotes or brackets belongs to the word. */
static const char *end_of_word(const char *at, const char *end)
{
    bool quoted = false;
    for (int depth = 0; at < end && (quoted || depth > 0 || !isblank((unsigned char)*at)); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += opens_json(*at) - (*at == '}' || *at == ']');
        else if (*at == '\\' && at + 1 < end)
            at++;
    }
    return at;
}

tl_status cli_parse_line(tl_line line, tl_arena *arena, tl_value *out, tl_error *err)
{
    const char *end = line.text + line.size, *at = skip_blanks(line.text, end);
    if (at < end && opens_json(*at))
        return tl_line_parse_json(line, arena, TL_MAX_NESTING, out, err);
    *out = tl_map();
    tl_status status = tl_line_check(line, err);
    while (at < end && status == TL_OK) {
        const char *after = end_of_word(at, end);
        status = add_word(out, at, (size_t)(after - at), arena, err);
        at = skip_blanks(after, end);
    }
    return check_arena(status, arena, err);
}
