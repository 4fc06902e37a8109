/* The draw clock, against a server that is simulated in steps of one frame. */
#include "support/suite.h"

#include "sdk/clock.h"
#include <math.h>

#define RATE 30.0
#define FRAME 0.01

typedef struct timeline {
    tl_draw_clock clock;
    double now, server_tick, drawn;
    double slowest, fastest; /* of the clock, relative to real time */
} timeline;

static timeline start(void)
{
    timeline self = {.now = 5000, .server_tick = 900, .drawn = 900, .slowest = 1, .fastest = 1};
    tl_draw_clock_start(&self.clock, RATE, self.server_tick, self.now);
    return self;
}

static void run_frame(timeline *self, double server_speed)
{
    self->now += FRAME;
    self->server_tick += FRAME * RATE * server_speed;
    if (tl_draw_clock_needs_sample(&self->clock, self->now))
        tl_draw_clock_sample(&self->clock, self->server_tick, self->now);
    double drawn = tl_draw_clock_advance(&self->clock, self->now);
    self->slowest = fmin(self->slowest, (drawn - self->drawn) / RATE / FRAME);
    self->fastest = fmax(self->fastest, (drawn - self->drawn) / RATE / FRAME);
    self->drawn = drawn;
}

static void run(timeline *self, double seconds)
{
    for (int frame = 0; frame < seconds / FRAME; frame++)
        run_frame(self, 1);
}

START_TEST(late_events_do_not_hold_it_back)
{
    timeline self = start();
    for (int frame = 0; frame < 1000; frame++) {
        double late_ticks = frame % 50 == 0 ? 0 : 6.0 * (50 - frame % 50) / 50;
        if (frame % 50 == 0 || frame % 50 > 30)
            tl_draw_clock_sample(&self.clock, self.server_tick - late_ticks, self.now);
        run_frame(&self, 1);
        ck_assert_double_eq_tol(self.drawn, self.server_tick, 1e-6);
    }
}
END_TEST

START_TEST(a_small_error_is_corrected_smoothly)
{
    timeline self = start();
    self.server_tick += (_i ? 0.2 : -0.2) * RATE;
    run(&self, 5);
    ck_assert_double_eq_tol(self.drawn, self.server_tick, 1e-6);
    ck_assert_double_ge(self.slowest, 0.899);
    ck_assert_double_le(self.fastest, 1.101);
}
END_TEST

START_TEST(it_waits_for_a_server_that_has_lost_ticks)
{
    timeline self = start();
    self.server_tick -= 0.9 * RATE;
    run(&self, 6);
    ck_assert_double_eq_tol(self.drawn, self.server_tick, 1e-6);
    ck_assert_double_eq_tol(self.slowest, 0, 1e-6);
}
END_TEST

START_TEST(it_jumps_when_it_is_far_behind)
{
    timeline self = start();
    self.server_tick += 60 * RATE;
    run(&self, 1.1);
    ck_assert_double_eq_tol(self.drawn, self.server_tick, 1e-6);
}
END_TEST

START_TEST(it_follows_a_server_that_runs_slowly)
{
    timeline self = start();
    for (int frame = 0; frame < 60 / FRAME; frame++) {
        run_frame(&self, 0.98);
        ck_assert_double_eq_tol(self.drawn, self.server_tick, 0.05 * RATE);
    }
}
END_TEST

START_TEST(a_useless_rate_stops_it)
{
    const double rates[] = {0, -30, NAN, INFINITY, 1e-320};
    tl_draw_clock clock;
    tl_draw_clock_start(&clock, rates[_i], 900, 1);
    tl_draw_clock_sample(&clock, 930, 2);
    ck_assert_double_eq(tl_draw_clock_advance(&clock, 3), 0);
    ck_assert(!tl_draw_clock_needs_sample(&clock, 9));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, late_events_do_not_hold_it_back);
    tcase_add_loop_test(tests, a_small_error_is_corrected_smoothly, 0, 2);
    tcase_add_test(tests, it_waits_for_a_server_that_has_lost_ticks);
    tcase_add_test(tests, it_jumps_when_it_is_far_behind);
    tcase_add_test(tests, it_follows_a_server_that_runs_slowly);
    tcase_add_loop_test(tests, a_useless_rate_stops_it, 0, 5);
}
