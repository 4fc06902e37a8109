#include "import/fields.h"

#include "base/limits.h"
#include "common/memory.h"
#include "schema/check/check.h"

#include <inttypes.h>
#include <math.h>

static tl_value parse(tl_job *job, const tl_job_file *text, const tl_limits *limits)
{
    tl_faults *faults = tl_must_alloc(tl_faults_create(&tl_aborting_allocator));
    tl_value document;
    tl_error err;
    tl_status status = tl_world_file_read_within(job->arena, text->bytes, text->size, limits,
                                                 faults, &document, &err);
    const tl_fault *fault = status == TL_OK ? NULL : tl_faults_at(faults, 0);
    tl_value at = tl_job_place(text, fault ? fault->line : 0, fault ? fault->column : 0);
    if (fault)
        tl_fail(&err, status, "%s", fault->message);
    tl_faults_destroy(faults);
    if (status != TL_OK)
        tl_job_refuse(job, &at, "%s", err.message);
    return document;
}

tl_value tl_parse_world(tl_job *job, const tl_job_file *text)
{
    return parse(job, text, job->def->limits);
}

/* Gives each value its type, and its line among those of all files. */
static void settle(tl_job *job, tl_value *value, uint32_t lines_before)
{
    uint32_t line = value->line + lines_before, column = value->column;
    *value = tl_plain_typed(value);
    value->line = line;
    value->column = column;
    if (value->kind == TL_PLAIN)
        tl_job_refuse(job, value, "invalid JSON: %s is no value", tl_quote(value->text).text);
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        settle(job, (tl_value *)&value->items[i], lines_before);
    for (uint32_t i = 0; value->kind == TL_MAP && i < value->size; i++) {
        settle(job, (tl_value *)&value->members[i].key, lines_before);
        settle(job, (tl_value *)&value->members[i].value, lines_before);
    }
}

/* The reader of world files, unlike jansson, knows where each value stands. */
tl_value tl_parse_json(tl_job *job, const tl_job_file *text)
{
    tl_value document = parse(job, text, &tl_default_limits);
    settle(job, &document, text->lines_before);
    return *tl_expect_map(job, &document, "the file's content");
}

tl_value tl_guess_type(tl_value text)
{
    if (text.kind != TL_TEXT && text.kind != TL_PLAIN)
        return text;
    text.kind = TL_PLAIN;
    tl_value typed = tl_plain_typed(&text);
    bool is_code = text.text[0] == '0' && text.text[1] != '\0' && text.text[1] != '.';
    if (is_code || typed.kind == TL_PLAIN || !isfinite(tl_as_number(&typed, 0)))
        typed = tl_text(text.text);
    typed.line = text.line;
    typed.column = text.column;
    return typed;
}

tl_quoted tl_show(const tl_value *value)
{
    tl_quoted shown = {"null"};
    if (tl_as_text(value))
        return tl_quote(value->text);
    if (value->kind == TL_INT || value->kind == TL_FLOAT)
        (void)snprintf(shown.text, sizeof shown.text, "%.15g", tl_as_number(value, 0));
    else if (value->kind == TL_BOOL)
        shown = value->boolean ? (tl_quoted){"true"} : (tl_quoted){"false"};
    else if (value->kind != TL_NULL)
        shown = value->kind == TL_LIST ? (tl_quoted){"a list"} : (tl_quoted){"a map"};
    return shown;
}

static _Noreturn void mismatch(tl_job *job, const tl_value *value, const char *name,
                               const char *wanted)
{
    tl_job_refuse(job, value, "%s is %s, must be %s", name, tl_show(value).text, wanted);
}

double tl_expect_number(tl_job *job, const tl_value *value, const char *name)
{
    double number = tl_as_number((tl_value[]){tl_plain_typed(value)}, NAN);
    if (!(fabs(number) <= TL_IMPORT_MAX_NUMBER))
        mismatch(job, value, name, isnan(number) ? "a number" : "from -1e15 to 1e15");
    return number;
}

int64_t tl_expect_whole(tl_job *job, const tl_value *value, const char *name)
{
    double number = tl_expect_number(job, value, name);
    if (number < 0 || number != floor(number))
        mismatch(job, value, name, "a whole number, 0 or more");
    return (int64_t)number;
}

const tl_value *tl_expect_map(tl_job *job, const tl_value *value, const char *name)
{
    if (value->kind != TL_MAP)
        mismatch(job, value, name, "a map in { }");
    return value;
}

const tl_value *tl_field_of(const tl_value *map, const char *key)
{
    const tl_value *value = tl_get(map, key);
    return value && value->kind != TL_NULL ? value : NULL;
}

double tl_number_field(tl_job *job, const tl_value *map, const char *key, double otherwise)
{
    const tl_value *value = tl_field_of(map, key);
    return value ? tl_expect_number(job, value, key) : otherwise;
}

int64_t tl_whole_field(tl_job *job, const tl_value *map, const char *key, int64_t otherwise)
{
    const tl_value *value = tl_field_of(map, key);
    return value ? tl_expect_whole(job, value, key) : otherwise;
}

const char *tl_text_field(tl_job *job, const tl_value *map, const char *key)
{
    const tl_value *value = tl_field_of(map, key);
    if (value && !tl_as_text(value))
        mismatch(job, value, key, "text");
    return value ? value->text : "";
}

const tl_value *tl_list_field(tl_job *job, const tl_value *map, const char *key)
{
    static const tl_value empty = {.kind = TL_LIST};
    const tl_value *value = tl_field_of(map, key);
    if (value && value->kind != TL_LIST)
        mismatch(job, value, key, "a list");
    return value ? value : &empty;
}

const tl_value *tl_map_field(tl_job *job, const tl_value *map, const char *key)
{
    const tl_value *value = tl_field_of(map, key);
    return value ? tl_expect_map(job, value, key) : NULL;
}

bool tl_numbers_field(tl_job *job, const tl_value *map, const char *key, double *numbers,
                      uint32_t count)
{
    if (!tl_field_of(map, key))
        return false;
    const tl_value *list = tl_list_field(job, map, key);
    if (list->size != count)
        tl_job_refuse(job, list, "%s has %u numbers, must have %u", key, list->size, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = tl_expect_number(job, &list->items[i], key);
    return true;
}

const tl_value *tl_required_field(tl_job *job, const tl_value *map, const char *key)
{
    const tl_value *value = tl_field_of(map, key);
    if (!value)
        tl_job_refuse(job, map, "%s is missing", key);
    return value;
}

const tl_value *tl_pick(tl_job *job, const tl_value *owner, const char *key, const tl_value *index)
{
    const tl_value *list = tl_list_field(job, owner, key);
    int64_t number = tl_expect_whole(job, index, "an index");
    if (number >= list->size)
        tl_job_refuse(job, index, "there is no %s[%" PRId64 "]: the file has %u", key, number,
                      list->size);
    return tl_expect_map(job, &list->items[number], "an item");
}
