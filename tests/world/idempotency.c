/* Checks how long a command's idempotency key is kept. */
#include "base/limits.h"
#include "world/fixture.h"

#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>

enum { RATE = 30, HOUR = 3600 * RATE, MIB = 1 << 20 };

static tl_value json(tl_arena *arena, const char *text)
{
    tl_value value;
    ck_assert_int_eq(tl_json_read(arena, text, strlen(text), &value, NULL), TL_OK);
    return value;
}

/* Uses up to `count` new keys of 1 MiB. Returns how many the room took. */
static int use_large_keys(int count)
{
    static char key[MIB - 32];
    static unsigned serial;
    memset(key, 'x', sizeof key - 1);
    const tl_member fields[] = {{tl_text("op"), tl_text("emit")},
                                {tl_text("name"), tl_text("filler")},
                                {tl_text("key"), tl_text(key)}};
    const tl_value command = {.kind = TL_MAP, .size = TL_COUNT(fields), .members = fields};
    int taken = 0;
    for (; taken < count; taken++) {
        key[snprintf(key, 16, "%u", serial++)] = 'x';
        if (tl_world_submit(world, &command, NULL, NULL) != TL_OK)
            break;
    }
    run_ticks(1);
    return taken;
}

static bool payment_is_applied(const char *key)
{
    SUBMIT("op: add, entity: $world, var: gold, value: 1, key: %s", key);
    run_ticks(1);
    const tl_event *first = tl_world_event(world, 0);
    return first && first->kind == TL_EVENT_CHANGED;
}

static void load(const tl_value *saved)
{
    tl_world *loaded = NULL;
    tl_error err;
    ck_assert_msg(tl_world_create(&(tl_world_def){.saved = saved}, &loaded, &err) == TL_OK, "%s",
                  err.message);
    destroy_world();
    world = loaded;
}

static void save_and_load(void)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value saved;
    ck_assert_int_eq(tl_world_save(world, arena, &saved, NULL), TL_OK);
    load(&saved);
    tl_arena_destroy(arena);
}

/* Expects the key "a" to expire in about `ticks` ticks. */
static void expect_key_to_last(uint64_t ticks, bool through_a_save)
{
    use_large_keys((TL_IDEMPOTENCY_TRIM_BYTES >> 20) + 1);
    tl_world_skip(world, ticks - 10);
    if (through_a_save)
        save_and_load();
    ck_assert(payment_is_applied("b"));
    ck_assert(!payment_is_applied("a"));
    tl_world_skip(world, 20);
    ck_assert(payment_is_applied("c"));
    ck_assert(payment_is_applied("a"));
    destroy_world();
}

START_TEST(a_key_lasts_an_hour_however_many_follow)
{
    create_world("{}");
    ck_assert(payment_is_applied("a"));
    expect_key_to_last(HOUR, _i);
}
END_TEST

START_TEST(a_change_of_tick_rate_keeps_the_hour)
{
    create_world("{}");
    ck_assert(payment_is_applied("a"));
    tl_world_skip(world, HOUR / 2);
    tl_arena *arena = tl_arena_create(NULL);
    tl_value before = tl_map(), after = json(arena, "{\"settings\": {\"tick_rate\": 120}}");
    tl_revision *revision = NULL;
    ck_assert_int_eq(
        tl_revision_create(&(tl_revision_def){.before = &before, .after = &after}, &revision, NULL),
        TL_OK);
    ck_assert_int_eq(tl_world_reload(world, revision, NULL), TL_OK);
    tl_revision_destroy(revision);
    tl_arena_destroy(arena);
    expect_key_to_last(UINT64_C(1800) * 120, false);
}
END_TEST

START_TEST(a_key_lasts_longer_while_there_is_space)
{
    create_world("{}");
    ck_assert(payment_is_applied("a"));
    tl_world_skip(world, UINT64_C(1000) * HOUR);
    use_large_keys(8);
    ck_assert(!payment_is_applied("a"));
    destroy_world();
}
END_TEST

START_TEST(a_full_room_refuses_new_keys_without_using_them_up)
{
    create_world("{}");
    ck_assert(payment_is_applied("a"));
    ck_assert_int_eq(use_large_keys(1000), (TL_MAX_IDEMPOTENCY_BYTES >> 20));
    ck_assert_int_eq(submit_as(NULL, "op: emit, name: e, key: b, ref: 7"), TL_ERR_LIMIT);
    run_ticks(1);
    const tl_event *refusal = tl_world_event(world, 0);
    ck_assert_int_eq(refusal->ref->integer, 7);
    ck_assert_ptr_nonnull(strstr(refusal->message, "under an hour old"));
    ck_assert_ptr_null(tl_world_event(world, 1));

    ck_assert(!payment_is_applied("a"));
    SUBMIT("op: emit, name: unkeyed");
    run_ticks(1);
    tl_world_skip(world, HOUR);
    ck_assert(payment_is_applied("b"));
    destroy_world();
}
END_TEST

START_TEST(keys_load_from_a_version_1_state)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value saved =
        json(arena,
             "{\"tripline_state\": 1, \"level\": 0, \"tick\": 9000000, \"seq\": 1, "
             "\"vars\": {}, \"receipts\": [[\"a\", {\"ev\": \"ok\", \"tick\": 5}], "
             "[2, {\"ev\": \"error\", \"tick\": 6, \"code\": \"limit\", \"message\": \"full\"}]]}");
    create_world("{}");
    load(&saved);
    tl_arena_destroy(arena);
    SUBMIT("op: emit, name: e, key: a, ref: 1");
    SUBMIT("op: emit, name: e, key: 2");
    run_ticks(1);
    ck_assert_int_eq(tl_world_event(world, 0)->kind, TL_EVENT_OK);
    ck_assert_uint_eq(tl_world_event(world, 0)->tick, 5);
    ck_assert_str_eq(tl_world_event(world, 1)->message, "full");
    expect_key_to_last(HOUR, _i);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_key_lasts_an_hour_however_many_follow, 0, 2);
    tcase_add_test(tests, a_change_of_tick_rate_keeps_the_hour);
    tcase_add_test(tests, a_key_lasts_longer_while_there_is_space);
    tcase_add_test(tests, a_full_room_refuses_new_keys_without_using_them_up);
    tcase_add_loop_test(tests, keys_load_from_a_version_1_state, 0, 2);
}
