/* Holds a player to its `max_speed`. A move costs the time that it takes at that speed, and nobody
 * may spend time that has not passed. Times are those of common/clock.h. */
#pragma once

#include "common/clock.h"
#include <tripline/core.h>

/* Zero is a player that has rested. */
typedef struct tl_speed_limiter {
    uint64_t paid_until; /* when it would have arrived where it is */

    /* Presses are not ordered against positions, so one may take an honest player back or ahead.
     * For a while its next move may also be counted from where it was before them. Such detours
     * have an account of their own. */
    struct tl_fork {
        tl_vec3 pos;
        uint64_t paid_until, open_until;
        uint32_t epoch;
    } fork;
    uint64_t detours_paid_until;
} tl_speed_limiter;

typedef struct tl_move_sample {
    tl_vec3 from, to;
    double max_speed;
    uint32_t epoch; /* the entity's */
    bool is_press;
    uint64_t now;
    uint64_t due;   /* when it would have been read but for a stall or an outage */
    uint64_t burst; /* how much of the time before that may still be spent */
} tl_move_sample;

typedef enum tl_speed_verdict {
    TL_SPEED_ALLOWED,
    TL_SPEED_PRESS_IN_PLACE, /* a press from a place that it could have been at, but cannot go to
                                now */
    TL_SPEED_TOO_FAST
} tl_speed_verdict;

/* Only TL_SPEED_ALLOWED costs anything. */
tl_speed_verdict tl_speed_limiter_check(tl_speed_limiter *pace, const tl_move_sample *stride);

/* Notices stalls of a loop, from a timer that should fire TL_STALL_SAMPLES_PER_SECOND times a
 * second. */
enum { TL_STALL_SAMPLES_PER_SECOND = 10 };

typedef struct tl_stall_detector {
    uint64_t beats[TL_STALL_SAMPLES_PER_SECOND];
    uint32_t oldest;
    uint32_t stamp; /* for what is received now: in milliseconds that wrap, and see
                       tl_receive_stamp_to_time */
} tl_stall_detector;

void tl_stall_detector_start(tl_stall_detector *vigil, uint64_t now);
void tl_stall_detector_sample(tl_stall_detector *vigil, uint64_t now);

/* About the time of receipt; but for a second after a stall, earlier by the stall's length. */
uint64_t tl_receive_stamp_to_time(uint32_t stamp, uint64_t now);

/* Notices that nothing at all has come from a client, not even the pings of one that rests. It
 * starts as zero, and its times are milliseconds. */
typedef struct tl_outage_detector {
    uint64_t heard_at;
    uint64_t began, ended; /* of the last one */
} tl_outage_detector;

enum { TL_OUTAGE_MS = 1000 }; /* a shorter silence is none */

static inline void tl_outage_detector_note_traffic(tl_outage_detector *outage, uint64_t now_ms)
{
    if (outage->heard_at && now_ms - outage->heard_at > TL_OUTAGE_MS) {
        outage->began = outage->heard_at;
        outage->ended = now_ms;
    }
    outage->heard_at = now_ms;
}

/* A vigil's stamp; but just after an outage, one from within it, as if it had been no longer than
 * `longest` seconds. */
uint32_t tl_outage_detector_stamp(const tl_outage_detector *outage, uint32_t stamp, double longest);
