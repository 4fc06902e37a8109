/* A player that keeps sending far more than can be used is cut off, since even refusing costs. */
#pragma once

#include "room/core/room.h"

/* Each counts what has come from a member, and is false once that has been cut off. */
bool tl_flood_count_packet(tl_room_member *member, size_t size);
bool tl_flood_count_commands(tl_room_member *member, uint32_t count); /* beyond a packet's first */
