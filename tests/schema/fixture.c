#include "fixture.h"

#include "base/buffer.h"

#include <stdio.h>

tl_checker checker;
int evaluations;
static tl_buffer scratch;

static tl_status compile(void *context, const char *source, tl_lua_kind kind, tl_error *err)
{
    (void)context;
    if (!strstr(source, "!!"))
        return TL_OK;
    return tl_fail(err, TL_ERR_SCRIPT, "bad %s", kind == TL_LUA_SCRIPT ? "script" : "expression");
}

tl_status evaluate_as_json(void *context, const char *source, tl_value *out, tl_error *err)
{
    (void)context;
    evaluations++;
    tl_status status = tl_json_read(checker.arena, source, strlen(source), out, NULL);
    return status == TL_OK ? TL_OK : tl_fail(err, TL_ERR_SCRIPT, "no value");
}

static void set_up(void)
{
    checker = (tl_checker){
        .arena = tl_arena_create(NULL), .faults = tl_faults_create(NULL), .compile = compile};
    evaluations = 0;
}

static void tear_down(void)
{
    tl_arena_destroy(checker.arena);
    tl_faults_destroy(checker.faults);
    tl_buffer_release(&scratch);
}

void use_checker(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
}

static char *replace_char(const void *text, size_t size, char from, char to)
{
    char *copy = tl_arena_text(checker.arena, text, size);
    for (char *at = strchr(copy, from); at; at = strchr(at + 1, from))
        *at = to;
    return copy;
}

const tl_value *yaml(const char *text)
{
    tl_value *value = tl_arena_alloc(checker.arena, sizeof *value);
    tl_error err = {""};
    tl_status status = tl_world_file_read(checker.arena, text, strlen(text), NULL, value, &err);
    ck_assert_msg(status == TL_OK, "%s in %.200s", err.message, text);
    return value;
}

const tl_value *json(const char *text)
{
    tl_value *value = tl_arena_alloc(checker.arena, sizeof *value);
    tl_error err = {""};
    size_t size = strlen(text);
    tl_status status =
        tl_json_read(checker.arena, replace_char(text, size, '\'', '"'), size, value, &err);
    ck_assert_msg(status == TL_OK, "%s in %.200s", err.message, text);
    return value;
}

const char *to_json(const tl_value *value)
{
    tl_buffer_clear(&scratch);
    tl_json_write(&scratch, value);
    return replace_char(scratch.bytes, scratch.size, '"', '\'');
}

const char *fault_list(void)
{
    tl_buffer_clear(&scratch);
    const tl_fault *fault;
    for (size_t i = 0; (fault = tl_faults_at(checker.faults, i)); i++) {
        char line[400];
        int size = snprintf(line, sizeof line, "%s%u:%u: %s%s", i ? "\n" : "", fault->line,
                            fault->column, fault->warning ? "warning: " : "", fault->message);
        tl_buffer_append(&scratch, line, (size_t)size);
    }
    return replace_char(scratch.bytes, scratch.size, '"', '\'');
}
