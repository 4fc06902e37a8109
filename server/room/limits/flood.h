/* Disconnects a player that keeps sending more than --max-messages, because even refusing a message
 * takes time. Backends have no such limit. Only the room worker's thread uses it. */
#pragma once

#include "room/core/room.h"

/* These count what a member has sent, and return false once it has been disconnected. A packet's
 * count includes its first command, so count only the further ones as commands. */
bool tl_flood_charge_packet(tl_room_member *member, size_t size);
bool tl_flood_charge_messages(tl_room_member *member, uint32_t count);
