/* In a cluster: sessions that wait to learn whose their room is, before it or after it. */
#pragma once

#include "cluster/room_lookup.h"
#include "frontend/state.h"

/* False if the hello may go to its room at once. Otherwise it is received again later, with all
 * that followed it, or the session is sent away. */
bool tl_pending_join_hold_hello(tl_frontend *frontend, tl_session *session, const tl_hello *hello,
                                const uint8_t *bytes, size_t size);
void tl_pending_join_hold_packet(tl_frontend *frontend, tl_session *session, const uint8_t *bytes,
                                 size_t size);

/* Takes a session out of a room that has left this node, and redirects it once it is known where.
 */
void tl_pending_join_displace(tl_frontend *frontend, tl_session *session);
void tl_pending_join_set_handover_token(tl_frontend *frontend, tl_session *session,
                                        const char *token);

/* Its room has refused it, or never will see it. */
void tl_pending_join_refund_token(tl_frontend *frontend, tl_session *session);
bool tl_pending_join_uses_token(void *frontend, const tl_token_use *token_use,
                                const tl_room_lookup *except);

void tl_pending_join_destroy(tl_frontend *frontend, tl_session *session);
