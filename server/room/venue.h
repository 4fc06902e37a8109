/* What the rooms of one thread share: the way out to the gate, and scratch memory that none of them
 * needs between its turns. So a room costs little more than its world. */
#pragma once

#include "common/config.h"
#include "common/event_batch.h"
#include "common/gauges.h"
#include "common/log.h"
#include "common/mail.h"
#include "host.h"
#include "room/audience/vicinity.h"
#include "storage/history.h"

typedef struct tl_room_member tl_room_member;

#define TL_NOT_ENCODED UINT32_MAX /* in place of an event's number in the batch */

/* An object whose position may be reported in this tick. */
typedef struct tl_sighting {
    tl_whereabouts whereabouts;
    uint32_t moved; /* TL_NOT_ENCODED until somebody is told */
} tl_sighting;

typedef struct tl_venue {
    const tl_config *config;
    tl_world_def world_def;
    struct tl_webhook *webhook;       /* NULL without --webhook */
    tl_mailbox *outbox;               /* the way to the gate */
    TL_ARRAY(tl_room_member *) seats; /* NULL where the seat is not taken on this thread */
    TL_ARRAY(uint32_t) addresses;     /* by seat: of whoever last asked to join from it */

    uint64_t rooms_made;
    tl_runner_gauges gauges;

    tl_arena *arena;
    tl_buffer encoded;               /* each event of a tick, once */
    TL_ARRAY(size_t) offsets;        /* of those, as in tl_event_batch */
    tl_buffer packet;                /* one that is made for a single client */
    TL_ARRAY(tl_room_member *) told; /* those with a share of `encoded` */
    TL_ARRAY(tl_entity_id) objects;  /* to be reported to one member */
    TL_ARRAY(tl_sighting) sightings;
    tl_vicinity vicinity;
    tl_archive archive;
    tl_log_topic world_errors, warnings;
} tl_venue;

void tl_venue_init(tl_venue *venue, const tl_config *config, const tl_world_def *world_def,
                   tl_mailbox *outbox);
void tl_venue_release(tl_venue *venue);

tl_room_member *tl_venue_member(const tl_venue *venue, tl_session_id session); /* or NULL */

void tl_venue_begin_batch(tl_venue *venue);

/* These add an event to the batch, and return its number there. */
uint32_t tl_venue_encode(tl_venue *venue, const tl_event *event);
uint32_t tl_venue_add_encoded(tl_venue *venue, const uint8_t *bytes, size_t size);

/* Valid until the next event is added. */
static inline tl_event_batch tl_venue_batch(const tl_venue *venue)
{
    return (tl_event_batch){venue->encoded.bytes, venue->offsets.items};
}

/* Sends a last `error`, and has the gate close the connection. A member's comes after all that its
 * room has said to it. */
void tl_member_dismiss(const tl_room_member *member, tl_status status, const char *message);
void tl_venue_dismiss(tl_venue *venue, tl_session_id session, tl_status status, const char *message,
                      const tl_value *ref);

/* Tells the gate that one who has left no longer keeps this room open. */
void tl_venue_vacate(tl_venue *venue, uint32_t room_number);
