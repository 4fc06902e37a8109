#include "cli/run_clock.h"

#include "base/limits.h"
#include <math.h>

void tl_run_clock_update(tl_world *world, double start)
{
    double now = start + (double)tl_world_tick(world) / tl_world_tick_rate(world);
    tl_world_set_unix_time(world, fmin(now, TL_MAX_UNIX_TIME), NULL);
}

uint32_t tl_run_clock_idle_ticks(const tl_world *world, uint32_t ticks)
{
    if (!tl_world_is_idle(world))
        return 0;
    double seconds = tl_world_next_real_timer(world) - tl_world_unix_time(world);
    return (uint32_t)fmin(ticks, floor(seconds * tl_world_tick_rate(world)));
}
