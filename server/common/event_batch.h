/* The events of one tick, each encoded once, and the selections of them that clients hear. */
#pragma once

#include "formats/wire.h"

/* A longer run of events is split into several packets. One event is never split. */
enum { TL_MAX_EVENTS_PACKET = 64 << 10 };

typedef struct tl_event_batch {
    const uint8_t *bytes;
    const size_t *offsets; /* where each event starts, and then where the last ends */
} tl_event_batch;

/* Bit n selects event `first + n`. A selection is a list of these, so it stays small for a client
 * that hears few of the events, and for one that hears every other one. */
typedef struct tl_event_mask {
    uint32_t first, bits;
} tl_event_mask;

enum { TL_EVENTS_PER_MASK = 32 };

static inline uint32_t tl_mask_lowest(tl_event_mask mask)
{
    return mask.first + (uint32_t)__builtin_ctz(mask.bits);
}

static inline size_t tl_batch_event_size(tl_event_batch batch, uint32_t event)
{
    return batch.offsets[event + 1] - batch.offsets[event];
}
