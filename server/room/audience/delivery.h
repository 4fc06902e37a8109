/* After a step: each client's share of it, as letters to the gate. */
#pragma once

#include "room/core/room.h"

/* Each event is encoded once, and only if somebody hears it. */
void tl_deliver_events(tl_room *room);

/* `moved` events, for the subscribers whose turn it is. */
void tl_deliver_positions(tl_room *room);

/* Adds an event of the venue's batch to the member's share. */
void tl_share_add(tl_room_member *member, uint32_t event);

/* Sends the share as one packet, unless it is empty. */
void tl_share_send(tl_room_member *member, tl_delivery delivery);

/* Sends the shares of all whom the venue has `told`, reliably. Large ones are not copied. */
void tl_shares_send(tl_room *room);
