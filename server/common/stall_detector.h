/* Estimates when a packet should have arrived, so that the speed limiter does not blame a player
 * for moves that were held up and then came all at once. Two things hold packets up: a stall of the
 * main thread, and an outage of the client's connection.
 *
 * The main thread owns both detectors, and gives each packet a receive stamp: a time in
 * milliseconds that wraps at 32 bits. A room worker converts the stamp back into a time. */
#pragma once

#include "common/clock.h"

/* How often the main thread's timer must call tl_stall_detector_sample. */
enum { TL_STALL_SAMPLES_PER_SECOND = 10 };

typedef struct tl_stall_detector {
    uint64_t samples[TL_STALL_SAMPLES_PER_SECOND]; /* a ring of the times of the latest calls */
    uint32_t oldest;
    /* The stamp for packets that arrive now: the oldest sample plus one second. That is about the
     * present time, but for a second after a stall it is earlier by the stall's length. */
    uint32_t stamp;
} tl_stall_detector;

void tl_stall_detector_start(tl_stall_detector *detector, uint64_t now);
void tl_stall_detector_sample(tl_stall_detector *detector, uint64_t now);

/* The result is a time of tl_now, and is never after `now`. Any thread may call this. */
uint64_t tl_receive_stamp_to_time(uint32_t stamp, uint64_t now);

/* Detects an outage: a time in which nothing comes from a client, not even pings. Zero-initialize
 * it. Its times are in milliseconds. */
typedef struct tl_outage_detector {
    uint64_t last_traffic;
    uint64_t began, ended; /* of the latest outage */
} tl_outage_detector;

enum { TL_OUTAGE_MS = 1000 }; /* only a longer silence is an outage */

static inline void tl_outage_detector_note_traffic(tl_outage_detector *detector, uint64_t now_ms)
{
    if (detector->last_traffic && now_ms - detector->last_traffic > TL_OUTAGE_MS) {
        detector->began = detector->last_traffic;
        detector->ended = now_ms;
    }
    detector->last_traffic = now_ms;
}

/* Returns `stamp`, except just after an outage: then it backdates the stamp to early in the outage,
 * by at most `max_seconds` before the outage's end. */
uint32_t tl_outage_detector_stamp(const tl_outage_detector *detector, uint32_t stamp,
                                  double max_seconds);
