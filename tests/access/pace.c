/* The speed limit, on a clock that the test turns. */
#include "support/suite.h"

#include "common/speed_limiter.h"
#include "common/stall_detector.h"

#define SPEED 10.0

static tl_speed_limiter pace;
static double place; /* along x */

static uint64_t at_second(double seconds)
{
    return tl_duration(1000 + seconds);
}

static tl_speed_verdict judge(double now, double due, double to, bool is_press)
{
    const tl_move_sample stride = {.from = {.x = place},
                                   .to = {.x = to},
                                   .max_speed = SPEED,
                                   .is_press = is_press,
                                   .now = at_second(now),
                                   .due = at_second(due),
                                   .burst = tl_duration(1.5)};
    tl_speed_verdict verdict = tl_speed_limiter_check(&pace, &stride);
    if (verdict == TL_SPEED_ALLOWED)
        place = to;
    return verdict;
}

static bool moves(double now, double to)
{
    return judge(now, now, to, false) == TL_SPEED_ALLOWED;
}

static tl_speed_verdict press(double now, double from)
{
    return judge(now, now, from, true);
}

static void start_afresh(void)
{
    pace = (tl_speed_limiter){0};
    place = 0;
}

START_TEST(a_long_rest_saves_up_only_the_burst)
{
    ck_assert(moves(0, 0));
    ck_assert(!moves(3600, 15.5));
    ck_assert(moves(3600, 15));
    ck_assert(!moves(3600, 15.5));
    ck_assert(moves(3601, 25));
}
END_TEST

START_TEST(small_steps_add_up)
{
    int steps = 0;
    while (steps < 100000 && moves(0, place + 0.001))
        steps++;
    ck_assert_double_eq_tol(place, 15.3, 0.002);
}
END_TEST

START_TEST(a_little_too_fast_is_caught_once_the_burst_is_spent)
{
    double now = 0;
    while (now < 60 && moves(now, now * SPEED * 1.12))
        now += 0.05;
    ck_assert_double_eq_tol(now, 14.8, 0.1);
}
END_TEST

static double delay(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 30 == 0 ? 1 : (state >> 8 & 0xff) / 255.0;
}

/* Each channel keeps its order, and they have delays of their own. */
START_TEST(an_hour_at_full_speed_with_up_to_a_second_of_delay_is_never_too_fast)
{
    double sent[2] = {0, 0}, arrives[2] = {0, 0};
    const double interval[2] = {0.05, 0.1 + 0.9 * _i};
    while (sent[0] < 3600) {
        int channel = arrives[1] < arrives[0];
        double now = arrives[channel];
        if (judge(now, now, sent[channel] * SPEED, channel == 1) == TL_SPEED_TOO_FAST)
            ck_abort_msg("punished at %g s", now);
        sent[channel] += interval[channel];
        double next = sent[channel] + ((int)sent[channel] / 3 % (2 + channel) ? 0 : delay());
        arrives[channel] = next > now ? next : now;
    }
}
END_TEST

START_TEST(presses_get_no_further_than_moves)
{
    for (int i = 0; i < 1000; i++)
        if (press(0, place + 0.1) == TL_SPEED_ALLOWED && i % 2)
            ck_assert(moves(0, place));
    ck_assert_double_eq_tol(place, 15.25, 0.1);
    ck_assert_int_eq(press(0, place + 1), TL_SPEED_PRESS_IN_PLACE);
    ck_assert_int_eq(press(0, place + 16), TL_SPEED_TOO_FAST);
}
END_TEST

START_TEST(detours_by_presses_run_out)
{
    ck_assert_int_eq(press(0, 10), TL_SPEED_ALLOWED);
    ck_assert(moves(0, 0));
    ck_assert_int_eq(press(0, -10), TL_SPEED_PRESS_IN_PLACE);
    ck_assert_int_eq(press(1, -10), TL_SPEED_ALLOWED);
}
END_TEST

START_TEST(walking_by_presses_leaves_no_way_back_for_free)
{
    for (int second = 0; second < 10; second++)
        ck_assert_int_eq(press(second, second * SPEED), TL_SPEED_ALLOWED);
    ck_assert(!moves(9, 0));
}
END_TEST

static uint64_t lateness_ms(const tl_stall_detector *vigil, double now)
{
    return (at_second(now) - tl_receive_stamp_to_time(vigil->stamp, at_second(now))) /
           TL_MILLISECOND;
}

START_TEST(a_stall_is_allowed_for_during_the_second_after_it)
{
    tl_stall_detector vigil = {0};
    tl_stall_detector_start(&vigil, at_second(0));
    ck_assert_uint_eq(lateness_ms(&vigil, 0.05), 0);
    ck_assert_uint_eq(lateness_ms(&vigil, 5), 4900);
    for (int beat = 0; beat < TL_STALL_SAMPLES_PER_SECOND; beat++) {
        double now = 5 + beat / 8.0;
        tl_stall_detector_sample(&vigil, at_second(now));
        ck_assert_int_eq(lateness_ms(&vigil, now) >= 4800, beat < TL_STALL_SAMPLES_PER_SECOND - 1);
    }
    ck_assert(!moves(5, 50));
    ck_assert_int_eq(judge(5, 0.1, 50, false), TL_SPEED_ALLOWED);
}
END_TEST

START_TEST(an_outage_is_allowed_for_up_to_its_limit_and_only_just_after_it)
{
    tl_outage_detector outage = {0};
    tl_outage_detector_note_traffic(&outage, 10000);
    tl_outage_detector_note_traffic(&outage, 11000);
    ck_assert_uint_eq(tl_outage_detector_stamp(&outage, 11000, 5), 11000);
    tl_outage_detector_note_traffic(&outage, 15000);
    ck_assert_uint_eq(tl_outage_detector_stamp(&outage, 15000, 5), 12000);
    ck_assert_uint_eq(tl_outage_detector_stamp(&outage, 15000, 2), 14000);
    ck_assert_uint_eq(tl_outage_detector_stamp(&outage, 15000, 0), 15000);
    ck_assert_uint_eq(tl_outage_detector_stamp(&outage, 11500, 5), 11500);
    for (uint32_t now = 15500; now <= 18000; now += 500) {
        tl_outage_detector_note_traffic(&outage, now);
        ck_assert_uint_eq(tl_outage_detector_stamp(&outage, now, 5), now <= 17000 ? 12000 : now);
    }
}
END_TEST

START_TEST(stamps_may_wrap)
{
    uint64_t now = ((UINT64_C(1) << 32) + 5) * TL_MILLISECOND;
    ck_assert_uint_eq(tl_receive_stamp_to_time(UINT32_MAX - 4, now), now - 10 * TL_MILLISECOND);
    ck_assert_uint_eq(tl_receive_stamp_to_time(9, now), now);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_afresh, NULL);
    tcase_add_test(tests, a_long_rest_saves_up_only_the_burst);
    tcase_add_test(tests, small_steps_add_up);
    tcase_add_test(tests, a_little_too_fast_is_caught_once_the_burst_is_spent);
    tcase_add_loop_test(tests, an_hour_at_full_speed_with_up_to_a_second_of_delay_is_never_too_fast,
                        0, 2);
    tcase_add_test(tests, presses_get_no_further_than_moves);
    tcase_add_test(tests, detours_by_presses_run_out);
    tcase_add_test(tests, walking_by_presses_leaves_no_way_back_for_free);
    tcase_add_test(tests, a_stall_is_allowed_for_during_the_second_after_it);
    tcase_add_test(tests, an_outage_is_allowed_for_up_to_its_limit_and_only_just_after_it);
    tcase_add_test(tests, stamps_may_wrap);
}
