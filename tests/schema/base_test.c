/* Tests arenas, values, text helpers and fault lists. */
#include "base/base.h"
#include "base/limits.h"
#include "formats/packed.h"
#include "support/suite.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

typedef struct allocation_counter {
    int allocations, live, fail_after;
    jmp_buf *escape;
} allocation_counter;

static void *counting_resize(void *context, void *block, size_t size)
{
    allocation_counter *counts = context;
    if (size > 0 && counts->fail_after > 0 && counts->allocations >= counts->fail_after) {
        if (counts->escape)
            longjmp(*counts->escape, 1);
        return NULL;
    }
    counts->allocations += size > 0;
    counts->live += (block == NULL) - (size == 0);
    return tl_resize(NULL, block, size);
}

static void fill(tl_arena *arena, uint64_t seed)
{
    for (int i = 0; i < 300; i++) {
        size_t size = random_bits(&seed) % (i % 50 == 49 ? 90000 : 200);
        memset(tl_arena_alloc(arena, size), i, size);
    }
}

START_TEST(steady_work_in_an_arena_stops_allocating)
{
    allocation_counter counts = {0};
    tl_arena *arena = tl_arena_create(&(tl_allocator){counting_resize, &counts});
    const char *kept = tl_arena_text(arena, "kept", 4);
    tl_arena_mark mark = tl_arena_save(arena);
    int steady_allocations = 0;
    for (int round = 0; round < 20; round++) {
        fill(arena, 7);
        tl_arena_rewind(arena, mark);
        steady_allocations = round == 4 ? counts.allocations : steady_allocations;
    }
    ck_assert_int_eq(counts.allocations, steady_allocations);
    ck_assert_str_eq(kept, "kept");
    tl_arena_destroy(arena);
    ck_assert_int_eq(counts.live, 0);
}
END_TEST

START_TEST(growing_requests_free_outgrown_blocks)
{
    allocation_counter counts = {0};
    tl_arena *arena = tl_arena_create(&(tl_allocator){counting_resize, &counts});
    for (size_t size = 100000; size < 200000; size += 5000) {
        ck_assert_ptr_nonnull(tl_arena_alloc(arena, size));
        tl_arena_reset(arena);
    }
    ck_assert_int_eq(counts.live, 2);
    tl_arena_destroy(arena);
}
END_TEST

START_TEST(an_arena_remembers_failure_until_reset)
{
    allocation_counter counts = {.fail_after = 2};
    tl_arena *arena = tl_arena_create(&(tl_allocator){counting_resize, &counts});
    tl_value list = tl_list();
    for (int i = 0; i < 100; i++)
        tl_list_add(arena, &list, tl_int(i));
    ck_assert(tl_arena_failed(arena));
    ck_assert_int_eq(list.items[list.size - 1].integer, list.size - 1);
    tl_arena_reset(arena);
    ck_assert(!tl_arena_failed(arena));
    ck_assert_ptr_null(tl_arena_alloc(arena, SIZE_MAX));
    tl_arena_destroy(arena);
}
END_TEST

START_TEST(an_allocator_may_jump_out)
{
    static jmp_buf escape;
    static allocation_counter counts;
    counts = (allocation_counter){.fail_after = _i, .escape = &escape};
    tl_arena *arena = tl_arena_create(&(tl_allocator){counting_resize, &counts});
    if (setjmp(escape) == 0) {
        fill(arena, 1);
        ck_abort_msg("the allocator never refused");
    }
    tl_arena_destroy(arena);
    ck_assert_int_eq(counts.live, 0);
}
END_TEST

static tl_value random_value(tl_arena *arena, uint64_t *seed, int depth)
{
    static const char *const texts[] = {"", "a", "exactly 15 long", "дверь", "a rather longer one"};
    uint64_t bits = random_bits(seed);
    int64_t integer = (int64_t)random_bits(seed) >> (bits >> 8) % 64;
    tl_value scalars[] = {tl_null(),
                          tl_bool(integer & 1),
                          tl_int(integer),
                          tl_float((double)integer),
                          tl_float((double)integer / 7),
                          tl_text(texts[(bits >> 16) % TL_COUNT(texts)])};
    if (depth == 0 || bits % 3 == 0)
        return scalars[(bits >> 24) % TL_COUNT(scalars)];
    tl_value value = bits % 3 == 1 ? tl_list() : tl_map();
    for (uint64_t i = 0; i < (bits >> 32) % 20; i++) {
        tl_value item = random_value(arena, seed, depth - 1);
        if (value.kind == TL_LIST)
            tl_list_add(arena, &value, item);
        else
            tl_map_add(arena, &value, texts[i % TL_COUNT(texts)], item);
    }
    return value;
}

