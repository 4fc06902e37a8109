/* A returning backend gets the events that it has missed, in place of a snapshot. */
#pragma once

#include "room/core/room.h"

/* TL_ERR_RESUME_EXPIRED, with the cause, unless the room has all that the hello asks for. */
tl_status tl_catch_up_check(const tl_room *room, const tl_hello *hello, tl_error *err);
void tl_catch_up_send(const tl_room_member *member);
