/* Disconnects a player that keeps sending more than --max-messages, because even refusing a message
 * takes time. Backends have no such limit. Only the room worker's thread uses it. */
#pragma once

#include "room/core/room.h"

/* Both charge a member for what it has sent, disconnect it if that is a flood, and return false
 * from then on. A packet's charge includes its first command; each further one is one message. */
bool tl_flood_charge_packet(tl_room_member *member, size_t size);
bool tl_flood_charge_messages(tl_room_member *member, uint32_t count);
