/* A hello that the front end has checked, on its way to a room worker. The front end packs it into
 * the body of a TL_MESSAGE_JOIN, so the worker checks neither its fields nor its token's signature
 * again. There is no shared state. */
#pragma once

#include "auth/access.h"
#include "common/packets.h"

typedef struct tl_join_request {
    tl_hello hello; /* with its token's claims applied */
    tl_token_use token_use;
    uint32_t address;            /* identifies the client's IP address; 0 if none */
    tl_packet_commands commands; /* those that followed the hello in its packet, not yet checked */
} tl_join_request;

void tl_join_request_pack(tl_buffer *out, tl_join_request request);
/* The result borrows from the message's body and from the arena. */
tl_join_request tl_join_request_unpack(const uint8_t *body, size_t size, tl_arena *arena);
