/* Detects a dead node long before ENet's timeout does, for a client that has other nodes to fail
 * over to. No shared state. */
#pragma once

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

/* Start from zero for each connection. */
typedef struct tl_liveness {
    uint32_t activity, active_at_ms;
    uint32_t pings, first_ping_at_ms, last_ping_at_ms; /* since `active_at_ms` */
} tl_liveness;

/* Returns true after 2 s plus four round trips of silence. Call it often, after reading all that
 * has arrived. `activity` is any nonzero number that changes whenever the node sends something. */
bool tl_liveness_is_dead(tl_liveness *liveness, ENetPeer *peer, uint32_t activity);
