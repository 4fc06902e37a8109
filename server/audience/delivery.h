/* After a step: each client's share of it, as letters to the gate. */
#ifndef TL_DELIVERY_H
#define TL_DELIVERY_H

#include "rooms/room.h"

/* Each event is encoded once, and only if somebody hears it. A client gets one packet. */
void tl_deliver_events(tl_room *room);

/* `moved` events, for the subscribers whose turn it is. */
void tl_deliver_positions(tl_room *room);

/* Adds an encoded event to the member's next packet. */
void tl_share_add(tl_room_member *member, tl_span event);

/* Where the last event of a share that is not empty ends. */
static inline size_t tl_share_end(const tl_room_member *member)
{
    tl_span last = member->share.items[member->share.count - 1];
    return last.start + last.size;
}

/* Sends that packet, unless it is empty. */
void tl_share_send(tl_room_member *member, tl_delivery delivery);

#endif
