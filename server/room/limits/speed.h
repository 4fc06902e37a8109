/* Enforces a player's `max_speed`: a move that is too fast is dropped, and the player is teleported
 * back. The arithmetic is in common/speed_limiter.h. Only the room worker's thread uses it. Call
 * each check just before the world would get the move, because an allowed move is charged. */
#pragma once

#include "room/core/room.h"

bool tl_speed_enforce_on_position(tl_room_member *member, tl_vec3 to);

/* Checks a `move` or an `interact`. A press whose position is not allowed is changed into a press
 * without one. Returns false if the command is to be dropped. */
bool tl_speed_enforce_on_command(tl_room_member *member, tl_checked_command *command);

/* Teleports the player, with the reason `too_fast`. */
void tl_speed_teleport_back(tl_room_member *member, tl_vec3 pos);
