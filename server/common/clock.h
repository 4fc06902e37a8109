/* Time, in nanoseconds of tl_now, and the beat that ticks follow. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

#define TL_MILLISECOND UINT64_C(1000000)
#define TL_SECOND UINT64_C(1000000000)

/* libuv's clock starts when the machine does. This one is 17 years ahead, so that there is a past
 * to look back into in the first minutes too. */
#define TL_CLOCK_OFFSET_MS (UINT64_C(1) << 39)

static inline uint64_t tl_now(void)
{
    return uv_hrtime() + TL_CLOCK_OFFSET_MS * TL_MILLISECOND;
}

/* The same in milliseconds, as of the start of the loop's turn. */
static inline uint64_t tl_loop_ms(const uv_loop_t *loop)
{
    return uv_now(loop) + TL_CLOCK_OFFSET_MS;
}

static inline uint64_t tl_duration(double seconds)
{
    return (uint64_t)(seconds * (double)TL_SECOND);
}

/* Beats fall on a fixed grid, so lateness never adds up to drift. Those of one rate and phase share
 * their wake-ups and their sends. */
typedef struct tl_tick_schedule {
    uint64_t period, offset;
    uint64_t last; /* the number of the last beat that was played or passed over */
} tl_tick_schedule;

/* `phase` is a part of the period, from 0 to 1. */
static inline tl_tick_schedule tl_tick_schedule_start(double rate, double phase, uint64_t now)
{
    uint64_t period = tl_duration(1 / rate), offset = tl_duration(phase / rate);
    return (tl_tick_schedule){period, offset, .last = (now - offset) / period};
}

static inline uint64_t tl_tick_schedule_next_due(const tl_tick_schedule *schedule)
{
    return (schedule->last + 1) * schedule->period + schedule->offset;
}

/* Moves on to the present, and returns how many beats fell due on the way. */
static inline uint64_t tl_tick_schedule_advance(tl_tick_schedule *schedule, uint64_t now)
{
    uint64_t count = (now - schedule->offset) / schedule->period - schedule->last;
    schedule->last += count;
    return count;
}

/* A steady rate, with a second's worth to spend at once. Zero is a full quota. */
typedef struct tl_rate_limiter {
    uint64_t full_at;
} tl_rate_limiter;

static inline bool tl_rate_limiter_take(tl_rate_limiter *limiter, uint32_t per_second, uint64_t now)
{
    uint64_t full_at = (limiter->full_at > now ? limiter->full_at : now) + TL_SECOND / per_second;
    if (full_at > now + TL_SECOND)
        return false;
    limiter->full_at = full_at;
    return true;
}
