/* Noticing a dead node long before ENet does, for a client that has another to go to. */
#pragma once

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

/* Start from zero for each link. */
typedef struct tl_liveness {
    uint32_t activity, active_at_ms;
    uint32_t pings, first_ping_at_ms, last_ping_at_ms; /* since then */
} tl_liveness;

/* True after 2 s of silence, and four round trips. Call it often, once what has arrived is read.
 * `signs` is any number that changes when the node is heard, and so is not 0. */
bool tl_liveness_is_dead(tl_liveness *liveness, ENetPeer *peer, uint32_t activity);
