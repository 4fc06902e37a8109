/* One packet from the server, as typed events. */
#pragma once

#include <enet/enet.h>
#include <tripline/event.h>

/* Start with only `arena` set. */
typedef struct tl_inbox {
    tl_arena *arena;
    ENetPacket *packet; /* the events borrow from it */
    tl_event *events;
    uint32_t count;
} tl_inbox;

/* Takes the packet over, in place of the last one. On failure there are no events. */
tl_status tl_inbox_decode(tl_inbox *inbox, ENetPacket *packet, tl_error *err);
void tl_inbox_destroy(tl_inbox *inbox); /* with its arena */
