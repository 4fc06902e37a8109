/* Closes the connections of the clients that the world has kicked, and keeps them from returning.
 * Only the room worker's thread uses it. What it sends goes through the room's outbox, so with
 * storage nobody hears of a kick before it is stored. */
#pragma once

#include "room/core/join_request.h"
#include "room/core/room.h"

/* Call this after a tick's events have been delivered, so that a kicked player gets its exits. */
void tl_room_close_kicked(tl_room *room);

/* If a kick or a ban keeps the client out, disconnects it and returns true. */
bool tl_room_refuse_if_kicked(tl_room *room, tl_session_id session, const tl_join_request *request);

void tl_revoked_keys_release(tl_revoked_keys *keys);
