/* Reads JSON into values, using jansson. */
#include "base/base.h"
#include "base/limits.h"
#include "formats/wire.h"

#include <jansson.h>

static tl_status convert(tl_arena *arena, json_t *json, int depth_left, tl_value *out);

static tl_status convert_text(tl_arena *arena, const char *text, tl_value *out)
{
    *out = tl_text(tl_arena_strdup(arena, text));
    return out->kind == TL_TEXT ? TL_OK : TL_ERR_MEMORY;
}

static tl_status convert_array(tl_arena *arena, json_t *array, int depth_left, tl_value *out)
{
    size_t count = json_array_size(array);
    tl_value *items = tl_arena_alloc(arena, count * sizeof *items);
    tl_status status = items ? TL_OK : TL_ERR_MEMORY;
    for (size_t i = 0; i < count && status == TL_OK; i++)
        status = convert(arena, json_array_get(array, i), depth_left, &items[i]);
    *out = (tl_value){TL_LIST, (uint32_t)count, .items = items};
    return status;
}

static tl_status convert_object(tl_arena *arena, json_t *object, int depth_left, tl_value *out)
{
    size_t count = json_object_size(object);
    tl_member *members = tl_arena_alloc(arena, count * sizeof *members);
    tl_status status = members ? TL_OK : TL_ERR_MEMORY;
    void *at = json_object_iter(object);
    for (size_t i = 0; i < count && status == TL_OK; i++) {
        status = convert_text(arena, json_object_iter_key(at), &members[i].key);
        if (status == TL_OK)
            status = convert(arena, json_object_iter_value(at), depth_left, &members[i].value);
        at = json_object_iter_next(object, at);
    }
    *out = (tl_value){TL_MAP, (uint32_t)count, .members = members};
    return status;
}

static tl_status convert(tl_arena *arena, json_t *json, int depth_left, tl_value *out)
{
    switch (json_typeof(json)) {
    case JSON_OBJECT:
        return depth_left ? convert_object(arena, json, depth_left - 1, out) : TL_ERR_LIMIT;
    case JSON_ARRAY:
        return depth_left ? convert_array(arena, json, depth_left - 1, out) : TL_ERR_LIMIT;
    case JSON_STRING:
        return convert_text(arena, json_string_value(json), out);
    case JSON_INTEGER:
        *out = tl_int(json_integer_value(json));
        break;
    case JSON_REAL:
        *out = tl_float(json_real_value(json));
        break;
    case JSON_TRUE:
    case JSON_FALSE:
        *out = tl_bool(json_is_true(json));
        break;
    case JSON_NULL:
        *out = tl_null();
        break;
    }
    return TL_OK;
}

static tl_status report_status(tl_status status, uint32_t nesting, tl_error *err)
{
    if (status == TL_ERR_LIMIT)
        return tl_fail(err, status, TL_TOO_DEEP, nesting);
    if (status == TL_ERR_MEMORY)
        return tl_fail(err, status, "out of memory while reading JSON");
    return status;
}

static const char *cause_of(const json_error_t *error, const char *near)
{
    switch (json_error_code(error)) {
    case json_error_invalid_utf8:
        return "the text is not UTF-8";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "a string holds a NUL";
    case json_error_premature_end_of_input:
        return "it ends early, with a bracket or quote still open";
    case json_error_end_of_input_expected:
        return "more follows a complete value";
    default:
        break;
    }
    if (strcmp(near, "'") == 0)
        return "strings take double quotes";
    if (strcmp(near, "/") == 0)
        return "JSON has no comments";
    if (strcmp(near, "}") == 0 && tl_after_prefix(error->text, "string or"))
        return "a comma must not follow the last member";
    return error->text;
}

/* Python's json module writes NaN and Infinity, which are not JSON. */
static bool is_not_finite(const char *near, const char *rest, size_t left)
{
    if (strcmp(near, "-") == 0)
        return left >= 3 && memcmp(rest, "Inf", 3) == 0;
    return strcmp(near, "NaN") == 0 || strcmp(near, "Infinity") == 0;
}

static tl_status report_parse_error(json_error_t *error, const char *text, size_t size,
                                    uint32_t nesting, tl_error *err)
{
    enum json_error_code code = json_error_code(error);
    if (code == json_error_out_of_memory || !error->text[0])
        return report_status(TL_ERR_MEMORY, nesting, err);
    if (code == json_error_stack_overflow)
        return report_status(TL_ERR_LIMIT, nesting, err);

    /* jansson ends its message with the user's own bytes, as in "invalid token near 'yes'". They
     * are split off so that they can be quoted safely. */
    const char *near = "";
    char *tail = strstr(error->text, " near '");
    if (tail) {
        tail[strlen(tail) - 1] = '\0';
        *tail = '\0';
        near = tail + strlen(" near '");
    }
    size_t at = (size_t)error->position;
    if (at <= size && is_not_finite(near, text + at, size - at))
        return tl_fail(err, TL_ERR_BAD_VALUE, "invalid JSON at byte %zu: a number must be finite",
                       at);
    return tl_fail(err, code == json_error_numeric_overflow ? TL_ERR_BAD_VALUE : TL_ERR_MALFORMED,
                   "invalid JSON at byte %zu: %s%s%s", at, cause_of(error, near),
                   tail ? ", near " : "", tail ? tl_quote(near).text : "");
}

tl_status tl_json_read_within(tl_arena *arena, const char *text, size_t size, uint32_t nesting,
                              tl_value *out, tl_error *err)
{
    *out = tl_null();
    if (size == 0)
        return tl_fail(err, TL_ERR_MALFORMED, "the JSON is empty");
    if (size > TL_MAX_FILE)
        return tl_fail(err, TL_ERR_LIMIT, "the JSON is longer than the limit of %d MiB",
                       TL_MAX_FILE >> 20);
    /* jansson would take a NUL after a number or a word for the end of the text. */
    if (memchr(text, 0, size))
        return tl_fail(err, TL_ERR_MALFORMED, "invalid JSON: it holds a NUL byte");

    json_error_t error = {0};
    json_t *json = json_loadb(text, size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (!json)
        return report_parse_error(&error, text, size, nesting, err);

    /* As in MessagePack, an outermost array is a batch, and does not count as nesting. */
    tl_value value;
    tl_status status = convert(arena, json, (int)nesting + json_is_array(json), &value);
    json_decref(json);
    if (status == TL_OK)
        *out = value;
    return report_status(status, nesting, err);
}

tl_status tl_json_read(tl_arena *arena, const char *text, size_t size, tl_value *out, tl_error *err)
{
    return tl_json_read_within(arena, text, size, TL_MAX_NESTING, out, err);
}
