/* Enforces a player's `max_speed`: a move that is too fast is dropped, and the player is teleported
 * back. The arithmetic is in common/speed_limiter.h. Only the room worker's thread uses it. An
 * allowed move returns true and is charged, so call these just before the world would get it. */
#pragma once

#include "room/core/room.h"

bool tl_speed_enforce_on_position(tl_room_member *member, tl_vec3 to);

/* For a `move` or an `interact`. If a press's position is not allowed, the press goes on without
 * it. */
bool tl_speed_enforce_on_command(tl_room_member *member, tl_checked_command *command);

/* Teleports the player, with the reason `too_fast`. */
void tl_speed_teleport_back(tl_room_member *member, tl_vec3 pos);
