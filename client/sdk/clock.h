/* Estimates the server's tick as a client hears of it, from the `tick` of events. Times are seconds
 * on any steady clock. No shared state. */
#pragma once

#include <stdbool.h>

/* An offset is the server's time less ours, in seconds. A zeroed clock stands at tick 0. */
typedef struct tl_draw_clock {
    double tick_rate;
    double tick, offset, advanced_at; /* as of the last tl_draw_clock_advance */
    /* Delays only ever lower an offset, so the highest recent one is the best. Older ones must be
     * forgotten, because a late server does not make up lost ticks. */
    double best_offset, previous_best_offset, period_began_at;
    double sampled_tick, sampled_at;
} tl_draw_clock;

/* Starts again from this tick. A rate that is not positive and finite stops the clock at 0. */
void tl_draw_clock_start(tl_draw_clock *clock, double tick_rate, double tick, double now);

/* Notes that an event of this tick has just arrived. */
void tl_draw_clock_sample(tl_draw_clock *clock, double tick, double now);

/* Returns the tick, which has a fraction. It changes smoothly, and never goes back. */
double tl_draw_clock_advance(tl_draw_clock *clock, double now);

/* Whether it is time for a `ping`, because no event has come for a while. */
bool tl_draw_clock_needs_sample(const tl_draw_clock *clock, double now);
