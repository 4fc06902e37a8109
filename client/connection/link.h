/* One ENet connection to one node, over UDP and optionally DTLS. No call blocks. Each link has its
 * own socket and looks the host up anew, because the device's network or the server's address may
 * have changed. A link belongs to one thread at a time, and must not move in memory. */
#pragma once

#include "connection/dns_query.h"
#include "connection/socket_race.h"
#include "connection/trust.h"
#include "net/enet_host.h"

enum { TL_COMMAND_CHANNEL, TL_POSITION_CHANNEL };

/* Is told of each new socket, for an owner that waits for input with epoll. */
typedef struct tl_socket_watcher {
    void (*watch)(void *context, tl_socket socket); /* or NULL */
    void *context;
} tl_socket_watcher;

typedef struct tl_link_def {
    const tl_endpoint *node;
    const tl_resolved *addresses; /* the node's, or NULL to look them up */
    const tl_trust *trust;
    bool carries_token;
    uint32_t timeout_ms; /* for an acknowledgement */
    tl_socket_watcher watcher;
} tl_link_def;

typedef enum tl_link_state {
    TL_LINK_CLOSED,
    TL_LINK_RESOLVING,
    TL_LINK_HANDSHAKING, /* DTLS */
    TL_LINK_CONNECTING,  /* ENet */
    TL_LINK_CONNECTED
} tl_link_state;

/* A zeroed link is closed. */
typedef struct tl_link {
    tl_link_state state;
    ENetPeer *peer;          /* from TL_LINK_CONNECTING on */
    uint32_t received_count; /* of ENet's datagrams, so with DTLS only of authentic ones */
    uint32_t advanced_at_ms; /* when it was opened, or last got an answer in its handshake */
    bool got_handshake_answer, got_close_notify;
    tl_enet_host host;
    tl_socket_race socket;
    tl_dtls dtls; /* `ssl` is NULL if the link is not encrypted. */

    tl_fingerprint pin; /* a copy, because a new token may change the trust in mid-handshake */
    bool is_loopback_only;
    uint32_t timeout_ms;
    tl_socket_watcher watcher;
    tl_dns_query *dns_query; /* or NULL if `addresses` were given */
    tl_resolved addresses;
} tl_link;

static inline uint32_t tl_ms_since(uint32_t then_ms)
{
    return enet_time_get() - then_ms;
}

/* Sends nothing until the link is serviced. */
tl_status tl_link_open(tl_link *link, const tl_link_def *def, tl_error *err);

/* Both free the packets that are in flight. The first tells the node once, and does not wait. The
 * second sends nothing, so that the player can still resume if the node is alive. */
void tl_link_close(tl_link *link, uint32_t disconnect_code);
void tl_link_abandon(tl_link *link);

/* Does the network I/O. Take all events before calling it again. Without `may_have_input` it saves
 * reading the socket. After a failure, close the link:
 *   TL_ERR_FORBIDDEN     The token would cross a network in clear text. Nothing was sent.
 *   TL_ERR_UNAUTHORIZED  The node does not have the trusted key.
 *   TL_ERR_TIMEOUT       The handshake failed for another reason, which anyone could have forged.
 *   TL_ERR_NETWORK       The node has no address that can be reached. */
tl_status tl_link_service(tl_link *link, bool may_have_input, tl_error *err);

/* The end of the DTLS session comes as a disconnect with code 0, after ENet's own events. */
bool tl_link_next_event(tl_link *link, ENetEvent *out);

/* Queues the packet, and owns it in any case. Returns false if the packet is NULL, or if the link
 * is not connected or ENet refuses it. */
bool tl_link_send(tl_link *link, uint8_t channel, ENetPacket *packet);
void tl_link_flush(tl_link *link); /* The link must be connected. */
