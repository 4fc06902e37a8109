/* The library finds the crossings that a slow search finds, on any number of threads. */
#include "oracle/model.h"
#include "support/threads.h"

#include <inttypes.h>

START_TEST(leaps_cross_what_a_slow_search_says)
{
    ck_assert_uint_gt(try_stories(tell_of_leaps, audit, 40), 3000);
}
END_TEST

START_TEST(long_drifts_cross_what_a_slow_search_says)
{
    ck_assert_uint_gt(try_stories(tell_of_drift, audit, 12), 500);
}
END_TEST

static void run_counted(void *context, void (*job)(void *data, uint32_t lane), void *data,
                        uint32_t count)
{
    run_on_threads(context, job, data, count);
    count_judged(1);
}

static void compare_with_threads(const story *told)
{
    stage alone, shared;
    stage_open(&alone, told, (tl_workers){0});
    stage_open(&shared, told, (tl_workers){run_counted, NULL, LANES});
    EACH_ITEM (tick, &told->ticks) {
        EACH_ITEM (line, tick) {
            stage_give(&alone, line);
            stage_give(&shared, line);
        }
        stage_step(&alone);
        stage_step(&shared);
        if (stage_digest(&alone, NULL) != stage_digest(&shared, NULL))
            complain("tick %" PRIu64 " differs on threads", tl_world_tick(alone.world));
    }
    stage_close(&alone);
    stage_close(&shared);
}

START_TEST(threads_change_no_byte)
{
    ck_assert_uint_gt(try_stories(tell_of_a_crowd, compare_with_threads, 1), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, leaps_cross_what_a_slow_search_says);
    tcase_add_test(tests, long_drifts_cross_what_a_slow_search_says);
    tcase_add_test(tests, threads_change_no_byte);
}
