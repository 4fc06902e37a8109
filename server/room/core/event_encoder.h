/* Encodes the events of a tick as MessagePack, each at most once and only when something asks for
 * it. Backends, the history, the webhook and the journal all use the same bytes. Players get them
 * without `unix_time`, and the one form is copied from the other.
 *
 * A worker has one encoder, which each tick of each of its rooms resets. Events are indexed in the
 * order in which they were encoded, and that is also their order in a client's packet. */
#pragma once

#include "common/event_batch.h"
#include "common/memory.h"
#include "storage/journal.h"

#define TL_NOT_ENCODED UINT32_MAX /* stands for the index of an event that has not been encoded */

typedef struct tl_event_indexes {
    uint32_t whole, for_players; /* each may be TL_NOT_ENCODED */
} tl_event_indexes;

typedef struct tl_event_encoder {
    tl_arena *arena;
    tl_buffer bytes;
    TL_ARRAY(size_t) offsets;           /* into `bytes`, as in tl_event_batch */
    TL_ARRAY(tl_event_indexes) indexes; /* for each of the world's events */
} tl_event_encoder;

void tl_event_encoder_reset(tl_event_encoder *encoder);
void tl_event_encoder_release(tl_event_encoder *encoder);

/* Each appends an event that is not one of the world's current events, and returns its index. */
uint32_t tl_event_encoder_add(tl_event_encoder *encoder, const tl_event *event);
uint32_t tl_event_encoder_add_for_players(tl_event_encoder *encoder, const tl_event *event);
uint32_t tl_event_encoder_add_bytes(tl_event_encoder *encoder, tl_bytes event);

/* Each encodes tl_world_event(world, number), unless that has been done, and returns its index. */
uint32_t tl_event_encoder_encode_for_players(tl_event_encoder *encoder, size_t number,
                                             const tl_event *event);
uint32_t tl_event_encoder_encode_once(tl_event_encoder *encoder, size_t number,
                                      const tl_event *event);

/* Like tl_event_encoder_encode_once, but returns the bytes, valid until the next event is added. */
tl_stored_event tl_event_encoder_encode_stored(tl_event_encoder *encoder, size_t number,
                                               const tl_event *event);

/* All events so far. The batch is valid until the next event is encoded. */
static inline tl_event_batch tl_event_encoder_batch(const tl_event_encoder *encoder)
{
    return (tl_event_batch){encoder->bytes.bytes, encoder->offsets.items};
}
