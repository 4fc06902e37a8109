/* A queue of events that the client generates itself, such as exits that it missed while offline.
 * They have no `seq`, and are delivered before the next server event. No shared state. */
#pragma once

#include "sdk/known_state.h"

/* Zero-initialise it, then set `arena` and `queue.allocator`. */
typedef struct tl_synthetic_events {
    tl_arena *arena;
    tl_buffer queue; /* of tl_event */
    size_t next_index;
    uint64_t tick; /* given to each event that is added */
} tl_synthetic_events;

/* Copies the event's strings. Any `details` must already be in the queue's arena. */
void tl_synthetic_events_add(tl_synthetic_events *synthetic, tl_event event);

/* Queues the events that lead from `known` to the snapshot: the ends of overlaps, focuses and
 * holds, then `disappeared`, then `appeared`, and then the beginnings. */
void tl_synthetic_events_reconcile(tl_synthetic_events *synthetic, const tl_known_state *known,
                                   const char *own_name, const tl_event *snapshot,
                                   tl_reason reason);

/* Queues an end event for each known overlap, focus and hold of one object. */
void tl_synthetic_events_end_object(tl_synthetic_events *synthetic, const tl_known_state *known,
                                    const char *object);

/* Whether memory ran out for an event. None of the queue is delivered in that case. */
bool tl_synthetic_events_failed(const tl_synthetic_events *synthetic);

/* Returns false when the queue is empty, and then frees the strings of the earlier events. */
bool tl_synthetic_events_next(tl_synthetic_events *synthetic, tl_event *out);

void tl_synthetic_events_destroy(tl_synthetic_events *synthetic); /* It also destroys the arena. */
