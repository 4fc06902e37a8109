/* When a node hands a room over, its players' tokens are long used. Each gets a new one, good once,
 * that says what the old one said and where the player is. */
#pragma once

#include "auth/access.h"
#include "room/core/room.h"

void tl_player_session_keep_token(tl_player_session *place, const tl_hello *hello);

/* Sends the gate a TL_MESSAGE_HANDOVER_TOKEN for each player that came in with a token. */
void tl_passes_issue(const tl_room *room, const tl_secret *secret);
