/* A room's real time, in seconds since 1970. It is the system's time, except that it never goes
 * back. While the system's clock is behind it, it runs on by the monotonic clock, a little slowly,
 * until the two agree again. It does not wait, because after a clock that was once a year ahead no
 * cooldown would end for a year. Each clock belongs to one thread. */
#pragma once

#include <stdint.h>

typedef struct tl_room_clock {
    double anchor;      /* the room's time when it last agreed with the system's, or at the start */
    uint64_t anchor_at; /* tl_now at that moment */
    uint64_t lead;      /* the whole seconds by which the last reading was ahead of the system's */
} tl_room_clock;

/* Starts at the system's time, or at `earliest` if that is later. */
tl_room_clock tl_room_clock_start(double earliest);

double tl_room_clock_read(tl_room_clock *clock);

/* The time at which a stored room continues, given the time and the lead that it was stored with.
 */
double tl_room_clock_after_loading(double stored, uint64_t lead);
