/* One client, as its network worker sees it: an ENet peer, and the DTLS session around that. It
 * belongs to the worker's thread. */
#pragma once

#include "net/dtls.h"
#include "transport/udp/batch.h"
#include "transport/udp/connection.h"
#include "transport/udp/fast_path.h"
#include "transport/udp/reassembly.h"
#include "transport/udp/session_memory.h"
#include "transport/udp/timer_wheel.h"

typedef struct tl_udp_worker tl_udp_worker;

/* What identifies a peer's datagrams. Plain peers may share an address, so their `id` is the peer
 * id in ENet's header. An address has at most one DTLS session, and one handshake that may replace
 * it: until that has succeeded, it could be a replay. */
typedef struct tl_peer_key {
    struct in6_addr ip;
    uint32_t scope;
    uint16_t port, id;
} tl_peer_key;

enum { TL_PEER_ID_SESSION = ENET_PROTOCOL_MAXIMUM_PEER_ID + 1, TL_PEER_ID_HANDSHAKE };

typedef enum tl_peer_phase {
    TL_PEER_QUEUED,      /* it has returned a DTLS cookie, and waits for the server's signature */
    TL_PEER_HANDSHAKING, /* from then until ENet connects inside the session */
    TL_PEER_HALF_OPEN,   /* it is plain, and ENet has not connected yet */
    TL_PEER_OPEN,
    TL_PEER_CLOSING, /* the server has closed it, and it is delivering its last packets */
    TL_PEER_ENDED,   /* it is gone, but the main thread may still name it */
    TL_PEER_PHASE_COUNT
} tl_peer_phase;

typedef struct tl_udp_peer {
    tl_udp_connection connection; /* the main thread's */

    /* A position uses only the two cache lines from here to `route`. */
    _Alignas(TL_CACHE_LINE) tl_peer_key key;
    tl_outage_detector outage;
    tl_udp_worker *worker;
    tl_fast_path fast_path;
    tl_dtls dtls;                /* zero for a plain peer */
    tl_working_set *working_set; /* of `dtls`, once its handshake is over */
    tl_udp_route route;
    tl_peer_phase phase;
    uint32_t packets_in_flight;

    tl_reassembly reassembly;
    ENetPeer enet;
    ENetListNode phase_node; /* in the worker's list for `phase` */
    ENetListNode due_node;   /* in the worker's `due`, or zero */
    tl_wheel_timer timer;
    tl_stall_timers stalls;
    uint64_t check_due; /* when `timer` is due unless something must be resent sooner */
    uint64_t deadline;  /* for leaving a phase other than OPEN */
    tl_status close_reason;
    tl_allocation_log *allocations; /* of `dtls`, during its handshake */

    /* Bytes that have left the backlog since the main thread was last told. Those of `partly_sent`,
     * a large packet in flight, leave as its fragments are acknowledged. */
    uint32_t delivered, acked_bytes;
    const ENetPacket *partly_sent;
} tl_udp_peer;

#define TL_PEER_OF(member, pointer)                                                                \
    ((tl_udp_peer *)(void *)((char *)(pointer)-offsetof(tl_udp_peer, member)))

/* A peer that is dropped before it was open is freed at once. */
tl_udp_peer *tl_udp_peer_create(tl_udp_worker *worker, const tl_udp_route *route, uint16_t id,
                                tl_peer_phase phase);
void tl_udp_peer_set_phase(tl_udp_peer *peer, tl_peer_phase phase);
void tl_udp_peer_drop(tl_udp_peer *peer, tl_status reason);
void tl_udp_peer_free(tl_udp_peer *peer);

/* Each of these may drop the peer. */
void tl_udp_peer_receive(tl_udp_peer *peer, uint8_t *bytes, size_t size);
void tl_udp_peer_service(tl_udp_peer *peer); /* sends what is due */
void tl_udp_peer_on_timer(tl_udp_peer *peer);
void tl_udp_peer_on_message(tl_udp_peer *peer, const tl_thread_message *message,
                            const uint8_t *body);

/* Sinks whose context is a peer. The first encrypts for a peer with a session. */
void tl_udp_peer_write(void *peer, const uint8_t *bytes, size_t size);
void tl_udp_peer_send_datagram(void *peer, const uint8_t *bytes, size_t size);
