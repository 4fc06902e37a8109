/* Disconnects a player that keeps sending more than --max-messages, because even refusing a message
 * takes time. Backends have no such limit. Only the room worker's thread uses it. */
#pragma once

#include "room/core/room.h"

/* Both count what a member has sent, and return false once it has been disconnected. The second is
 * for the commands of a packet after its first. */
bool tl_flood_count_packet(tl_room_member *member, size_t size);
bool tl_flood_count_commands(tl_room_member *member, uint32_t count);
