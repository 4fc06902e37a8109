/* Tests the errors for world files that cannot be parsed. */
#include "formats/samples.h"
#include "level/world_file.h"

static const struct {
    const char *bytes;
    size_t size;
    const char *report; /* the start of the error message */
} refusals[] = {
    {BYTES("a: 1\n---\nb: 2\n"), "2:1: a second YAML document"},
    {BYTES("a: 1\nb: 2\n'a': 3\n"), "3:1: duplicate key \"a\": this map already has it at 1:1"},
    {BYTES("{\"a\": 1, \"a\": 2}"), "1:10: duplicate key \"a\""},
    {BYTES("<<: {a: 1}\n<<: {b: 1}\n"), "2:1: duplicate key \"<<\""},
    {BYTES("<<: [{a: 1}, b]"), "1:14: \"<<\" merges a map"},
    {BYTES("a: !include b.yaml"), "1:4: the YAML tag \"!include\""},
    {BYTES("a: ! Danger"), "1:4: the YAML tag \"!\""},
    {BYTES("a: !!set {b: 1}"), "1:4: the YAML tag"},
    {BYTES("# x\n%TAG ! tag:x,2000:\n---\na: 1"), "2:1: a world file has no tags"},
    {BYTES("[1, 2]: a"), "1:1: a key must be text, not a list"},
    {BYTES("a: {{ name }}"), "1:5: a key must be text, not a map"},
    {BYTES("a:\n\tb: 1"), "2:1: a tab is used for indentation"},
    {BYTES("a:\n  b: 1\n  \tc: 1"), "3:3: a tab is used for indentation"},
    {BYTES("a:\n  b: 1\n\tc: 1"), "3:1: a tab is used for indentation"},
    {BYTES("a: |\n\tb"), "2:1: a tab is used for indentation"},
    {BYTES("-\ta"), "1:2: a tab is used for indentation"},
    {BYTES("a:\n\xc2\xa0\xc2\xa0z: 1"), "2:1: a no-break space"},
    {BYTES("{radius: 2,5}"), "1:10: a decimal comma"},
    {BYTES("{\"radius\": -2,50 }"), "1:12: a decimal comma"},
    {BYTES("{prompt: Hello, you}"), "1:17: \"you\" is a key without a value: within { }"},
    {BYTES("{radius:2}"), "1:2: \"radius:2\" is a key without a value: put a space"},
    {BYTES("a: 1\né: caf\xe9"), "2:7: byte 0xE9 is not UTF-8"},
    {BYTES("\xff\xfez\0:\0 \0\x3d\xd8"), "1:4: the file starts as UTF-16LE, but is damaged"},
    {BYTES("PK\3\4\0\0"), "1:5: a NUL byte"},
    {BYTES("a: 1\nb: x\x1b"), "2:5: control character U+001B"},
    {BYTES("a: \"x\\0\""), "1:4: text cannot hold a NUL"},
    {BYTES("{\"a\": \"\\ud83d\"}"), "1:10: this escape is half of a surrogate pair"},
    {BYTES("a: \"C:\\games\""), "1:7: unknown escape"},
    {BYTES("a: &door 1\nb: *dor"),
     "2:4: no anchor named \"dor\" ends before this alias; did you mean \"door\"?"},
    {BYTES("&a [*a]"), "1:5: no anchor named \"a\""},
    {BYTES("a: 'open\nb: 1\n"), "1:4: this quote is never closed"},
    {BYTES("a: [1, 2\nb: 1\n"),
     "2:2: expected \",\" or the \"]\" that closes the list that starts at 1:4"},
    {BYTES("prompt: > go"), "1:9: text that starts with > or |"},
    {BYTES("```yaml\na: 1\n```"), "1:1: a Markdown code fence"},
    {BYTES("prompt: Press: E"), "1:14: unexpected \":\""},
    {BYTES("a:\n    b: 1\n  c: 2"), "3:3: expected a key"},
    {BYTES("a: 1\nb:2\nc: 3"), "2:1: expected \"key: value\""},
    {BYTES("a: 1\n<<<<<<< HEAD\nb: 1\n"), "2:1: a merge conflict"},
    {BYTES("{\n  \"a\": 1 // one\n}"), "2:10: JSON has no comments"},
    {BYTES("// level\n{\"a\": 1}"), "1:1: JSON has no comments"},
    {BYTES("{\n  /* level */ \"a\": 1}"), "2:3: JSON has no comments"},
};

