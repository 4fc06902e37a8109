/* Events that the client makes up, to tell its game what no server can. They have no `seq`. */
#pragma once

#include "base/buffer.h"
#include "sdk/known_state.h"

/* Start with only `arena` and the queue's allocator set. */
typedef struct tl_synthetic_events {
    tl_arena *arena;
    tl_buffer queue; /* of tl_event */
    size_t next_index;
    uint64_t tick; /* for those that are added */
} tl_synthetic_events;

void tl_synthetic_events_add(tl_synthetic_events *synthetic, tl_event event); /* copies its texts */

/* Ends what the snapshot lacks, and then begins what is new in it. */
void tl_synthetic_events_reconcile(tl_synthetic_events *synthetic, const tl_known_state *known,
                                   const char *own, const tl_event *snapshot, tl_reason reason);

/* Ends all facts about one object. */
void tl_synthetic_events_end_object(tl_synthetic_events *synthetic, const tl_known_state *known,
                                    const char *object);

/* Whether memory ran out for one of the queue, which is then of no use. */
bool tl_synthetic_events_failed(const tl_synthetic_events *synthetic);

/* False when there is none. That also releases the texts of the earlier ones. */
bool tl_synthetic_events_next(tl_synthetic_events *synthetic, tl_event *out);

void tl_synthetic_events_destroy(tl_synthetic_events *synthetic); /* with its arena */
