/* The calls through which a host gives a world the real time. */
#include "rules/rules.h"

tl_status tl_world_set_unix_time(tl_world *world, double unix_time, tl_error *err)
{
    if (!(unix_time >= 1 && unix_time <= TL_MAX_UNIX_TIME))
        return tl_fail(err, TL_ERR_BAD_VALUE, "the time must be from 1 to %.0f seconds since 1970",
                       TL_MAX_UNIX_TIME);
    world->unix_time = tl_max(world->unix_time, tl_round_to_millisecond(unix_time));
    return TL_OK;
}

double tl_world_unix_time(const tl_world *world)
{
    return world->unix_time;
}