START_TEST(a_fault_has_its_position_and_cause)
{
    tl_value value;
    ck_assert_int_eq(
        tl_world_file_read(arena, refusals[_i].bytes, refusals[_i].size, NULL, &value, &err),
        TL_ERR_MALFORMED);
    ck_assert_msg(strstr(err.message, refusals[_i].report) == err.message, "got %s", err.message);
    ck_assert_int_eq(value.kind, TL_NULL);
}
END_TEST

START_TEST(faults_are_printed_together_in_order)
{
    tl_faults *faults = tl_faults_create(NULL);
    tl_value value;
    tl_world_file_read(arena, BYTES("a: 1\na: {b: 1, b: 2}\n"), faults, &value, NULL);
    tl_faults_add(faults, (tl_fault){"odd", 9, 2, true});
    tl_faults_add(faults, (tl_fault){.message = "whole"});

    char printed[400] = "";
    FILE *stream = fmemopen(printed, sizeof printed, "w");
    ck_assert_uint_eq(tl_faults_print(stream, "w.yaml", faults), 3);
    fclose(stream);
    ck_assert_str_eq(printed, "w.yaml: whole\n"
                              "w.yaml:2:1: duplicate key \"a\": this map already has it at 1:1\n"
                              "w.yaml:2:11: duplicate key \"b\": this map already has it at 2:5\n"
                              "w.yaml:9:2: warning: odd\n");
    tl_faults_destroy(faults);
}
END_TEST

static tl_status read_buffer_within(size_t bytes)
{
    allocation_counter counts = {.allowed = SIZE_MAX};
    tl_allocator allocator = counting_allocator(&counts);
    tl_arena *measured = tl_arena_create(&allocator);
    tl_value value;
    tl_status status = tl_world_file_read(measured, buffer.bytes, buffer.size, NULL, &value, &err);
    tl_arena_destroy(measured);
    tl_buffer_clear(&buffer);
    ck_assert_uint_le(counts.bytes, bytes);
    return status;
}

static void append_nested(size_t depth, const char *core)
{
    append_repeated("[", depth);
    append_repeated(core, 1);
    append_repeated("]", depth);
}

START_TEST(nesting_has_a_limit_that_aliases_cannot_pass)
{
    append_nested(TL_MAX_FILE_NESTING, "x");
    ck_assert_int_eq(read_buffer_within(1 << 16), TL_OK);
    append_nested(TL_MAX_FILE_NESTING + 1, "x");
    ck_assert_int_eq(read_buffer_within(1 << 16), TL_ERR_LIMIT);

    /* libyaml alone would take quadratic time over this. */
    append_nested(2000000, "x");
    ck_assert_int_eq(read_buffer_within(1 << 16), TL_ERR_LIMIT);
    append_repeated("- ", 100000);
    ck_assert_int_eq(read_buffer_within(1 << 16), TL_ERR_LIMIT);

    for (size_t extra = 0; extra <= 1; extra++) {
        append_repeated("- &deep [", 1);
        append_nested(99, "x");
        append_repeated(", &flat y]\n- ", 1);
        append_nested(TL_MAX_FILE_NESTING - 101 + extra, "*deep, [[*flat]]");
        ck_assert_int_eq(read_buffer_within(1 << 16), extra ? TL_ERR_LIMIT : TL_OK);
    }
    ASSERT_MENTIONS(err.message, "limit of 200");
}
END_TEST

START_TEST(aliases_that_multiply_are_refused_unexpanded)
{
    append_repeated("- &a [x]\n", 1);
    append_repeated("- &a [*a, *a, *a, *a, *a, *a, *a, *a, *a]\n", 30);
    ck_assert_int_eq(read_buffer_within(1 << 16), TL_ERR_LIMIT);
    ASSERT_MENTIONS(err.message, "aliases repeat more");

    append_repeated("- &text ", 1);
    append_repeated("x", 100000);
    append_repeated("\n- *text", 1000);
    ck_assert_int_eq(read_buffer_within(1 << 18), TL_ERR_LIMIT);
}
END_TEST

START_TEST(an_oversized_file_is_refused_unread)
{
    tl_value value;
    ck_assert_int_eq(tl_world_file_read(arena, "", (256 << 20) + 1, NULL, &value, &err),
                     TL_ERR_LIMIT);
    ASSERT_MENTIONS(err.message, "268435456 bytes");
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    ADD_TABLE(tests, a_fault_has_its_position_and_cause, refusals);
    tcase_add_test(tests, faults_are_printed_together_in_order);
    tcase_add_test(tests, nesting_has_a_limit_that_aliases_cannot_pass);
    tcase_add_test(tests, aliases_that_multiply_are_refused_unexpanded);
    tcase_add_test(tests, an_oversized_file_is_refused_unread);
}
