/* `max_speed` in a room: a player's move that is too fast is dropped, and the player put back. */
#pragma once

#include "room/core/room.h"

/* Call it just before the world would get a position. */
bool tl_speed_allows(tl_room_member *member, tl_vec3 to);

/* The same for a `move` or an `interact`, which need not be well formed. A press may lose its move.
 * False if nothing is left for the world to do. */
bool tl_speed_screen(tl_room_member *member, tl_value *command);

void tl_speed_put_back(tl_room_member *member, tl_vec3 pos);
