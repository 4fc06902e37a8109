#include "room/core/event_encoder.h"

#include "common/packets.h"

void tl_event_encoder_reset(tl_event_encoder *encoder)
{
    tl_buffer_recycle(&encoder->bytes);
    encoder->offsets.count = encoder->indexes.count = 0;
    TL_PUSH(encoder->offsets, 0);
}

void tl_event_encoder_release(tl_event_encoder *encoder)
{
    tl_buffer_release(&encoder->bytes);
    free(encoder->offsets.items);
    free(encoder->indexes.items);
}

static uint32_t end_event(tl_event_encoder *encoder)
{
    TL_PUSH(encoder->offsets, encoder->bytes.size);
    return (uint32_t)encoder->offsets.count - 2;
}

uint32_t tl_event_encoder_add(tl_event_encoder *encoder, const tl_event *event)
{
    tl_event_write(&encoder->bytes, event, encoder->arena);
    return end_event(encoder);
}

uint32_t tl_event_encoder_add_bytes(tl_event_encoder *encoder, tl_bytes event)
{
    tl_buffer_append(&encoder->bytes, event.at, event.size);
    return end_event(encoder);
}

uint32_t tl_event_encoder_add_for_players(tl_event_encoder *encoder, const tl_event *event)
{
    tl_event without_time = *event;
    without_time.unix_time = 0;
    return tl_event_encoder_add(encoder, &without_time);
}

static tl_event_indexes *indexes_of(tl_event_encoder *encoder, size_t number)
{
    const tl_event_indexes none = {TL_NOT_ENCODED, TL_NOT_ENCODED};
    while (encoder->indexes.count <= number)
        TL_PUSH(encoder->indexes, none);
    return &encoder->indexes.items[number];
}

uint32_t tl_event_encoder_encode_for_players(tl_event_encoder *encoder, size_t number,
                                             const tl_event *event)
{
    tl_event_indexes *indexes = indexes_of(encoder, number);
    if (indexes->for_players == TL_NOT_ENCODED)
        indexes->for_players = tl_event_encoder_add_for_players(encoder, event);
    return indexes->for_players;
}

/* Copies the event at `index`, and appends `unix_time`. A MessagePack map of up to 15 members has
 * their number in its first byte. A larger one is rare, and is encoded again. */
static uint32_t add_with_time(tl_event_encoder *encoder, uint32_t index, const tl_event *event)
{
    enum { FULL_MAP = 0x8f };
    tl_buffer *out = &encoder->bytes;
    size_t from = encoder->offsets.items[index], size = encoder->offsets.items[index + 1] - from;
    if (!event->seq || event->unix_time == 0 || out->bytes[from] >= FULL_MAP)
        return tl_event_encoder_add(encoder, event);
    size_t to = out->size;
    tl_buffer_reserve(out, size); /* or the source might move while it is copied */
    tl_buffer_append(out, out->bytes + from, size);
    out->bytes[to]++;
    const tl_value key = tl_text("unix_time"), time = tl_float(event->unix_time);
    tl_msgpack_write(out, &key);
    tl_msgpack_write(out, &time);
    return end_event(encoder);
}

uint32_t tl_event_encoder_encode_once(tl_event_encoder *encoder, size_t number,
                                      const tl_event *event)
{
    tl_event_indexes *indexes = indexes_of(encoder, number);
    if (indexes->whole == TL_NOT_ENCODED)
        indexes->whole = indexes->for_players == TL_NOT_ENCODED
                             ? tl_event_encoder_add(encoder, event)
                             : add_with_time(encoder, indexes->for_players, event);
    return indexes->whole;
}

tl_stored_event tl_event_encoder_encode_stored(tl_event_encoder *encoder, size_t number,
                                               const tl_event *event)
{
    uint32_t index = tl_event_encoder_encode_once(encoder, number, event);
    tl_event_batch batch = tl_event_encoder_batch(encoder);
    tl_bytes bytes = {batch.bytes + batch.offsets[index], tl_event_batch_event_size(batch, index)};
    return (tl_stored_event){event->seq, event->kind, bytes};
}
