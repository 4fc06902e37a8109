/* The private state of a tl_client, shared by client.c, connection.c, session.c, sending.c,
 * position_sync.c and dispatch.c. A client is used by one thread at a time, and clients share
 * nothing. `connection.peer` is set whenever the state is TL_CLIENT_JOINED. */
#pragma once

#include "base/base.h"
#include "base/limits.h"
#include "sdk/dns_query.h"
#include "sdk/failover.h"
#include "sdk/inbox.h"
#include "sdk/liveness.h"
#include "sdk/packets.h"
#include "sdk/path.h"
#include "sdk/pending_commands.h"
#include "sdk/synthetic_events.h"
#include "sdk/trail.h"

/* The player's newest position, and the packets in flight that could overwrite it on the server. */
typedef struct tl_position_sync {
    tl_position position;
    bool has_position;
    bool needs_repeat; /* The server may not have `position`, so it must be sent again reliably. */
    uint32_t moved_at_ms;
    uint32_t repeats_in_flight; /* reliable copies of a position, not yet acknowledged */
    bool moved_since_repeat;
    bool press_in_flight, moved_since_press;
    tl_trail_builder trail_builder;
    uint32_t trail_clock_ms; /* the time for which the connection has worked */
    tl_path path;
    /* Where the game had the player before a `welcome` put it elsewhere, until the game is told. */
    tl_vec3 stale_pos;
    bool has_stale_pos;
} tl_position_sync;

/* A connection attempt, and then the connection if it succeeds. It is zeroed between attempts. */
typedef struct tl_client_connection {
    ENetHost *host;
    tl_dns_query *dns_query;
    ENetPeer *peer;    /* NULL until the address is resolved */
    ENetPacket *hello; /* NULL once it is sent */
    tl_vec3 hello_pos;
    bool hello_has_pos;
    bool is_established;
    uint32_t since_ms; /* when the attempt began, and then when it succeeded */
    uint32_t resends_capped_at_ms;
    tl_status last_error;  /* the code of the last `error` event */
    tl_error last_message; /* the message of that event */
    tl_liveness liveness;
} tl_client_connection;

typedef struct tl_client_backoff {
    uint32_t pause_count;   /* since the last stable connection */
    uint32_t started_at_ms; /* when the connection was lost, or the first join began */
    uint32_t paused_at_ms, pause_ms;
} tl_client_backoff;

struct tl_client {
    tl_client_state state;
    bool is_shut_down; /* The state becomes CLOSED once the last events are delivered. */
    bool has_queued_last_exits;
    tl_status failure; /* why the client closed; until then, why the last attempt failed */
    tl_error cause;    /* the message for `failure` */

    tl_client_def def; /* with defaults applied and strings copied; without `address` and `pos` */
    bool has_custom_timeout;
    const char *handover_token; /* from a redirect; sent in place of `def.token` */
    tl_node_list nodes;
    tl_failover failover;
    bool was_redirected;
    tl_status refusal; /* A failed first join reports the last refusal rather than a timeout. */
    tl_error refusal_cause;
    tl_client_connection connection;
    tl_client_backoff backoff;
    tl_resume_state resume_state;

    tl_buffer queued_packets; /* ENetPacket pointers that wait for a `welcome` */
    size_t unacked_bytes;     /* of commands, including the queued ones */
    tl_pending_commands pending;
    uint64_t resend_serial; /* Pending commands up to this serial were sent on a lost connection. */
    tl_packet_encoder encoder;
    tl_position_sync position_sync;

    tl_inbox inbox;
    uint32_t next_event; /* an index into the inbox's events */
    tl_synthetic_events synthetic;
    tl_event current;     /* what the last poll returned */
    bool has_rejoined;    /* The client has had more than one `welcome`. */
    tl_reason gap_reason; /* the reason for synthetic exits at the next snapshot, or NONE */
    char entity[TL_MAX_NAME + 1];
    tl_known_state known;
};

static inline uint32_t tl_ms_since(uint32_t then_ms)
{
    return enet_time_get() - then_ms;
}

/* Stores a copy of `text` in `*field`. Returns false and keeps the old text if memory runs out. */
bool tl_client_replace_text(tl_client *client, const char **field, const char *text);

/* connection.c */
tl_status tl_client_connect(tl_client *client, tl_error *err);
bool tl_client_service(tl_client *client); /* Returns false when there is nothing more to do. */
void tl_client_disconnect(tl_client *client, uint32_t disconnect_code);
void tl_client_shut_down(tl_client *client); /* Events that the game has polled stay valid. */

/* session.c. tl_client_fail always closes the client; tl_client_on_* retry if they can. */
void tl_client_fail(tl_client *client, tl_status status, const char *message);
void tl_client_on_failure(tl_client *client, tl_status status, const char *message);
void tl_client_on_disconnect(tl_client *client, uint32_t disconnect_code);
void tl_client_on_redirect(tl_client *client, const tl_event *redirect);
bool tl_client_handles_refusal(const tl_client *client, tl_status refusal);
bool tl_client_close_if_overdue(tl_client *client);

/* sending.c */
tl_status tl_client_check_open(const tl_client *client, tl_error *err);
bool tl_client_fit_subscription_to_role(tl_client *client);
bool tl_client_resend(tl_client *client);
void tl_client_flush_queued(tl_client *client);

/* position_sync.c */
void tl_client_repeat_position(tl_client *client, bool immediately);
void tl_client_queue_position(tl_client *client); /* unreliably, for the next flush */
/* Adopts the `pos` and `epoch` of a `teleported` or a `welcome`. */
void tl_client_place(tl_client *client, const tl_event *event);
/* Sends the game's position after a `welcome`, or else queues a `teleported` to the server's. */
void tl_client_sync_position(tl_client *client, tl_event *welcome);
