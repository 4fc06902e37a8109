/* Turns a hello into a member of a room: it finds or makes the player session, spawns the entity
 * and sends the welcome. It runs on the room worker's thread, after the hello's token has been
 * checked. A refused join changes nothing in the world. */
#pragma once

#include "room/core/join_request.h"
#include "room/core/room.h"

tl_status tl_room_join(tl_room *room, tl_session_id session, const tl_join_request *request,
                       tl_error *err);
