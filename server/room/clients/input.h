/* Handles what a client sends after its hello, on the room worker's thread. Packets from every
 * transport are decoded and validated here. The server enforces rate limits here; the world
 * enforces what the client's role may do. */
#pragma once

#include "room/core/room.h"

void tl_room_member_receive_packet(tl_room_member *member, const uint8_t *bytes, size_t size);
void tl_room_member_run_commands(tl_room_member *member, tl_packet_commands commands);

/* For a packet that the front end has dropped because it was over the size limit. */
void tl_room_member_refuse_oversized(tl_room_member *member);
