/* When a node hands a room over, its players' tokens are long used. Each gets a new one, good once,
 * that says what the old one said and where the player is. */
#pragma once

#include "auth/access.h"
#include "room/room.h"

void tl_place_keep_token(tl_place *place, const tl_hello *hello);

/* Sends the gate a TL_LETTER_PASS for each player that came in with a token. */
void tl_passes_issue(const tl_room *room, const tl_secret *secret);
