/* A member's share of the encoded events: spans that are copied once, straight into a letter. */
#include "audience/delivery.h"

void tl_share_add(tl_room_member *member, tl_span event)
{
    if (member->share.count > 0 && tl_share_end(member) == event.start)
        member->share.items[member->share.count - 1].size += event.size;
    else
        TL_PUSH(member->share, event);
    member->share_count++;
    member->share_size += event.size;
}

void tl_share_send(tl_room_member *member, tl_delivery delivery)
{
    if (member->share_count == 0)
        return;
    tl_venue *venue = member->room->venue;
    uint8_t header[TL_MAX_ARRAY_HEADER];
    size_t header_size = tl_msgpack_array_header(header, member->share_count);
    uint8_t *out = tl_mailbox_draft(
        member->room->outbox,
        (tl_letter){TL_LETTER_SEND, delivery, member->session, header_size + member->share_size});
    memcpy(out, header, header_size);
    out += header_size;
    for (size_t i = 0; i < member->share.count; i++) {
        tl_span span = member->share.items[i];
        memcpy(out, venue->encoded.bytes + span.start, span.size);
        out += span.size;
    }
    member->share.count = member->share_size = member->share_count = 0;
}
