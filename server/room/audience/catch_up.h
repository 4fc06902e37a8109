/* Sends a backend that reconnects with `after` the events that it has missed, from the room's
 * history, instead of a snapshot. It gets either all of them or none. Only the room worker's thread
 * uses this. */
#pragma once

#include "room/core/room.h"

/* Fails with TL_ERR_RESUME_EXPIRED and the cause, unless the history has all that the hello asks
 * for. */
tl_status tl_catch_up_check(const tl_room *room, const tl_hello *hello, tl_error *err);
/* Sends the events after the member's `joined_seq`. */
void tl_catch_up_send(tl_room_member *member);
