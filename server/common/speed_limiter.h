/* The arithmetic that holds a player to its `max_speed`. A move costs the time that it takes at
 * that speed, and a player cannot spend time that has not passed. It has no shared state and reads
 * no clock; all times are those of tl_now. */
#pragma once

#include "common/clock.h"
#include <tripline/core.h>

/* A zeroed limiter is that of a player that has stood still for a long time. */
typedef struct tl_speed_limiter {
    uint64_t paid_until; /* when the player would have reached its position, at `max_speed` */

    /* Presses and positions travel on different channels, so the position in a press may take an
     * honest player back or ahead. For a while, its next move may therefore also be measured from
     * where it was before the presses. These detours are charged to a second account too. */
    struct tl_before_presses {
        tl_vec3 pos;
        uint64_t paid_until, valid_until;
        uint32_t epoch;
    } before_presses;
    uint64_t presses_paid_until;
} tl_speed_limiter;

typedef struct tl_move_sample {
    tl_vec3 from, to;
    double max_speed;
    uint32_t epoch; /* the entity's */
    bool is_press;
    uint64_t now;
    uint64_t due;   /* when the move would have arrived without a stall or an outage */
    uint64_t burst; /* how much of the time before `due` the player may still spend */
} tl_move_sample;

typedef enum tl_speed_verdict {
    TL_SPEED_ALLOWED,
    TL_SPEED_PRESS_IN_PLACE, /* the press is plausible, but its move cannot be made now */
    TL_SPEED_TOO_FAST
} tl_speed_verdict;

/* Charges the limiter only if the move is allowed. */
tl_speed_verdict tl_speed_limiter_try_charge(tl_speed_limiter *limiter, const tl_move_sample *move);
