/* Turns a hello into a room member: finds or creates the player session, spawns the entity and
 * sends the welcome. It runs on the room worker's thread. The hello's token has been checked
 * already, and its resume key is checked here. A refused join changes nothing in the world. */
#pragma once

#include "room/core/join_request.h"
#include "room/core/room.h"

tl_status tl_room_join(tl_room *room, tl_session_id session, const tl_join_request *request,
                       tl_error *err);
