/* Tests bans at their limit, and after a replay that differs from what clients were sent. */
#include "world/fixture.h"

#include "base/limits.h"
#include "host/kick_api.h"

static tl_status ban(int account, double seconds)
{
    return submit_as(NULL, "op: kick, entity: a%d, ban: %g", account, seconds);
}

static bool is_banned(const char *account)
{
    return tl_world_find_kick(world, (tl_applicant){.account = account}).code == TL_ERR_BANNED;
}

/* Bans as many accounts as the limit allows: a0 for 10 s, and the others for an hour. */
static void fill(void)
{
    tl_arena *arena = tl_arena_create(NULL);
    int refused = 0;
    for (int i = 0; i < TL_MAX_BANS; i++) {
        tl_value kick = TL_MAP_OF(arena, {"op", tl_text("kick")}, {"ban", tl_int(i ? 3600 : 10)},
                                  {"entity", tl_text(tl_arena_printf(arena, "a%d", i))});
        refused += tl_world_submit(world, &kick, NULL, NULL) != TL_OK;
        tl_arena_reset(arena);
    }
    ck_assert_int_eq(refused, 0);
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    tl_arena_destroy(arena);
}

static const tl_value *page_after(int64_t cursor)
{
    SUBMIT("op: bans, cursor: %lld", (long long)cursor);
    run_ticks(1);
    return tl_world_event(world, 0)->details;
}

START_TEST(a_full_room_takes_a_ban_only_in_place_of_another)
{
    create_world("{}");
    fill();
    ck_assert_int_eq(ban(TL_MAX_BANS, 60), TL_ERR_LIMIT);
    ck_assert_int_eq(ban(1, 60), TL_OK);
    ck_assert(is_banned("a0"));
    ck_assert_int_eq(tl_world_set_unix_time(world, 10, NULL), TL_OK);
    ck_assert(!is_banned("a0"));
    ck_assert_int_eq(ban(TL_MAX_BANS, 60), TL_OK);
    ck_assert_int_eq(ban(TL_MAX_BANS + 1, 60), TL_ERR_LIMIT);
    run_ticks(1);

    const tl_value *page = page_after(0);
    ck_assert_uint_eq(tl_get(page, "bans")->size, 1000);
    int64_t cursor = tl_get(page, "cursor")->integer;
    SUBMIT("op: unban, entity: a2");
    run_ticks(1);
    ck_assert_str_eq(tl_get_text(tl_get(page_after(cursor), "bans")->items, "account"), "a1002");
    page = page_after(TL_MAX_BANS);
    ck_assert_uint_eq(tl_get(page, "bans")->size, 2);
    ck_assert_ptr_null(tl_get(page, "cursor"));
    destroy_world();
}
END_TEST

static void create_world_with_bans(void)
{
    create_world("{}");
    ck_assert(ban(1, 60) == TL_OK && ban(2, 60) == TL_OK);
    run_ticks(1);
}

START_TEST(the_bans_that_were_announced_hold_after_a_restart)
{
    tl_arena *arena = tl_arena_create(NULL);
    create_world_with_bans();
    tl_world *checkpoint = world;

    create_world_with_bans();
    SUBMIT("op: unban, entity: a1");
    SUBMIT("op: kick, entity: a3, ban: 60");
    run_ticks(1);
    tl_value sent = tl_list();
    for (size_t i = 0; i < 2; i++) {
        tl_value event = tl_event_to_value(arena, tl_world_event(world, i));
        tl_list_add(arena, &sent, tl_value_copy(arena, &event));
    }
    destroy_world();

    create_world_with_bans();
    SUBMIT("op: unban, entity: a2");
    SUBMIT("op: kick, entity: a4, ban: 60");
    run_ticks(1);
    ck_assert_int_eq(tl_world_restart_as_announced(world, checkpoint, &sent, NULL), TL_OK);
    ck_assert(!is_banned("a1") && is_banned("a2") && is_banned("a3") && !is_banned("a4"));
    tl_world_destroy(checkpoint);
    destroy_world();
    tl_arena_destroy(arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_full_room_takes_a_ban_only_in_place_of_another);
    tcase_add_test(tests, the_bans_that_were_announced_hold_after_a_restart);
}
