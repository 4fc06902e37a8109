/* In a cluster: sessions that wait to learn whose their room is, before it or after it. */
#pragma once

#include "cluster/room_lookup.h"
#include "frontend/sessions.h"

/* False if the hello may go to its room at once. Otherwise it is received again later, with all
 * that followed it, or the session is sent away. */
bool tl_parking_hold_hello(tl_gate *gate, tl_session *session, const tl_hello *hello,
                           const uint8_t *bytes, size_t size);
void tl_parking_hold_packet(tl_gate *gate, tl_session *session, const uint8_t *bytes, size_t size);

/* Takes a session out of a room that has left this node, and redirects it once it is known where.
 */
void tl_parking_displace(tl_gate *gate, tl_session *session);
void tl_parking_give_pass(tl_gate *gate, tl_session *session, const char *token);

/* Its room has refused it, or never will see it. */
void tl_parking_refund(tl_gate *gate, tl_session *session);
bool tl_parking_has_ticket(const tl_gate *gate, const tl_ticket *ticket, const tl_petition *except);

void tl_parking_end(tl_gate *gate, tl_session *session);
