/* Tests the JSON reader and writer. */
#include "formats/samples.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static tl_status read_json(tl_arena *into, const void *bytes, size_t size, tl_value *out,
                           tl_error *error)
{
    return tl_json_read(into, bytes, size, out, error);
}

static const char *number_as_json(double number)
{
    tl_value value = tl_float(number);
    return as_json(&value);
}

START_TEST(numbers_are_written_as_a_person_would)
{
    static const struct {
        double number;
        const char *json;
    } numbers[] = {{0, "0"},
                   {-0.0, "0"},
                   {5, "5"},
                   {-0.5, "-0.5"},
                   {0.1, "0.1"},
                   {1e7, "10000000"},
                   {-0.000123, "-0.000123"},
                   {0.1 + 0.2, "0.30000000000000004"},
                   {1.0 / 3, "0.3333333333333333"},
                   {1e21, "1e+21"},
                   {1.5e-12, "1.5e-12"},
                   {5e-324, "5e-324"},
                   {DBL_MAX, "1.7976931348623157e+308"},
                   {NAN, "null"},
                   {-INFINITY, "null"}};
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        ck_assert_str_eq(number_as_json(numbers[i].number), numbers[i].json);
}
END_TEST

START_TEST(a_decimal_of_up_to_15_digits_is_written_as_it_was_typed)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char typed[32];
        int size = sprintf(typed, "%.*f", round % 9, random_between(&seed, -1e6, 1e6));
        sprintf(typed + size, "%s7", round % 9 ? "" : ".");
        ck_assert_str_eq(number_as_json(strtod(typed, NULL)), typed);
    }
}
END_TEST

START_TEST(every_double_comes_back)
{
    uint64_t seed = 2;
    for (int round = 0; round < 20000; round++) {
        double number =
            ldexp(random_between(&seed, -1, 1), round % 2 ? round % 2090 - 1070 : round % 90 - 30);
        if (strtod(number_as_json(number), NULL) != number)
            ck_abort_msg("%a became %s", number, number_as_json(number));
    }
}
END_TEST

START_TEST(text_stays_on_its_line_and_keeps_its_script)
{
    tl_value text = tl_text("門 \"a\"\\\n\x1b\x7f\xc2\x85\xe2\x80\xa8 é😀");
    ck_assert_str_eq(as_json(&text), "\"門 \\\"a\\\"\\\\\\n\\u001b\\u007f\\u0085\\u2028 é😀\"");
}
END_TEST

START_TEST(random_values_come_back)
{
    for (uint64_t round = 0, seed = 3; round < 300; round++) {
        tl_value sent = random_map(&seed, false), received;
        const char *json = as_json(&sent);
        ck_assert_int_eq(tl_json_read(arena, json, strlen(json), &received, &err), TL_OK);
        ck_assert_msg(tl_value_equal(&sent, &received), "%.1000s", json);
    }
}
END_TEST

static const refusal refusals[] = {
    {BYTES(""), TL_ERR_MALFORMED, "empty"},
    {BYTES("{\"a\": 1"), TL_ERR_MALFORMED, "ends early"},
    {BYTES("{\"a\": 1} {}"), TL_ERR_MALFORMED, "byte 10: more follows"},
    {BYTES("{\"a\": 1,}"), TL_ERR_MALFORMED, "comma"},
    {BYTES("// note"), TL_ERR_MALFORMED, "no comments"},
    {BYTES("{op: 1}"), TL_ERR_MALFORMED, "near \"op\""},
    {BYTES("{'op': 1}"), TL_ERR_MALFORMED, "double quotes"},
    {BYTES("{\"a\": 1, \"a\": 2}"), TL_ERR_MALFORMED, "duplicate"},
    {BYTES("\"caf\xe9\""), TL_ERR_MALFORMED, "not UTF-8"},
    {BYTES("\"a\\u0000\""), TL_ERR_MALFORMED, "NUL"},
    {BYTES("{\"a\\u0000\": 1}"), TL_ERR_MALFORMED, "NUL"},
    {BYTES("1\0"), TL_ERR_MALFORMED, "NUL"},
    {BYTES("\"\\ud83d\""), TL_ERR_MALFORMED, "Unicode"},
    {BYTES("[\x1b]"), TL_ERR_MALFORMED, "near \"\\x1b\""},
    {BYTES("[NaN]"), TL_ERR_BAD_VALUE, "finite"},
    {BYTES("[-Infinity]"), TL_ERR_BAD_VALUE, "finite"},
    {BYTES("[1e999]"), TL_ERR_BAD_VALUE, "overflow"},
    {BYTES("[9223372036854775808]"), TL_ERR_BAD_VALUE, "too big"},
};

START_TEST(bad_json_is_refused_with_its_cause)
{
    tl_value value;
    ck_assert_int_eq(tl_json_read(arena, refusals[_i].bytes, refusals[_i].size, &value, &err),
                     refusals[_i].status);
    ASSERT_MENTIONS(err.message, refusals[_i].cause);
}
END_TEST

static tl_status read_nested(const char *opening, size_t depth, const char *closing)
{
    tl_value value;
    tl_buffer_clear(&buffer);
    append_repeated(opening, depth);
    append_repeated("0", 1);
    append_repeated(closing, depth);
    return read_json(arena, buffer.bytes, buffer.size, &value, &err);
}

START_TEST(nesting_has_a_limit_that_leaves_out_the_batch)
{
    ck_assert_int_eq(read_nested("{\"k\":", TL_MAX_NESTING, "}"), TL_OK);
    ck_assert_int_eq(read_nested("{\"k\":", TL_MAX_NESTING + 1, "}"), TL_ERR_LIMIT);
    ck_assert_int_eq(read_nested("[", TL_MAX_NESTING + 1, "]"), TL_OK);
    ck_assert_int_eq(read_nested("[", TL_MAX_NESTING + 2, "]"), TL_ERR_LIMIT);
    ck_assert_int_eq(read_nested("[", 100000, "]"), TL_ERR_LIMIT);
}
END_TEST

START_TEST(damage_and_lack_of_memory_are_survived)
{
    uint64_t seed = _i;
    tl_value sample = tl_list();
    while (strlen(as_json(&sample)) < 600)
        tl_list_add(arena, &sample, random_map(&seed, false));
    tl_json_write(&buffer, &sample);
    assert_every_truncation_is_refused(read_json, buffer.bytes, buffer.size);
    assert_survives_mutation(read_json, buffer.bytes, buffer.size, seed);
    assert_reports_every_failed_allocation(read_json, buffer.bytes, buffer.size);
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    tcase_add_test(tests, numbers_are_written_as_a_person_would);
    tcase_add_test(tests, a_decimal_of_up_to_15_digits_is_written_as_it_was_typed);
    tcase_add_test(tests, every_double_comes_back);
    tcase_add_test(tests, text_stays_on_its_line_and_keeps_its_script);
    tcase_add_test(tests, random_values_come_back);
    ADD_TABLE(tests, bad_json_is_refused_with_its_cause, refusals);
    tcase_add_test(tests, nesting_has_a_limit_that_leaves_out_the_batch);
    tcase_add_loop_test(tests, damage_and_lack_of_memory_are_survived, 1, 3);
}
