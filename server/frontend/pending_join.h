/* In a cluster, a session that waits for a room lookup: either before it joins its room, or after
 * the room has left this node. It belongs to the main thread. A pending join lasts until its
 * session ends, because it also remembers the session's single-use token. */
#pragma once

#include "frontend/state.h"
#include "room/core/join_request.h"

/* Returns false if the hello may go to its room at once. Otherwise the hello and the packets after
 * it are held until the lookup ends. They are then replayed, or the session is closed. */
bool tl_pending_join_hold_hello(tl_frontend *frontend, tl_session *session,
                                const tl_join_request *request, const uint8_t *bytes, size_t size);
void tl_pending_join_hold_packet(tl_session *session, const uint8_t *bytes, size_t size);

/* Takes a session out of a room that has left this node, and redirects it to the new owner. */
void tl_pending_join_displace(tl_frontend *frontend, tl_session *session);
void tl_pending_join_set_handover_token(tl_frontend *frontend, tl_session *session,
                                        const char *token);

/* Makes the session's token valid again in the cluster, unless its room has admitted it. */
void tl_pending_join_refund_token(tl_session *session);
bool tl_pending_join_uses_token(void *frontend, const tl_token_use *use,
                                const tl_room_lookup *except);

void tl_pending_join_destroy(tl_session *session);