START_TEST(packing_and_copying_keep_a_value)
{
    tl_arena *arena = tl_arena_create(NULL);
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        tl_value value = random_value(arena, &seed, 2);
        size_t size = tl_value_pack(&value, NULL);
        uint8_t *bytes = tl_arena_alloc(arena, size);
        ck_assert_uint_eq(tl_value_pack(&value, bytes), size);
        tl_value back = tl_value_unpack(arena, bytes), copy = tl_value_copy(arena, &value);
        memset(bytes, 0, size);
        ck_assert(back.kind == value.kind && tl_value_equal(&back, &value));
        ck_assert(tl_value_equal(&copy, &value));
        tl_arena_reset(arena);
    }
    tl_value pos = tl_vector(arena, (tl_vec3){5, -1, 0});
    ck_assert_uint_eq(tl_value_pack(&pos, NULL), 17); /* the length, a header and three float 32s */
    tl_arena_destroy(arena);
}
END_TEST

START_TEST(packing_keeps_kinds_and_deep_nesting_and_borrows_nothing)
{
    tl_arena *arena = tl_arena_create(NULL);
    const tl_value items[] = {
        tl_int(2), tl_float(2), tl_float(-0.0), {TL_BYTES, 3, .text = "\0\xff!"}};
    tl_value value = {TL_LIST, TL_COUNT(items), .items = items};
    for (int depth = 0; depth < 3 * TL_MAX_NESTING; depth++) {
        tl_value outer = tl_list();
        tl_list_add(arena, &outer, value);
        value = outer;
    }
    uint8_t bytes[1000], zero[6], negative_zero[6];
    tl_value_pack(&value, bytes);
    tl_value back = tl_value_unpack(arena, bytes);
    memset(bytes, 0, sizeof bytes);
    ck_assert(tl_value_equal(&back, &value));
    while (back.size == 1)
        back = back.items[0];
    for (size_t i = 0; i < TL_COUNT(items); i++)
        ck_assert_int_eq(back.items[i].kind, items[i].kind);

    tl_value_pack((tl_value[]){tl_float(0)}, zero);
    tl_value_pack(&items[2], negative_zero);
    ck_assert_mem_eq(zero, negative_zero, sizeof zero);
    tl_arena_destroy(arena);
}
END_TEST

START_TEST(floats_of_either_width_are_unpacked_exactly)
{
    const double numbers[] = {0.1, 5, 0x1p24 + 1, 0x1p-149, 0x1p-150, 5e-324, -1e39, 1e308};
    tl_arena *arena = tl_arena_create(NULL);
    for (size_t i = 0; i < TL_COUNT(numbers); i++) {
        uint8_t bytes[10];
        tl_value_pack((tl_value[]){tl_float(numbers[i])}, bytes);
        tl_value back = tl_value_unpack(arena, bytes);
        ck_assert(back.kind == TL_FLOAT && back.number == numbers[i]);
    }
    tl_arena_destroy(arena);
}
END_TEST

START_TEST(numbers_compare_exactly)
{
    tl_value one = tl_int(1), real = tl_float(1), yes = tl_bool(true);
    tl_value odd = tl_int((INT64_C(1) << 53) + 1), even = tl_float(0x1p53);
    tl_value most = tl_int(INT64_MAX), beyond = tl_float(0x1p63);
    ck_assert(tl_value_equal(&one, &real) && tl_value_equal(&real, &one));
    ck_assert(!tl_value_equal(&one, &yes));
    ck_assert(!tl_value_equal(&odd, &even));
    ck_assert(!tl_value_equal(&most, &beyond));
}
END_TEST

START_TEST(only_real_utf8_is_valid)
{
    const char *good = "plain ASCII, дверь, 門, 🚪 \xf4\x8f\xbf\xbf";
    const char *bad[] = {"\x80",         "\xc0\xaf",         "\xe0\x80\xaf", "12345678\xc3",
                         "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff",         "\xc3("};
    ck_assert(tl_utf8_valid(good, strlen(good)));
    for (size_t i = 0; i < TL_COUNT(bad); i++)
        ck_assert_msg(!tl_utf8_valid(bad[i], strlen(bad[i])), "case %zu", i);
}
END_TEST

