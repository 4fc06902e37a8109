/* When a node of a cluster shuts down, its players must join their rooms again on another node, but
 * their tokens have been used or have expired. So each player is sent a handover token: a
 * single-use token with the claims of its old one and its current position. Only the room worker's
 * thread uses this. */
#pragma once

#include "auth/access.h"
#include "room/core/room.h"
#include "token/token.h"

/* Keeps the hello's token in the session, if the server is in a cluster and has a secret. */
void tl_handover_tokens_remember(tl_player_session *session, const tl_hello *hello);

/* Sends the front end a TL_MESSAGE_HANDOVER_TOKEN for each player whose token was kept. */
void tl_handover_tokens_issue(const tl_room *room, const tl_access *access);
