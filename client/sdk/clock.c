#include "sdk/clock.h"

#include <math.h>

#define PERIOD_SECONDS 1.0
#define MAX_PERIOD_AGE_SECONDS 3.0
/* An error up to this is corrected by running a little faster or slower. */
#define MAX_SLEWED_SECONDS 0.25
#define SLEW_RATE 0.1

void tl_draw_clock_start(tl_draw_clock *clock, double tick_rate, double tick, double now)
{
    *clock = (tl_draw_clock){0};
    if (!isnormal(tick_rate) || tick_rate < 0 || !isfinite(tick / tick_rate))
        return;
    clock->tick_rate = tick_rate;
    clock->offset = clock->best_offset = clock->previous_best_offset = tick / tick_rate - now;
    clock->advanced_at = clock->period_began_at = clock->sampled_at = now;
    clock->sampled_tick = tick;
}

void tl_draw_clock_sample(tl_draw_clock *clock, double tick, double now)
{
    if (clock->tick_rate == 0 || tick <= clock->sampled_tick)
        return;
    double offset = tick / clock->tick_rate - now, age = now - clock->period_began_at;
    if (age >= PERIOD_SECONDS) {
        clock->previous_best_offset = age < MAX_PERIOD_AGE_SECONDS ? clock->best_offset : offset;
        clock->best_offset = offset;
        clock->period_began_at = now;
    }
    clock->best_offset = fmax(clock->best_offset, offset);
    clock->sampled_tick = tick;
    clock->sampled_at = now;
}

double tl_draw_clock_advance(tl_draw_clock *clock, double now)
{
    double elapsed = now - clock->advanced_at;
    double behind = fmax(clock->best_offset, clock->previous_best_offset) - clock->offset;
    /* Far ahead, the clock stands still. */
    double limit = behind < -MAX_SLEWED_SECONDS ? elapsed : elapsed * SLEW_RATE;
    clock->offset += behind > MAX_SLEWED_SECONDS ? behind : fmax(-limit, fmin(behind, limit));
    clock->advanced_at = now;
    clock->tick = fmax(clock->tick, (clock->offset + now) * clock->tick_rate);
    return clock->tick;
}

bool tl_draw_clock_needs_sample(const tl_draw_clock *clock, double now)
{
    return clock->tick_rate > 0 && now - clock->sampled_at >= PERIOD_SECONDS;
}
