#include "common/room_clock.h"

#include "common/clock.h"
#include "token/token.h"
#include <math.h>

#define RATE_WHILE_AHEAD 0.99

tl_room_clock tl_room_clock_start(double earliest)
{
    double system = tl_unix_now(), start = fmax(system, earliest);
    return (tl_room_clock){start, tl_now(), (uint64_t)(start - system)};
}

double tl_room_clock_read(tl_room_clock *clock)
{
    /* In this order, a delay between the two readings cannot put the room ahead. */
    double system = tl_unix_now();
    uint64_t now = tl_now();
    double own = clock->anchor + RATE_WHILE_AHEAD * (double)(now - clock->anchor_at) / TL_SECOND;
    if (system >= own) {
        *clock = (tl_room_clock){system, now, 0};
        return system;
    }
    clock->lead = (uint64_t)(own - system);
    return own;
}

double tl_room_clock_after_loading(double stored, uint64_t lead)
{
    double system = tl_unix_now();
    double closed_for = system - (stored - (double)lead);
    /* A room that is still far ahead counts the time for which it was closed. If the system's time
     * has come closer to the room's than to its own last reading, it was corrected or is another
     * node's, and the difference is not time that has passed. */
    if (closed_for > 0 && closed_for < stored - system)
        return stored + RATE_WHILE_AHEAD * closed_for;
    return fmax(stored, system);
}
