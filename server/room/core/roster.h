/* A room's members. Only the room worker's thread uses it. A room member is listed in its room and
 * in the worker's `members` for exactly as long as it exists. */
#pragma once

#include "room/core/room.h"

/* `name` is that of the member's entity, or NULL for a backend. */
tl_room_member *tl_roster_add(tl_room *room, tl_session_id session, tl_role role, const char *name);

/* Frees the member, its viewer, and its player session if that is still attached. Its entity stays.
 */
void tl_roster_remove(tl_room_member *member);

void tl_roster_set_position_rate(tl_room_member *member, double rate);
