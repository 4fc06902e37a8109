/* Internals of the ENet transport: one ENet host with its socket, and a tl_udp_peer for each of its
 * slots. It belongs to the main thread. */
#pragma once

#include "frontend/connection.h"
#include <enet/enet.h>

enum { TL_UDP_SLOTS = ENET_PROTOCOL_MAXIMUM_PEER_ID, TL_UDP_CHANNELS = 2 };

typedef struct tl_udp_host tl_udp_host;

/* Times how long a channel's next reliable packet has been missing or incomplete. */
typedef struct tl_udp_stall {
    uint64_t since; /* in the loop's milliseconds; 0 while nothing waits */
    uint32_t sequence, fragments_missing;
} tl_udp_stall;

typedef struct tl_udp_peer {
    tl_connection connection;
    tl_udp_host *host;
    ENetPeer *enet;
    uint32_t payloads;         /* packets and fragments received since the last recount */
    bool has_too_many_waiting; /* too many received packets wait for a missing one */
    tl_udp_stall stalls[TL_UDP_CHANNELS];
    /* A large packet in flight, or NULL. Its `acked_bytes` no longer count in the backlog. */
    const ENetPacket *partly_sent;
    uint32_t acked_bytes;
    tl_status close_reason;
    uint64_t close_due; /* in the loop's milliseconds; 0 unless it is closing */
} tl_udp_peer;

struct tl_udp_host {
    ENetHost *enet;
    tl_frontend *frontend;
    uv_poll_t readable;
    uv_timer_t timer;
    uv_prepare_t before_sleep;

    uint64_t sweep_due;
    size_t packets_in_flight;
    bool unflushed;       /* output was queued since the last enet_host_flush */
    bool carried_payload; /* the last drain had more than pings and acknowledgements */
    const ENetChannel *channels[TL_UDP_SLOTS]; /* each peer's, used only for prefetching */
    tl_udp_peer peers[TL_UDP_SLOTS];
};

/* The host's socket is not bound yet. On failure it sets errno and returns NULL. */
tl_udp_host *tl_udp_host_create(void);
void tl_udp_host_serve(tl_udp_host *host, uv_loop_t *loop, tl_frontend *frontend);
void tl_udp_host_destroy(tl_udp_host *host);

void tl_udp_peer_open(tl_udp_peer *peer);
void tl_udp_peer_reset(tl_udp_peer *peer); /* after ENet has disconnected the peer */

/* Filters the datagram that ENet has just received from this peer. */
void tl_udp_peer_filter_datagram(tl_udp_peer *peer);

/* Applies the timeouts and limits, and drops the peer if it has exceeded one. */
void tl_udp_peer_sweep(tl_udp_peer *peer, uint64_t now_ms);
