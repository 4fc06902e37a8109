/* An ENet host for one peer, cut off from the network: its owner passes in each datagram, and it
 * sends to a sink. So the owner can encrypt, batch and use IPv6, none of which ENet can.
 *
 * ENet has no hook for this, so there are two implementations, and a program links one:
 *
 *   net/direct  replaces ENet's socket calls. It is the faster, but only for a program, or for a
 *               library with an ENet of its own.
 *   net/paired  gives ENet one end of a socket pair. It is for a client library that links the
 *               system's ENet, which the game may use too.
 *
 * A host belongs to one thread at a time, and must not move in memory. It uses its peer's `data`.
 */
#pragma once

#include "net/datagram.h"
#include <enet/enet.h>
#include <stdbool.h>

enum { TL_ENET_CHANNELS = 2 };

/* ENet's name for the peer, whatever its real address. Pass it to enet_host_connect. */
#define TL_ENET_PEER_ADDRESS ((ENetAddress){.host = 1, .port = 1})

typedef struct tl_enet_host {
    ENetHost *enet;
    tl_datagram_sink sink;
    ENetEvent connect;    /* how the attempt to connect ended, until that is taken */
    const uint8_t *input; /* net/direct: the datagram that ENet reads next, or NULL */
    size_t input_size;
    /* net/direct: if not NULL, it stands in for gettimeofday during the calls below. ENet would
     * otherwise time out every waiting peer when the system clock jumps. */
    const uint64_t *clock_ms;
    int other_end; /* net/paired: our end of the socket pair */
} tl_enet_host;

/* On failure it sets errno and returns false. */
bool tl_enet_host_open(tl_enet_host *host, tl_datagram_sink sink);
void tl_enet_host_close(tl_enet_host *host); /* sends nothing; a zeroed host is ignored */

enum { TL_ENET_BATCH = 64 }; /* the most datagrams to receive between two services */

/* Takes a datagram, and sends nothing, so that one acknowledgement can answer several. Take all
 * events before the next batch, because a disconnect discards those that still wait. */
void tl_enet_host_receive(tl_enet_host *host, const uint8_t *bytes, size_t size);

/* Finishes handling what was received, and sends what is due, including resends and pings. */
void tl_enet_host_service(tl_enet_host *host);

/* Sends what is queued. Also call it after an ENet function that flushes by itself, such as
 * enet_peer_disconnect_now. */
void tl_enet_host_flush(tl_enet_host *host);

static inline bool tl_enet_host_next_event(tl_enet_host *host, ENetEvent *out)
{
    *out = host->connect;
    host->connect.type = ENET_EVENT_TYPE_NONE;
    return out->type != ENET_EVENT_TYPE_NONE || enet_host_check_events(host->enet, out) > 0;
}

/* For the implementations. ENet can queue any event but the connect: it would then drop the packets
 * that arrive together with that. */
static inline void tl_enet_host_run(tl_enet_host *host)
{
    ENetPeerState state = host->enet->peers->state;
    bool is_connecting =
        state == ENET_PEER_STATE_CONNECTING || state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
    enet_host_service(host->enet, is_connecting ? &host->connect : NULL, 0);
}
