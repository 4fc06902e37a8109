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

uint32_t tl_event_encoder_encode_once(tl_event_encoder *encoder, size_t number,
                                      const tl_event *event)
{
    while (encoder->indexes.count <= number)
        TL_PUSH(encoder->indexes, TL_NOT_ENCODED);
    uint32_t *index = &encoder->indexes.items[number];
    if (*index == TL_NOT_ENCODED)
        *index = tl_event_encoder_add(encoder, event);
    return *index;
}

tl_stored_event tl_event_encoder_encode_stored(tl_event_encoder *encoder, size_t number,
                                               const tl_event *event)
{
    uint32_t index = tl_event_encoder_encode_once(encoder, number, event);
    tl_event_batch batch = tl_event_encoder_batch(encoder);
    tl_bytes bytes = {batch.bytes + batch.offsets[index], tl_event_batch_event_size(batch, index)};
    return (tl_stored_event){event->seq, event->kind, bytes};
}
