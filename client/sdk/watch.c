#include "sdk/watch.h"

enum {
    QUIET_MS = 600, /* ENet's own ping is answered sooner */
    PING_EVERY_MS = 150,
    FEWEST_PINGS = 3,
    ANSWER_MS = 1400
};

/* It asks so often that loss alone cannot explain the silence. The wait counts from the first
 * question, so a program that was itself held up blames nobody. */
bool tl_watch_finds_dead(tl_watch *watch, ENetPeer *peer, uint32_t signs)
{
    uint32_t now = enet_time_get();
    if (signs != watch->signs)
        *watch = (tl_watch){.signs = signs, .heard_at_ms = now};
    if (now - watch->heard_at_ms < QUIET_MS ||
        (watch->pings > 0 && now - watch->last_ping_at_ms < PING_EVERY_MS))
        return false;
    uint32_t allowed_ms = ANSWER_MS + 4 * (peer->roundTripTime + peer->roundTripTimeVariance);
    if (watch->pings >= FEWEST_PINGS && now - watch->first_ping_at_ms > allowed_ms)
        return true;
    if (watch->pings++ == 0)
        watch->first_ping_at_ms = now;
    watch->last_ping_at_ms = now;
    enet_peer_ping(peer);
    return false;
}
