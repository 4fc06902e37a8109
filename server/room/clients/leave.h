/* Takes clients out of a room, on the room worker's thread. A player whose connection is lost keeps
 * its entity and its player session for the room's `reconnect_grace`. Each client that leaves
 * releases the room exactly once: at once, or when that grace ends. */
#pragma once

#include "room/core/room.h"

/* Frees the member. `message` is a TL_MESSAGE_CONNECTION_LOST or a TL_MESSAGE_GOODBYE. */
void tl_room_member_leave(tl_room_member *member, const tl_thread_message *message);

/* Frees a player's room member, but keeps its entity and its player session. */
void tl_room_member_detach(tl_room_member *member);

/* Removes a disconnected player's entity from the world, and frees its player session. */
void tl_player_session_end(tl_player_session *session);

/* Ends the sessions of the players who have been away for at least `grace` seconds. */
void tl_room_end_away_sessions(tl_room *room, double grace);
