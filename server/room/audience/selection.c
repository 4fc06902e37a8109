/* A small selection is copied into a packet. For a large one, the front end gets the whole batch of
 * events once, and for each recipient only the masks that select from the batch. */
#include "room/audience/selection.h"

/* The front end keeps a whole batch until its slowest recipient has been sent its selection. So
 * masks are used only for a selection that fills a packet, or that has both MIN_BYTES_FOR_MASKS and
 * 1/MIN_FRACTION_FOR_MASKS of the batch. */
enum { MIN_BYTES_FOR_MASKS = 1024, MIN_FRACTION_FOR_MASKS = 16 };

void tl_selection_add(tl_room_member *member, uint32_t event_index)
{
    uint32_t first = event_index - event_index % TL_EVENTS_PER_MASK;
    uint32_t bit = 1U << (event_index - first);
    size_t count = member->selection.count;
    if (count == 0 || member->selection.items[count - 1].first != first)
        TL_PUSH(member->selection, (tl_event_mask){first, 0});
    tl_event_mask *last = &member->selection.items[member->selection.count - 1];
    last->bits |= bit;
    member->selection_count++;
    member->selection_size += tl_event_batch_event_size(
        tl_event_encoder_batch(&member->room->context->encoder), event_index);
}

static void clear_selection(tl_room_member *member)
{
    member->selection.count = member->selection_size = member->selection_count = 0;
}

void tl_selection_send_packet(tl_room_member *member, tl_delivery delivery)
{
    if (member->selection_count == 0)
        return;
    tl_event_batch batch = tl_event_encoder_batch(&member->room->context->encoder);
    uint8_t header[TL_MAX_ARRAY_HEADER];
    size_t header_size = tl_msgpack_array_header(header, member->selection_count);
    tl_thread_message message = {TL_MESSAGE_SEND, delivery, member->session,
                                 header_size + member->selection_size};
    uint8_t *out = tl_mailbox_write_header(member->room->outbox, message);
    memcpy(out, header, header_size);
    out += header_size;
    for (size_t i = 0; i < member->selection.count; i++) {
        tl_event_mask mask = member->selection.items[i];
        for (; mask.bits; mask.bits &= mask.bits - 1) {
            uint32_t index = tl_event_mask_first_selected(mask);
            size_t size = tl_event_batch_event_size(batch, index);
            memcpy(out, batch.bytes + batch.offsets[index], size);
            out += size;
        }
    }
    clear_selection(member);
}

static void send_batch(tl_room *room)
{
    const tl_event_encoder *encoder = &room->context->encoder;
    size_t offsets_size = encoder->offsets.count * sizeof *encoder->offsets.items;
    tl_thread_message message = {TL_MESSAGE_EVENT_BATCH, (uint32_t)encoder->offsets.count,
                                 .size = offsets_size + encoder->bytes.size};
    uint8_t *out = tl_mailbox_write_header(room->outbox, message);
    memcpy(out, encoder->offsets.items, offsets_size);
    memcpy(out + offsets_size, encoder->bytes.bytes, encoder->bytes.size);
}

static void send_masks(tl_room_member *member)
{
    size_t masks_size = member->selection.count * sizeof *member->selection.items;
    tl_thread_message message = {TL_MESSAGE_EVENT_SELECTION, .session = member->session,
                                 .size = sizeof member->selection_size + masks_size};
    uint8_t *out = tl_mailbox_write_header(member->room->outbox, message);
    memcpy(out, &member->selection_size, sizeof member->selection_size);
    memcpy(out + sizeof member->selection_size, member->selection.items, masks_size);
    clear_selection(member);
}

void tl_selections_send(tl_room *room)
{
    tl_worker_context *context = room->context;
    bool batch_sent = false;
    for (size_t i = 0; i < context->recipients.count; i++) {
        tl_room_member *member = context->recipients.items[i];
        size_t size = member->selection_size;
        if (size < MIN_BYTES_FOR_MASKS ||
            (size < TL_MAX_EVENTS_PACKET &&
             size < context->encoder.bytes.size / MIN_FRACTION_FOR_MASKS)) {
            tl_selection_send_packet(member, TL_DELIVER_RELIABLY);
            continue;
        }
        if (!batch_sent)
            send_batch(room);
        batch_sent = true;
        send_masks(member);
    }
    context->recipients.count = 0;
}

void tl_selections_discard(tl_room *room)
{
    TL_EACH (member, room->context->recipients)
        clear_selection(*member);
    room->context->recipients.count = 0;
}
