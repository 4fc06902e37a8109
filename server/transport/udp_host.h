/* The ENet transport's inside: one host with its socket, and the links in its slots. */
#pragma once

#include "frontend/connection.h"
#include <enet/enet.h>

enum { TL_UDP_SLOTS = ENET_PROTOCOL_MAXIMUM_PEER_ID, TL_UDP_CHANNELS = 2 };

typedef struct tl_udp_host tl_udp_host;

/* A channel whose next reliable packet is missing, or lacks fragments. */
typedef struct tl_udp_stall {
    uint64_t since; /* in the loop's milliseconds; 0 while nothing waits */
    uint32_t sequence, fragments_missing;
} tl_udp_stall;

typedef struct tl_udp_peer {
    tl_connection connection;
    tl_udp_host *host;
    ENetPeer *enet;
    uint32_t payloads;         /* since its waiting packets were last counted */
    bool has_too_many_waiting; /* too many of them wait for one that does not come */
    tl_udp_stall stalls[TL_UDP_CHANNELS];
    const ENetPacket *partly_sent; /* or NULL; `part_sent` bytes of it have left the backlog */
    uint32_t part_sent;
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
    bool unflushed;
    bool carried_payload; /* since the last drain, as opposed to pings and acknowledgements */
    const ENetChannel *channels[TL_UDP_SLOTS]; /* of each peer, as last seen; only to prefetch */
    tl_udp_peer peers[TL_UDP_SLOTS];
};

tl_udp_host *tl_udp_host_create(void); /* with a socket that is not bound; NULL sets errno */
void tl_udp_host_serve(tl_udp_host *host, uv_loop_t *loop, tl_frontend *frontend);
void tl_udp_host_destroy(tl_udp_host *host);

void tl_udp_peer_open(tl_udp_peer *peer);
void tl_udp_peer_reset(tl_udp_peer *peer); /* ENet has let go of the peer */

/* Screens the datagram that ENet has just received for this link. */
void tl_udp_peer_filter_datagram(tl_udp_peer *peer);

/* Drops a peer whose time has run out. */
void tl_udp_peer_sweep(tl_udp_peer *peer, uint64_t now_ms);
