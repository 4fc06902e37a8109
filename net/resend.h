/* Caps ENet's retransmission timeout. ENet doubles the timeout each time it resends a packet, so on
 * a link with a long round trip, three losses in a row stall a channel until the connection times
 * out. The client and the server both use this, on the thread that owns the ENet host. */
#pragma once

#include <enet/enet.h>
#include <enet/utility.h>

/* Call this a few times a second. The cap grows with the round trip time, so a congested link gets
 * fewer retransmissions. */
static inline void tl_cap_resend_timeouts(ENetPeer *peer)
{
    const enet_uint32 min_wait_ms = 500;
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = at->next) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        enet_uint32 wait_ms = ENET_MAX(min_wait_ms, peer->roundTripTime / 2);
        if (command->sendAttempts < 2 || command->roundTripTimeout <= wait_ms)
            continue;
        command->roundTripTimeout = wait_ms;
        peer->nextTimeout = command->sentTime; /* ENet checks no command before this time. */
    }
}
