/* A request as a link to the gate: for as long as it lasts, it is a backend in its room. */
#pragma once

#include "base/base.h"
#include "frontend/connection.h"

/* Each starts a hello that asks for no events: one without a snapshot, and one with. */
tl_value tl_quiet_hello(tl_arena *arena);
tl_value tl_snapshot_hello(tl_arena *arena);

/* Adds the op, role, room and token, which may be NULL. */
void tl_hello_as_backend(tl_arena *arena, tl_value *hello, const char *room, const char *token);

/* TL_ERR_LIMIT, and nothing is sent, if the packet is too large. */
tl_status tl_visit_send(tl_frontend *frontend, tl_connection *connection, const tl_value *packet,
                        tl_buffer *scratch, tl_error *err);

bool tl_is_event(const tl_value *event, const char *kind);

/* The answer to a request that is refused as a whole. It borrows the message. */
tl_value tl_api_error(tl_arena *arena, tl_status code, const char *message);
