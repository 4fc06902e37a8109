/* A member's share of the tick's encoded events, on its way into a letter. */
#include "room/audience/delivery.h"

/* The gate keeps a whole batch for as long as one client has yet to read its selection. So a share
 * is sent as a selection only if it is large, or at least a good part of the batch. */
enum { SMALLEST_SELECTION = 1024, SMALLEST_PART = 16 };

void tl_share_add(tl_room_member *member, uint32_t event)
{
    uint32_t first = event - event % TL_EVENTS_PER_MASK, bit = 1U << (event - first);
    if (member->share.count == 0 || member->share.items[member->share.count - 1].first != first)
        TL_PUSH(member->share, (tl_event_mask){first, 0});
    tl_event_mask *last = &member->share.items[member->share.count - 1];
    if (last->bits & bit)
        return; /* it is a hearer on two counts */
    last->bits |= bit;
    member->share_count++;
    member->share_size += tl_batch_event_size(tl_worker_context_batch(member->room->venue), event);
}

static void clear(tl_room_member *member)
{
    member->share.count = member->share_size = member->share_count = 0;
}

void tl_share_send(tl_room_member *member, tl_delivery delivery)
{
    if (member->share_count == 0)
        return;
    tl_event_batch batch = tl_worker_context_batch(member->room->venue);
    uint8_t header[TL_MAX_ARRAY_HEADER];
    size_t header_size = tl_msgpack_array_header(header, member->share_count);
    uint8_t *out = tl_mailbox_reserve(
        member->room->outbox, (tl_thread_message){TL_MESSAGE_SEND, delivery, member->session,
                                                  header_size + member->share_size});
    memcpy(out, header, header_size);
    out += header_size;
    for (size_t i = 0; i < member->share.count; i++) {
        for (tl_event_mask mask = member->share.items[i]; mask.bits; mask.bits &= mask.bits - 1) {
            uint32_t event = tl_mask_lowest(mask);
            size_t size = tl_batch_event_size(batch, event);
            memcpy(out, batch.bytes + batch.offsets[event], size);
            out += size;
        }
    }
    clear(member);
}

static void send_batch(tl_room *room)
{
    const tl_worker_context *venue = room->venue;
    size_t table = venue->offsets.count * sizeof *venue->offsets.items;
    uint8_t *out = tl_mailbox_reserve(
        room->outbox, (tl_thread_message){TL_MESSAGE_EVENT_BATCH, (uint32_t)venue->offsets.count,
                                          .size = table + venue->encoded.size});
    memcpy(out, venue->offsets.items, table);
    memcpy(out + table, venue->encoded.bytes, venue->encoded.size);
}

static void send_selection(tl_room_member *member)
{
    size_t masks = member->share.count * sizeof *member->share.items;
    uint8_t *out = tl_mailbox_reserve(
        member->room->outbox,
        (tl_thread_message){TL_MESSAGE_EVENT_SELECTION, .session = member->session,
                            .size = sizeof member->share_size + masks});
    memcpy(out, &member->share_size, sizeof member->share_size);
    memcpy(out + sizeof member->share_size, member->share.items, masks);
    clear(member);
}

void tl_shares_send(tl_room *room)
{
    tl_worker_context *venue = room->venue;
    bool batch_sent = false;
    for (size_t i = 0; i < venue->told.count; i++) {
        tl_room_member *member = venue->told.items[i];
        size_t size = member->share_size;
        if (size < SMALLEST_SELECTION ||
            (size < TL_MAX_EVENTS_PACKET && size < venue->encoded.size / SMALLEST_PART)) {
            tl_share_send(member, TL_DELIVER_RELIABLY);
            continue;
        }
        if (!batch_sent)
            send_batch(room);
        batch_sent = true;
        send_selection(member);
    }
    venue->told.count = 0;
}
