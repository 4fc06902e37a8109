/* Rewrites the text so that libyaml accepts it. libyaml implements YAML 1.1, which refuses some
 * valid JSON and some valid YAML 1.2. Every value stays on its line, so libyaml can give positions
 * for both formats. jansson gives no positions. */
#include "base/utf8.h"
#include "level/yaml/source.h"

#include <stdio.h>
#include <stdlib.h>

#define WHITESPACE " \t\n"

static bool starts_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static bool starts_as_json(const char *text)
{
    text += strspn(text, WHITESPACE);
    if (*text != '{')
        return starts_comment(text);
    text += 1 + strspn(text + 1, WHITESPACE);
    return *text == '"' || starts_comment(text);
}

/* Returns the value of the \uXXXX escape at `at`, or 0 if there is none. */
static uint32_t escaped_unit(const char *at)
{
    char digits[5] = "";
    if (strncmp(at, "\\u", 2) != 0 || strnlen(at + 2, 4) < 4)
        return 0;
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

/* If the character or escaped surrogate pair at `at` needs a YAML escape, sets `code` to its code
 * point and returns its size in the input. Otherwise returns 0. */
static size_t needs_yaml_escape(const char *at, uint32_t *code)
{
    if (*at == '\\') {
        uint32_t high = escaped_unit(at) - 0xd800;
        uint32_t low = high < 0x400 ? escaped_unit(at + 6) - 0xdc00 : UINT32_MAX;
        *code = 0x10000 + (high << 10) + low;
        return low < 0x400 ? 12 : 0;
    }
    if ((uint8_t)*at < 0x7f)
        return 0;
    size_t size = tl_utf8_decode(at, strnlen(at, 4), code);
    bool breaks_line = *code == 0x2028 || *code == 0x2029;
    return *code <= 0x9f || breaks_line || *code == 0xfffe || *code == 0xffff ? size : 0;
}

/* Copies the JSON string that starts at `at`, and returns the position after it. If the copy is
 * shorter, spaces follow it, so that later columns do not change. */
static const char *rewrite_json_string(const char *at, tl_buffer *out)
{
    const char *uncopied = at++;
    size_t shortened = 0;
    while (*at && *at != '"') {
        uint32_t code;
        size_t size = needs_yaml_escape(at, &code);
        if (size == 0) {
            at += *at == '\\' && at[1] ? 2 : 1;
            continue;
        }
        char escape[12];
        int length = snprintf(escape, sizeof escape, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
        tl_buffer_append(out, uncopied, (size_t)(at - uncopied));
        tl_buffer_append(out, escape, (size_t)length);
        shortened += code > 0xffff ? size - (size_t)length : 0;
        uncopied = at += size;
    }
    at += *at == '"';
    tl_buffer_append(out, uncopied, (size_t)(at - uncopied));
    while (shortened-- > 0)
        tl_buffer_append_byte(out, ' ');
    return at;
}

/* YAML requires a colon to be on the same line as its key. */
static const char *move_colon_to_key_line(const char *at, tl_buffer *out)
{
    size_t gap = strspn(at, WHITESPACE);
    if (at[gap] != ':' || !memchr(at, '\n', gap))
        return at;
    tl_buffer_append_byte(out, ':');
    tl_buffer_append(out, at, gap);
    tl_buffer_append_byte(out, ' ');
    return at + gap + 1;
}

/* Returns where the text stops being JSON: at its end, at a comment, or at a single quote. */
static const char *rewrite_json(const char *at, tl_buffer *out)
{
    while (*at && *at != '\'' && *at != '#' && !starts_comment(at)) {
        if (*at == '"') {
            at = move_colon_to_key_line(rewrite_json_string(at, out), out);
        } else {
            tl_buffer_append_byte(out, *at == '\t' ? ' ' : (uint8_t)*at);
            at++;
        }
    }
    return at;
}

/* Editors leave tabs on blank lines and before comments, where they indent nothing. */
static void drop_ignorable_tabs(tl_buffer *text)
{
    char *to = (char *)text->bytes;
    for (const char *line = to; *line;) {
        const char *content = line + strspn(line, " \t");
        bool blank = *content == '\n' || !*content;
        if (blank ? memchr(line, '\t', (size_t)(content - line)) != NULL
                  : *line == '\t' && *content == '#')
            line = content;
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        memmove(to, line, length);
        to += length;
        line += length;
    }
    *to = '\0';
    text->size = (size_t)(to - (char *)text->bytes);
}

static bool preprocess_yaml(tl_yaml_source *source)
{
    const char *text = (const char *)source->text.bytes;
    if (strchr(text, '\t'))
        drop_ignorable_tabs(&source->text);

    /* libyaml takes quadratic time over many %TAG directives, so they are refused here. */
    const char *directive = strncmp(text, "%TAG", 4) == 0 ? text : strstr(text, "\n%TAG");
    if (!directive)
        return true;
    size_t offset = (size_t)(directive - text) + (*directive == '\n');
    return tl_yaml_fault(source, tl_yaml_byte_position(source, offset), TL_ERR_MALFORMED,
                         "a world file has no tags of its own: remove this %%TAG line");
}

bool tl_yaml_preprocess(tl_yaml_source *source)
{
    const char *text = (const char *)source->text.bytes;
    if (!starts_as_json(text))
        return preprocess_yaml(source);

    tl_buffer rewritten = {0};
    tl_buffer_reserve(&rewritten, source->text.size + 1);
    const char *stop = rewrite_json(text, &rewritten);
    if (*stop) {
        tl_buffer_release(&rewritten);
        if (*stop != '/')
            return preprocess_yaml(source);
        return tl_yaml_fault(
            source, tl_yaml_byte_position(source, (size_t)(stop - text)), TL_ERR_MALFORMED,
            "JSON has no comments: remove this one, or start it with # as in YAML");
    }
    tl_buffer_append_byte(&rewritten, '\0');
    tl_buffer_release(&source->text);
    source->text = rewritten;
    source->text.size--;
    source->is_json = true;
    return !rewritten.failed || tl_yaml_out_of_memory(source);
}
