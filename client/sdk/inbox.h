/* Decodes one packet from the server into events, which stay valid until the next packet is
 * decoded. No shared state. */
#pragma once

#include <enet/enet.h>
#include <tripline/event.h>

/* Zero-initialise it, then set `arena`. */
typedef struct tl_inbox {
    tl_arena *arena;
    ENetPacket *packet; /* The events point into this packet. */
    tl_event *events;
    uint32_t count;
} tl_inbox;

/* Takes ownership of the packet, and frees the previous one. On failure the inbox has no events. */
tl_status tl_inbox_decode(tl_inbox *inbox, ENetPacket *packet, tl_error *err);
void tl_inbox_destroy(tl_inbox *inbox); /* It also destroys the arena. */
