/* Keeps a client connected to its room: it tries the nodes in turn, follows redirects, and
 * reconnects with back-off. The SDK and tripline-bots both use it.
 *
 * It does not read packets. Its owner decodes them, reports each `welcome`, `error` and `redirect`,
 * and looks at `state` after each call. No call blocks. A connection belongs to one thread at a
 * time, and must not move in memory. */
#pragma once

#include "connection/failover.h"
#include "connection/path_probe.h"

typedef struct tl_hello_packet {
    ENetPacket *packet; /* NULL if memory ran out */
    bool has_token;
} tl_hello_packet;

typedef struct tl_connection_def {
    tl_node_list *nodes; /* The connections of one thread may share these two. */
    const tl_trust *trust;
    tl_allocator allocator;
    uint32_t timeout_ms;
    int64_t reconnect_ms; /* how long to try reconnecting; negative: never */
    bool fails_over_fast; /* In a cluster, about 2 s of silence end a connection. */
    bool only_fails_over; /* It closes on any failure that another node could not make good. */

    void *owner;
    /* Called as each attempt begins. It should send the `handover_token` and the `resume_key`. */
    tl_hello_packet (*make_hello)(void *owner);
    /* Optional: gives a node's addresses, in place of a lookup for each attempt. */
    const tl_resolved *(*addresses_of)(void *owner, uint32_t node);
    void (*watch_socket)(void *owner, tl_socket socket); /* optional */
} tl_connection_def;

typedef enum tl_connection_state {
    TL_CONNECTION_CLOSED,
    TL_CONNECTION_JOINING,
    TL_CONNECTION_JOINED, /* `link` is connected. */
    TL_CONNECTION_RECONNECTING,
    TL_CONNECTION_LEAVING
} tl_connection_state;

/* What belongs to one link. It is zeroed between attempts. */
typedef struct tl_attempt {
    ENetPacket *hello; /* NULL once it is sent */
    bool was_answered; /* A server accepted the link, or answered in its handshake. */
    uint32_t since_ms; /* when the attempt began, and then when it was accepted */
    uint32_t resends_capped_at_ms;
    tl_liveness liveness;
    tl_status last_error;  /* the code of the last `error` event */
    tl_error last_message; /* the message of that event */
} tl_attempt;

typedef struct tl_backoff {
    uint32_t pause_count;   /* since the last stable connection */
    uint32_t started_at_ms; /* when the connection was lost, or the join began */
    uint32_t paused_at_ms, pause_ms;
} tl_backoff;

typedef struct tl_client_connection {
    tl_connection_state state;
    tl_connection_def def;
    tl_link link;
    tl_attempt attempt;
    tl_path_probe path_probe;
    tl_failover failover;
    tl_backoff backoff;
    bool has_joined;

    const char *handover_token; /* from a redirect, or NULL */
    char resume_key[256];       /* from the last `welcome`, or empty */

    tl_status failure; /* why it closed; until then, why the last attempt or connection failed */
    tl_error cause;    /* the message for `failure` */
    tl_status refusal; /* A failed join reports the last refusal rather than a timeout. */
    tl_error refusal_cause;
} tl_client_connection;

/* Leaves it closed. The seed decides the order of the nodes, and the jitter of the pauses. */
void tl_connection_init(tl_client_connection *conn, const tl_connection_def *def, uint64_t seed);

/* Starts to join, from the state CLOSED. It stays closed if this fails. */
tl_status tl_connection_join(tl_client_connection *conn, tl_error *err);

/* Delivers what is queued, and then closes. Unless it is joined, it closes at once. The code
 * TL_GOODBYE ends the player's session, and 0 leaves it its grace period. */
void tl_connection_leave(tl_client_connection *conn, uint32_t disconnect_code);

/* Both close at once, and free all that the connection holds. Only the second is a failure. */
void tl_connection_close(tl_client_connection *conn);
void tl_connection_fail(tl_client_connection *conn, tl_status status, const char *message);

typedef enum tl_poll_result {
    TL_POLL_IDLE,
    TL_POLL_PROGRESS, /* The state may have changed. */
    TL_POLL_PACKET,   /* The caller now owns `*packet`. */
    TL_POLL_WRONG_KEY /* A node did not have the trusted key, as `cause` says. */
} tl_poll_result;

/* Does one step of work. Call it until it is idle, several times a second. Without `may_have_input`
 * it saves reading the socket. */
tl_poll_result tl_connection_poll(tl_client_connection *conn, bool may_have_input,
                                  ENetPacket **packet);

/* The texts are the event's fields, and may be NULL. */
void tl_connection_on_welcome(tl_client_connection *conn, const char *resume_key);
void tl_connection_on_redirect(tl_client_connection *conn, const char *address, const char *token);

/* Keeps the error as the cause of a disconnect that may follow. Returns true if it is a refusal
 * that the connection gets past by itself, so that nobody needs to be told. */
bool tl_connection_on_error(tl_client_connection *conn, tl_status code, const char *message);

/* Ends the current attempt or link, and then retries or closes. */
void tl_connection_on_failure(tl_client_connection *conn, tl_status status, const char *message);
