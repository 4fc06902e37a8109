/* The library finds the crossings that a slow search finds, on any number of threads. */
#include "oracle/model.h"
#include "support/threads.h"

#include <inttypes.h>

START_TEST(large_moves_cross_what_a_slow_search_says)
{
    ck_assert_uint_gt(check_property(generate_large_moves, check_crossings, 40), 3000);
    ck_assert_uint_gt(tallies[GROUP_CROSSINGS], 40);
}
END_TEST

START_TEST(small_moves_cross_what_a_slow_search_says)
{
    ck_assert_uint_gt(check_property(generate_small_moves, check_crossings, 12), 500);
    ck_assert_uint_gt(tallies[GROUP_CROSSINGS], 150);
}
END_TEST

START_TEST(motions_arrive_and_cross_what_a_slow_search_says)
{
    ck_assert_uint_gt(check_property(generate_motions, check_crossings, 15), 1500);
    ck_assert_uint_gt(tallies[GROUP_CROSSINGS], 120);
}
END_TEST

START_TEST(riders_cross_what_a_slow_search_says)
{
    ck_assert_uint_gt(check_property(generate_rides, check_crossings, 15), 1000);
}
END_TEST

static void run_counted(void *context, void (*job)(void *data, uint32_t lane), void *data,
                        uint32_t count)
{
    run_on_threads(context, job, data, count);
    count_checked(1);
}

static void compare_with_threads(const test_case *input)
{
    fixture alone, shared;
    fixture_open(&alone, input, (tl_workers){0});
    fixture_open(&shared, input, (tl_workers){run_counted, NULL, LANES});
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick) {
            fixture_submit(&alone, line);
            fixture_submit(&shared, line);
        }
        fixture_step(&alone);
        fixture_step(&shared);
        if (fixture_digest(&alone, NULL) != fixture_digest(&shared, NULL))
            fail_case("tick %" PRIu64 " differs on threads", tl_world_tick(alone.world));
    }
    fixture_close(&alone);
    fixture_close(&shared);
}

START_TEST(threads_change_no_byte)
{
    ck_assert_uint_gt(check_property(generate_crowd, compare_with_threads, 1), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, large_moves_cross_what_a_slow_search_says);
    tcase_add_test(tests, small_moves_cross_what_a_slow_search_says);
    tcase_add_test(tests, motions_arrive_and_cross_what_a_slow_search_says);
    tcase_add_test(tests, riders_cross_what_a_slow_search_says);
    tcase_add_test(tests, threads_change_no_byte);
}
