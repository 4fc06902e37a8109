/* Tests the real time that a host gives a world, or does not give it. */
#include "world/fixture.h"

#include <math.h>

static const char level[] =
    "settings: {tick_rate: 10}\n"
    "entities:\n"
    "- {name: ann, shape: point, interactor: {area: {shape: sphere, radius: 2}}}\n"
    "- {name: bob, shape: point, interactor: {area: {shape: sphere, radius: 2}}}\n"
    "- {name: well, interactable: {cooldown: 1, delay: 0.5, cooldown_per_object: true,\n"
    "                              clock: real}}\n";

static void create_settled_world(void)
{
    create_world(level);
    run_ticks(2);
    take_event_log();
}

static void set_time(double seconds)
{
    ck_assert_int_eq(tl_world_set_unix_time(world, seconds, NULL), TL_OK);
}

static void press(const char *name)
{
    SUBMIT("op: interact, entity: %s, target: well", name);
}

START_TEST(without_a_time_the_real_clock_counts_ticks)
{
    create_settled_world();
    press("ann");
    run_ticks(6);
    EXPECT("8 interact well ann");
    ck_assert(tl_world_event(world, 0)->unix_time == 0);
    press("ann");
    run_ticks(4);
    press("ann");
    run_ticks(6);
    EXPECT("9 denied well ann cooldown; 18 interact well ann");
    destroy_world();
}
END_TEST

START_TEST(a_bad_or_earlier_time_changes_nothing)
{
    create_settled_world();
    set_time(1000.0004);
    set_time(999);
    const double bad[] = {0, -1, NAN, INFINITY, 1767225600000};
    for (size_t i = 0; i < TL_COUNT(bad); i++)
        ck_assert_int_eq(tl_world_set_unix_time(world, bad[i], NULL), TL_ERR_BAD_VALUE);
    ck_assert(tl_world_unix_time(world) == 1000);
    destroy_world();
}
END_TEST

static uint32_t saved_timers(void)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value saved;
    ck_assert_int_eq(tl_world_save(world, arena, &saved, NULL), TL_OK);
    uint32_t count = tl_container_size(tl_get(&saved, "timers"));
    tl_arena_destroy(arena);
    return count;
}

START_TEST(a_world_is_idle_until_a_real_delay_is_due_and_drops_ended_cooldowns)
{
    create_settled_world();
    set_time(1000);
    press("ann");
    run_ticks(20);
    ck_assert(tl_world_is_idle(world));
    ck_assert(tl_world_next_real_timer(world) == 1000.5);
    set_time(1000.5);
    ck_assert(!tl_world_is_idle(world));
    run_ticks(2);
    EXPECT("23 interact well ann");
    ck_assert_uint_eq(saved_timers(), 1);
    set_time(1001);
    ck_assert(tl_world_is_idle(world));
    run_ticks(1);
    ck_assert_uint_eq(saved_timers(), 0);
    destroy_world();
}
END_TEST

/* The clients were told that ann used the well, but in the replay it was bob. */
START_TEST(after_a_replay_that_differs_the_announced_cooldown_runs)
{
    tl_arena *arena = tl_arena_create(NULL);
    create_settled_world();
    tl_world *checkpoint = world;
    create_settled_world();
    set_time(1000);
    press("bob");
    run_ticks(1);
    set_time(1000.5);
    run_ticks(1);
    tl_event told = *tl_world_event(world, 0);
    told.object = told.interactor = "ann";
    tl_value sent = tl_list();
    tl_list_add(arena, &sent, tl_event_to_value(arena, &told));
    ck_assert_int_eq(tl_world_restart_as_announced(world, checkpoint, &sent, NULL), TL_OK);
    run_ticks(2);
    take_event_log();

    press("ann");
    press("bob");
    run_ticks(1);
    set_time(1001);
    run_ticks(1);
    EXPECT("7 denied well ann cooldown; 8 interact well bob");
    tl_world_destroy(checkpoint);
    destroy_world();
    tl_arena_destroy(arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, without_a_time_the_real_clock_counts_ticks);
    tcase_add_test(tests, a_bad_or_earlier_time_changes_nothing);
    tcase_add_test(tests, a_world_is_idle_until_a_real_delay_is_due_and_drops_ended_cooldowns);
    tcase_add_test(tests, after_a_replay_that_differs_the_announced_cooldown_runs);
}
