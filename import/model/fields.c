#include "import/model/fields.h"

#include "schema/check.h"

#include <inttypes.h>
#include <math.h>

tl_value tl_parse_yaml(tl_import_ctx *ctx, const tl_import_file *text, const tl_limits *limits)
{
    tl_faults *faults = tl_faults_create(&ctx->def->allocator);
    tl_value document;
    tl_error err;
    tl_status status = tl_world_file_read_within(ctx->arena, text->bytes, text->size, limits,
                                                 faults, &document, &err);
    const tl_fault *fault = status == TL_OK ? NULL : tl_faults_at(faults, 0);
    tl_value at = tl_file_location(text, fault ? fault->line : 0, fault ? fault->column : 0);
    if (fault)
        tl_fail(&err, status, "%s", fault->message);
    tl_faults_destroy(faults);
    if (status != TL_OK)
        tl_import_fail(ctx, &at, "%s", err.message);
    return document;
}

/* Types each scalar, and converts its line to the numbering that all files share. */
static void resolve_json_types(tl_import_ctx *ctx, tl_value *value, uint32_t lines_before)
{
    *value = tl_located_at(tl_parse_plain_scalar(value), value);
    value->line += lines_before;
    if (value->kind == TL_PLAIN)
        tl_import_fail(ctx, value, "invalid JSON: %s is no value", tl_quote(value->text).text);
    EACH_ITEM (item, value)
        resolve_json_types(ctx, (tl_value *)item, lines_before);
    EACH_MEMBER (member, value) {
        resolve_json_types(ctx, (tl_value *)&member->key, lines_before);
        resolve_json_types(ctx, (tl_value *)&member->value, lines_before);
    }
}

/* Uses the world file parser because jansson does not record the locations of values. */
tl_value tl_parse_json(tl_import_ctx *ctx, const tl_import_file *text)
{
    tl_value document = tl_parse_yaml(ctx, text, &tl_default_limits);
    resolve_json_types(ctx, &document, text->at.line);
    return *tl_expect_map(ctx, &document, "the file's content");
}

tl_value tl_untyped_text(tl_import_ctx *ctx, const char *text, size_t size, const tl_value *at)
{
    const char *copy = tl_arena_text(ctx->arena, text, size);
    return tl_located_at((tl_value){TL_PLAIN, (uint32_t)size, .text = copy}, at);
}

tl_value tl_guess_type(tl_value text)
{
    if (text.kind != TL_TEXT && text.kind != TL_PLAIN)
        return text;
    text.kind = TL_PLAIN;
    tl_value typed = tl_parse_plain_scalar(&text);
    bool has_leading_zero = text.text[0] == '0' && text.text[1] != '\0' && text.text[1] != '.';
    if (has_leading_zero || typed.kind == TL_PLAIN || !isfinite(tl_as_number(&typed, 0)))
        typed = tl_text(text.text);
    return tl_located_at(typed, &text);
}

tl_quoted tl_format_value(const tl_value *value)
{
    tl_quoted formatted = {"null"};
    if (tl_as_text(value))
        return tl_quote(value->text);
    if (value->kind == TL_INT || value->kind == TL_FLOAT)
        (void)snprintf(formatted.text, sizeof formatted.text, "%.15g", tl_as_number(value, 0));
    else if (value->kind == TL_BOOL)
        formatted = value->boolean ? (tl_quoted){"true"} : (tl_quoted){"false"};
    else if (value->kind != TL_NULL)
        formatted = value->kind == TL_LIST ? (tl_quoted){"a list"} : (tl_quoted){"a map"};
    return formatted;
}

static _Noreturn void fail_wrong_type(tl_import_ctx *ctx, const tl_value *value, const char *name,
                                      const char *wanted)
{
    tl_import_fail(ctx, value, "%s is %s, must be %s", name, tl_format_value(value).text, wanted);
}

double tl_expect_number(tl_import_ctx *ctx, const tl_value *value, const char *name)
{
    double number = tl_as_number((tl_value[]){tl_parse_plain_scalar(value)}, NAN);
    if (!(fabs(number) <= TL_IMPORT_MAX_NUMBER))
        fail_wrong_type(ctx, value, name, isnan(number) ? "a number" : "from -1e15 to 1e15");
    return number;
}

int64_t tl_expect_uint(tl_import_ctx *ctx, const tl_value *value, const char *name)
{
    double number = tl_expect_number(ctx, value, name);
    if (number < 0 || number != floor(number))
        fail_wrong_type(ctx, value, name, "a whole number, 0 or more");
    return (int64_t)number;
}

const tl_value *tl_expect_map(tl_import_ctx *ctx, const tl_value *value, const char *name)
{
    if (value->kind != TL_MAP)
        fail_wrong_type(ctx, value, name, "a map in { }");
    return value;
}

const tl_value *tl_optional_field(const tl_value *map, const char *key)
{
    const tl_value *value = tl_get(map, key);
    return value && value->kind != TL_NULL ? value : NULL;
}

double tl_number_field(tl_import_ctx *ctx, const tl_value *map, const char *key, double fallback)
{
    const tl_value *value = tl_optional_field(map, key);
    return value ? tl_expect_number(ctx, value, key) : fallback;
}

int64_t tl_uint_field(tl_import_ctx *ctx, const tl_value *map, const char *key, int64_t fallback)
{
    const tl_value *value = tl_optional_field(map, key);
    return value ? tl_expect_uint(ctx, value, key) : fallback;
}

const char *tl_text_field(tl_import_ctx *ctx, const tl_value *map, const char *key)
{
    const tl_value *value = tl_optional_field(map, key);
    if (value && !tl_as_text(value))
        fail_wrong_type(ctx, value, key, "text");
    return value ? value->text : "";
}

const tl_value *tl_list_field(tl_import_ctx *ctx, const tl_value *map, const char *key)
{
    static const tl_value empty = {.kind = TL_LIST};
    const tl_value *value = tl_optional_field(map, key);
    if (value && value->kind != TL_LIST)
        fail_wrong_type(ctx, value, key, "a list");
    return value ? value : &empty;
}

const tl_value *tl_map_field(tl_import_ctx *ctx, const tl_value *map, const char *key)
{
    const tl_value *value = tl_optional_field(map, key);
    return value ? tl_expect_map(ctx, value, key) : NULL;
}

bool tl_numbers_field(tl_import_ctx *ctx, const tl_value *map, const char *key, double *numbers,
                      uint32_t count)
{
    if (!tl_optional_field(map, key))
        return false;
    const tl_value *list = tl_list_field(ctx, map, key);
    if (list->size != count)
        tl_import_fail(ctx, list, "%s has %u numbers, must have %u", key, list->size, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = tl_expect_number(ctx, &list->items[i], key);
    return true;
}

const tl_value *tl_required_field(tl_import_ctx *ctx, const tl_value *map, const char *key)
{
    const tl_value *value = tl_optional_field(map, key);
    if (!value)
        tl_import_fail(ctx, map, "%s is missing", key);
    return value;
}

const tl_value *tl_indexed_item(tl_import_ctx *ctx, const tl_value *owner, const char *key,
                                const tl_value *index)
{
    const tl_value *list = tl_list_field(ctx, owner, key);
    int64_t number = tl_expect_uint(ctx, index, "an index");
    if (number >= list->size)
        tl_import_fail(ctx, index, "there is no %s[%" PRId64 "]: the file has %u", key, number,
                       list->size);
    return tl_expect_map(ctx, &list->items[number], "an item");
}
