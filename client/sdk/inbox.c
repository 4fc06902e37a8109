#include "sdk/inbox.h"

#include "base/each.h"
#include "schema/events.h"
#include <tripline/formats.h>

static tl_status decode(tl_inbox *inbox, tl_error *err)
{
    tl_value list;
    tl_status status =
        tl_msgpack_read(inbox->arena, inbox->packet->data, inbox->packet->dataLength, &list, err);
    if (status != TL_OK)
        return status;
    if (list.kind != TL_LIST)
        return tl_fail(err, TL_ERR_MALFORMED, "a packet must be an array of events");

    /* Validate before allocating, or each one-byte item could make us allocate a whole tl_event. */
    EACH_ITEM (item, &list) {
        if (!tl_get_text(item, "ev"))
            return tl_fail(err, TL_ERR_MALFORMED, "an event must be a map with a text `ev`");
    }
    inbox->events = tl_arena_alloc(inbox->arena, list.size * sizeof *inbox->events);
    if (!inbox->events)
        return tl_fail(err, TL_ERR_MEMORY, "no memory for %u events", list.size);
    for (uint32_t i = 0; i < list.size && status == TL_OK; i++)
        status = tl_event_from_value(inbox->arena, &list.items[i], &inbox->events[i], err);
    inbox->count = status == TL_OK ? list.size : 0;
    return status;
}

static bool has_same_bytes(const tl_inbox *inbox, const ENetPacket *packet)
{
    return inbox->count > 0 && inbox->packet->dataLength == packet->dataLength &&
           memcmp(inbox->packet->data, packet->data, packet->dataLength) == 0;
}

tl_status tl_inbox_decode(tl_inbox *inbox, ENetPacket *packet, tl_error *err)
{
    /* A room's players mostly get the same bytes, so bots that share an inbox decode them once. */
    if (has_same_bytes(inbox, packet)) {
        enet_packet_destroy(packet);
        return TL_OK;
    }
    enet_packet_destroy(inbox->packet);
    inbox->packet = packet;
    inbox->count = 0;
    tl_arena_reset(inbox->arena);
    return decode(inbox, err);
}

void tl_inbox_destroy(tl_inbox *inbox)
{
    enet_packet_destroy(inbox->packet);
    tl_arena_destroy(inbox->arena);
}
