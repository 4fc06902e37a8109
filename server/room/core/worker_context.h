/* What the rooms of one thread share: the way out to the gate, and scratch memory that none of them
 * needs between its turns. So a room costs little more than its world. */
#pragma once

#include "common/config.h"
#include "common/event_batch.h"
#include "common/gauges.h"
#include "common/log.h"
#include "common/mailbox.h"
#include "host/host_api.h"
#include "room/core/proximity_grid.h"
#include "storage/history.h"

typedef struct tl_room_member tl_room_member;

#define TL_NOT_ENCODED UINT32_MAX /* in place of an event's number in the batch */

/* An object whose position may be reported in this tick. */
typedef struct tl_sighting {
    tl_entity_location whereabouts;
    uint32_t moved; /* TL_NOT_ENCODED until somebody is told */
} tl_sighting;

typedef struct tl_worker_context {
    const tl_config *config;
    tl_world_def world_def;
    struct tl_webhook *webhook;       /* NULL without --webhook */
    tl_mailbox *outbox;               /* the way to the gate */
    TL_ARRAY(tl_room_member *) seats; /* NULL where the seat is not taken on this thread */
    TL_ARRAY(uint32_t) addresses;     /* by seat: of whoever last asked to join from it */

    uint64_t rooms_made;
    tl_worker_gauges gauges;

    tl_arena *arena;
    tl_buffer encoded;               /* each event of a tick, once */
    TL_ARRAY(size_t) offsets;        /* of those, as in tl_event_batch */
    tl_buffer packet;                /* one that is made for a single client */
    TL_ARRAY(tl_room_member *) told; /* those with a share of `encoded` */
    TL_ARRAY(tl_entity_id) objects;  /* to be reported to one member */
    TL_ARRAY(tl_sighting) sightings;
    tl_proximity_grid vicinity;
    tl_history_pool archive;
    tl_log_limiter world_errors, warnings;
} tl_worker_context;

void tl_worker_context_init(tl_worker_context *venue, const tl_config *config,
                            const tl_world_def *world_def, tl_mailbox *outbox);
void tl_worker_context_release(tl_worker_context *venue);

tl_room_member *tl_worker_context_member(const tl_worker_context *venue,
                                         tl_session_id session); /* or NULL */

void tl_worker_context_begin_batch(tl_worker_context *venue);

/* These add an event to the batch, and return its number there. */
uint32_t tl_worker_context_encode(tl_worker_context *venue, const tl_event *event);
uint32_t tl_worker_context_add_encoded(tl_worker_context *venue, const uint8_t *bytes, size_t size);

/* Valid until the next event is added. */
static inline tl_event_batch tl_worker_context_batch(const tl_worker_context *venue)
{
    return (tl_event_batch){venue->encoded.bytes, venue->offsets.items};
}

/* Sends a last `error`, and has the gate close the connection. A member's comes after all that its
 * room has said to it. */
void tl_member_dismiss(const tl_room_member *member, tl_status status, const char *message);
void tl_worker_context_dismiss(tl_worker_context *venue, tl_session_id session, tl_status status,
                               const char *message, const tl_value *ref);

/* Tells the gate that one who has left no longer keeps this room open. */
void tl_worker_context_vacate(tl_worker_context *venue, uint32_t room_number);
