/* Builds the checker's fault messages and records them. */
#include "schema/check.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The invalid marker is a TL_BYTES that points here, which no real value can do. */
static const uint8_t marker[1];

tl_value tl_invalid_marker(const tl_value *at)
{
    tl_value invalid = {.kind = TL_BYTES, .bytes = marker};
    return at ? tl_located_at(invalid, at) : invalid;
}

bool tl_is_invalid(const tl_value *value)
{
    return value && value->kind == TL_BYTES && value->bytes == marker;
}

bool tl_checker_wants_messages(const tl_checker *checker)
{
    return checker->faults || checker->fault_count == 0;
}

static void add_to_list(tl_checker *checker, const tl_value *at, const char *message, bool warning)
{
    tl_faults_add(checker->faults,
                  (tl_fault){message, at ? at->line : 0, at ? at->column : 0, warning});
}

void tl_checker_fault(tl_checker *checker, const tl_value *at, tl_status status, const char *format,
                      ...)
{
    if (tl_checker_wants_messages(checker)) {
        tl_error error;
        va_list arguments;
        va_start(arguments, format);
        tl_vfail(&error, status, format, arguments);
        va_end(arguments);
        add_to_list(checker, at, error.message, false);
        if (checker->fault_count == 0)
            checker->status = tl_fail(&checker->error, status, "%s", error.message);
    }
    checker->fault_count++;
}

void tl_checker_warn(tl_checker *checker, const tl_value *at, const char *format, ...)
{
    tl_error warning;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&warning, TL_OK, format, arguments);
    va_end(arguments);
    add_to_list(checker, at, warning.message, true);
}

tl_value tl_report_out_of_memory(tl_checker *checker)
{
    tl_checker_fault(checker, NULL, TL_ERR_MEMORY, "memory ran out");
    checker->status = TL_ERR_MEMORY;
    return tl_invalid_marker(NULL);
}

bool tl_check_memory(tl_checker *checker)
{
    if (tl_arena_failed(checker->arena))
        tl_report_out_of_memory(checker);
    return !tl_arena_failed(checker->arena);
}

static bool is_bare_word(const char *key)
{
    size_t size = strspn(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$");
    return size > 0 && size <= 40 && key[size] == '\0';
}

static tl_message_part TL_PRINTF(1, 2) format_part(const char *format, ...)
{
    tl_message_part result;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static tl_message_part format_segment(const tl_key_path *path)
{
    if (!path->key)
        return format_part("[%u]", path->index);
    return format_part(".%s", is_bare_word(path->key) ? path->key : tl_quote(path->key).text);
}

/* The path is built backward, so that a long one keeps its end. If there is a line number, the
 * entity is left out. A fault in a prefab or an alias then has the same message for every entity
 * that uses it, and is listed once. */
static const char *format_path(const tl_key_path *path, bool has_line, tl_message_part *buffer)
{
    enum { MAX_PATH_LENGTH = 100 };
    char *end = buffer->text + sizeof buffer->text - 1, *start = end;
    *end = '\0';
    for (; path && (path->parent || path->key); path = path->parent) {
        if (path->is_entity && has_line && start < end)
            break;
        tl_message_part segment = format_segment(path);
        size_t size = strlen(segment.text);
        if (start < end && (size_t)(end - start) + size > MAX_PATH_LENGTH)
            return memset(start - 2, '.', 2);
        start = memcpy(start - size, segment.text, size);
    }
    return start == end ? "the top level" : start + (*start == '.');
}

tl_value tl_report_fault(const tl_key_path *path, const tl_value *at, tl_status status,
                         const char *format, ...)
{
    tl_error cause = {""};
    tl_message_part buffer;
    const char *path_text = "";
    if (tl_checker_wants_messages(path->checker)) {
        va_list arguments;
        va_start(arguments, format);
        tl_vfail(&cause, status, format, arguments);
        va_end(arguments);
        path_text = format_path(path, at && at->line, &buffer);
    }
    tl_checker_fault(path->checker, at, status, "%s %s", path_text, cause.message);
    return tl_invalid_marker(at);
}

tl_value tl_report_mismatch(const tl_key_path *path, const tl_value *value, const char *format, ...)
{
    if (!tl_checker_wants_messages(path->checker))
        return tl_report_fault(path, value, TL_ERR_BAD_VALUE, "is unusable");
    tl_error expected;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&expected, TL_ERR_BAD_VALUE, format, arguments);
    va_end(arguments);
    return tl_report_fault(path, value, TL_ERR_BAD_VALUE, "is %s, must be %s",
                           tl_value_for_message(value).text, expected.message);
}

void tl_report_missing(const tl_key_path *path, const tl_value *map, const char *key)
{
    tl_key_path here = tl_key_path_member(path, key);
    tl_report_fault(&here, map, TL_ERR_BAD_VALUE, "is missing");
}

tl_message_part tl_did_you_mean(const char *nearest)
{
    return nearest ? format_part("; did you mean %s?", tl_quote(nearest).text)
                   : (tl_message_part){""};
}

tl_message_part tl_value_for_message(const tl_value *value)
{
    tl_value typed = tl_parse_plain_scalar(value);
    if (tl_is_null(value))
        return format_part("%s", tl_is_blank(value) ? "empty" : "null");
    switch (typed.kind) {
    case TL_BOOL:
        return format_part("%s", typed.boolean ? "true" : "false");
    case TL_INT:
        return format_part("%" PRId64, typed.integer);
    case TL_FLOAT:
        if (value->kind == TL_PLAIN)
            return format_part("%.40s", value->text);
        return isnan(typed.number) ? format_part("NaN") : format_part("%.15g", typed.number);
    case TL_BYTES:
        return format_part("%u bytes", typed.size);
    case TL_LIST:
        return format_part("a list of %u", typed.size);
    case TL_MAP:
        return format_part("%s", tl_inline_lua_source(value) ? "{lua: ...}" : "a map");
    default:
        return format_part("%s", tl_quote(typed.text).text);
    }
}