START_TEST(quoted_text_is_harmless_and_long_text_is_cut_cleanly)
{
    tl_quoted quoted = tl_quote("a\"b\n\x1b[2J\xff\xc2\x85門");
    ck_assert_str_eq(quoted.text, "\"a\\\"b\\n\\x1b[2J\\xff\\u0085門\"");
    char text[601] = "";
    for (int i = 0; i < 200; i++)
        memcpy(text + 3 * i, "門", sizeof "門");
    quoted = tl_quote(text);
    ck_assert_str_eq(quoted.text + strlen(quoted.text) - 7, "門...\"");
    tl_error err;
    ck_assert_int_eq(tl_fail(&err, TL_ERR_LIMIT, "%s", text), TL_ERR_LIMIT);
    ck_assert(tl_utf8_valid(err.message, strlen(err.message)));
}
END_TEST

START_TEST(only_likely_typos_get_a_suggestion)
{
    const char *words[] = {"radius", "height", "id", "on_enter", "on_exit", "pos"};
    const char *cases[][2] = {
        {"raduis", "radius"}, {"RADIUS", "radius"}, {"heigth", "height"}, {"onenter", "on_enter"},
        {"ps", "pos"},        {"colour", "-"},      {"x", "-"},           {"on_ext", "on_exit"}};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_suggestion suggestion = {.word = cases[i][0]};
        for (size_t k = 0; k < TL_COUNT(words); k++)
            tl_suggestion_consider(&suggestion, words[k]);
        ck_assert_str_eq(suggestion.best ? suggestion.best : "-", cases[i][1]);
    }
}
END_TEST

START_TEST(numbered_names_spread_over_a_table)
{
    uint8_t load[4096] = {0};
    unsigned most = 0;
    for (size_t i = 0; i < TL_COUNT(load); i++) {
        char name[32];
        int size = snprintf(name, sizeof name, i % 2 ? "p%zu" : "a_longer_name_%zu", i);
        unsigned here = ++load[tl_hash(name, (size_t)size) % TL_COUNT(load)];
        most = here > most ? here : most;
    }
    ck_assert_uint_le(most, 8);
}
END_TEST

START_TEST(faults_are_sorted_unique_and_bounded)
{
    tl_faults *faults = tl_faults_create(NULL);
    for (uint32_t i = 2 * TL_MAX_FAULTS; i > 0; i--)
        tl_faults_add(faults, (tl_fault){"odd", i + 10, 1, true});
    tl_faults_add(faults, (tl_fault){"second", 2, 1, false});
    tl_faults_add(faults, (tl_fault){"first", 1, 9, false});
    tl_faults_add(faults, (tl_fault){"second", 2, 1, false});
    ck_assert_str_eq(tl_faults_at(faults, 0)->message, "first");
    ck_assert_str_eq(tl_faults_at(faults, 1)->message, "second");
    ck_assert_str_eq(tl_faults_at(faults, 2)->message, "odd");
    const tl_fault *last = tl_faults_at(faults, TL_MAX_FAULTS + 2);
    ck_assert(last->warning && strstr(last->message, "more"));
    ck_assert_ptr_null(tl_faults_at(faults, TL_MAX_FAULTS + 3));
    tl_faults_destroy(faults);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, steady_work_in_an_arena_stops_allocating);
    tcase_add_test(tests, growing_requests_free_outgrown_blocks);
    tcase_add_test(tests, an_arena_remembers_failure_until_reset);
    tcase_add_loop_test(tests, an_allocator_may_jump_out, 1, 6);
    tcase_add_test(tests, packing_and_copying_keep_a_value);
    tcase_add_test(tests, packing_keeps_kinds_and_deep_nesting_and_borrows_nothing);
    tcase_add_test(tests, floats_of_either_width_are_unpacked_exactly);
    tcase_add_test(tests, numbers_compare_exactly);
    tcase_add_test(tests, only_real_utf8_is_valid);
    tcase_add_test(tests, quoted_text_is_harmless_and_long_text_is_cut_cleanly);
    tcase_add_test(tests, only_likely_typos_get_a_suggestion);
    tcase_add_test(tests, numbered_names_spread_over_a_table);
    tcase_add_test(tests, faults_are_sorted_unique_and_bounded);
}
