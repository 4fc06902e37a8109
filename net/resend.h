/* ENet doubles its wait each time it sends a packet again. On a link with a long round trip, three
 * losses in a row then stall a channel for longer than any timeout. Both ends bound that wait. */
#pragma once

#include <enet/enet.h>
#include <enet/utility.h>

/* Call it a few times a second. The wait grows with the round trip, so a link that is slow because
 * it is full gets fewer copies. */
static inline void tl_cap_resend_timeouts(ENetPeer *peer)
{
    const enet_uint32 least_ms = 500;
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = at->next) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        enet_uint32 wait_ms = ENET_MAX(least_ms, peer->roundTripTime / 2);
        if (command->sendAttempts < 2 || command->roundTripTimeout <= wait_ms)
            continue;
        command->roundTripTimeout = wait_ms;
        peer->nextTimeout = command->sentTime; /* ENet looks at no command before then */
    }
}
