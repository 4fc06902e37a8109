/* The messages between the main thread and its room workers and network workers. A message is a
 * fixed header and a body of bytes, both copied through a mailbox. */
#pragma once

#include "common/memory.h"

/* Identifies one connection and is never reused. Its low 32 bits are a session slot, a small index
 * that is reused. */
typedef uint64_t tl_session_id;

static inline uint32_t tl_session_slot_of(tl_session_id session)
{
    return (uint32_t)session;
}

/* A message's `detail` is the room's number (its index in the front end's directory), unless its
 * kind says otherwise below. A room's "users" are the clients and requests that keep it open. */
typedef enum tl_thread_message_kind {
    /* From the front end to a worker, on behalf of the client of `session`. */

    TL_MESSAGE_JOIN,             /* the body is a packed tl_join_request */
    TL_MESSAGE_PACKET,           /* the body is the packet, and `detail` its receive stamp */
    TL_MESSAGE_OVERSIZED_PACKET, /* replaces a packet that was over the size limit */
    TL_MESSAGE_CONNECTION_LOST,  /* the client has left the room, and may resume */
    TL_MESSAGE_GOODBYE,          /* the client has left the room, and will not resume */

    /* From the front end to a worker. In OPEN_ROOM to EVICT_ROOM, the body is the room's name. */

    TL_MESSAGE_OPEN_ROOM,   /* opens a stored room */
    TL_MESSAGE_CLOSE_ROOM,  /* closes a room that has no users */
    TL_MESSAGE_DELETE_ROOM, /* `session` identifies the request */
    TL_MESSAGE_EVICT_ROOM,  /* closes a room at once, because another node now owns it */
    /* The body is a tl_world_override pointer, then the room's name. Errors go to `session`. */
    TL_MESSAGE_SET_ROOM_WORLD,
    TL_MESSAGE_RELOAD, /* the body is a tl_reload_message */
    TL_MESSAGE_STOP,   /* the last message that a worker gets */

    /* From a worker to the front end, for the client of `session`. */

    TL_MESSAGE_SEND, /* the body is a packet, and `detail` a tl_delivery */
    /* Selects events from the latest EVENT_BATCH. The body is their total size as a size_t, and
     * then an array of tl_event_mask. */
    TL_MESSAGE_EVENT_SELECTION,
    TL_MESSAGE_DISCONNECT,     /* the body is the last packet, and `detail` a tl_status */
    TL_MESSAGE_DISPLACE,       /* replaces a DISCONNECT from a room that another node has taken */
    TL_MESSAGE_HANDOVER_TOKEN, /* the body is a token to put in the client's redirect */

    /* From a worker to the front end. */

    TL_MESSAGE_EVENT_BATCH,    /* a tl_event_batch: its offsets (`detail` of them), then bytes */
    TL_MESSAGE_WEBHOOK_EVENTS, /* the body starts with a tl_webhook_range */
    /* The room has one user fewer. It answers each CONNECTION_LOST (after the reconnect grace),
     * GOODBYE, OPEN_ROOM and SET_ROOM_WORLD. */
    TL_MESSAGE_RELEASE_ROOM,
    TL_MESSAGE_ROOM_CLOSED,   /* answers CLOSE_ROOM, after all of the room's output */
    TL_MESSAGE_ROOM_DELETED,  /* answers DELETE_ROOM, with the same `session` */
    TL_MESSAGE_DELETION_LOST, /* replaces ROOM_DELETED if another node has taken the room */
    TL_MESSAGE_RELOADED,      /* answers RELOAD; the old level and the revision may now be freed */
    TL_MESSAGE_STOPPED,       /* answers STOP */

    /* From a network worker to the main thread, about the peer that `session` points to. */

    TL_MESSAGE_PEER_CONNECTED,    /* `detail` is its tl_address_network_id */
    TL_MESSAGE_PEER_UNENCRYPTED,  /* replaces CONNECTED for a peer that may not use plain ENet */
    TL_MESSAGE_PEER_PACKET,       /* the body is the packet */
    TL_MESSAGE_PEER_DELIVERED,    /* `detail` bytes have left its backlog */
    TL_MESSAGE_PEER_OUTAGE,       /* an outage has ended; the body is its tl_outage_detector */
    TL_MESSAGE_PEER_STALLED,      /* it has left a packet unfinished for too long */
    TL_MESSAGE_PEER_DISCONNECTED, /* the last; `detail` says whether it said goodbye */

    /* From the main thread to a network worker, likewise. A worker with a thread also gets STOP. */

    TL_MESSAGE_PEER_SEND,      /* the body is a packet, and `detail` a tl_delivery */
    TL_MESSAGE_PEER_SET_LIMIT, /* `detail` is the size limit of its packets from now on */
    TL_MESSAGE_PEER_CLOSE,     /* `detail` is a tl_status */
    TL_MESSAGE_PEER_FREE       /* answers DISCONNECTED */
} tl_thread_message_kind;

typedef enum tl_delivery {
    TL_DELIVER_RELIABLY,
    TL_DELIVER_INITIAL_STATE, /* reliably; a welcome or missed events, which may be very large */
    TL_DELIVER_LOSSILY        /* at most TL_MAX_LOSSY_PACKET bytes; may be lost or reordered */
} tl_delivery;

enum { TL_MAX_LOSSY_PACKET = 1100 };

typedef struct tl_thread_message {
    tl_thread_message_kind kind;
    uint32_t detail;
    tl_session_id session;
    size_t size; /* of the body */
} tl_thread_message;

typedef struct tl_reload_message {
    const tl_value *level;                          /* for the rooms that open from now on */
    const struct tl_world_template *world_template; /* likewise */
    const struct tl_revision *revision;             /* for the rooms that are open */
    uint64_t world_hash; /* in a cluster, the hash that identifies the level */
} tl_reload_message;

static inline bool tl_thread_message_is_from_client(const tl_thread_message *message)
{
    return message->kind <= TL_MESSAGE_GOODBYE;
}
