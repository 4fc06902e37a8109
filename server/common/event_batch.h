/* How a room worker passes a large burst of events to the front end: all events of a tick once, and
 * for each recipient a list of masks that select from them. A batch does not own its memory. */
#pragma once

#include "formats/wire.h"

/* A longer run of events is split into several packets, but a single event is never split. */
enum { TL_MAX_EVENTS_PACKET = 64 << 10 };

typedef struct tl_event_batch {
    const uint8_t *bytes;
    const size_t *offsets; /* where each event starts, and then where the last ends */
} tl_event_batch;

/* Bit n selects event `first + n`. A list of masks is compact whether a client gets few of the
 * events or every second one. */
typedef struct tl_event_mask {
    uint32_t first, bits;
} tl_event_mask;

enum { TL_EVENTS_PER_MASK = 32 };

/* The index of the first event that the mask selects. The mask must not be empty. */
static inline uint32_t tl_event_mask_first_selected(tl_event_mask mask)
{
    return mask.first + (uint32_t)__builtin_ctz(mask.bits);
}

static inline size_t tl_event_batch_event_size(tl_event_batch batch, uint32_t event)
{
    return batch.offsets[event + 1] - batch.offsets[event];
}
