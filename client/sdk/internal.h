/* The inside of a client, shared by its life (client.c), its links (connection.c), what follows
 * one that fails (recovery.c), what it sends (sending.c) and what it hands over (hearing.c). */
#pragma once

#include "base/base.h"
#include "base/limits.h"
#include "sdk/failover.h"
#include "sdk/inbox.h"
#include "sdk/liveness.h"
#include "sdk/packets.h"
#include "sdk/pending_commands.h"
#include "sdk/synthetic_events.h"

/* The newest position, and what is on its way that could overtake it. */
typedef struct tl_position_sync {
    tl_position position;
    bool has_position;
    bool needs_repeat; /* the server may not have `position` */
    uint32_t moved_at_ms;
    uint32_t repeats_in_flight;
    bool moved_since_repeat;
    bool press_in_flight, moved_since_press;
} tl_position_sync;

/* One try at a connection, and the connection if that works. All zero between tries. */
typedef struct tl_client_connection {
    ENetHost *host;
    tl_dns_query *dns_query;
    ENetPeer *peer;    /* once the address is known */
    ENetPacket *hello; /* until it is sent */
    bool is_established;
    uint32_t since_ms, hastened_at_ms; /* `since`: it began, or was answered */
    tl_status last_error;              /* of the last `error` event, */
    tl_error last_message;             /* and its text */
    tl_liveness liveness;
} tl_client_connection;

typedef struct tl_client_backoff {
    uint32_t pause_count;   /* that ended in a pause, since the last link that lasted */
    uint32_t started_at_ms; /* or when the first join began */
    uint32_t paused_at_ms, pause_ms;
} tl_client_backoff;

struct tl_client {
    tl_client_state state;
    bool is_shut_down; /* it will be closed once its last events are handed over */
    bool has_queued_last_exits;
    tl_status failure; /* until then, the last setback */
    tl_error cause;

    tl_client_def def; /* with its defaults, and texts of its own; without `address` and `pos` */
    bool has_custom_timeout;
    const char *handover_token; /* from a redirect; stands in for the token */
    tl_node_list nodes;
    tl_failover failover;
    bool was_redirected;
    tl_status refusal; /* of a first join, which says more than another node's silence */
    tl_error refusal_cause;
    tl_client_connection connection;
    tl_client_backoff backoff;
    tl_resume_state resume_state;

    tl_buffer queued_packets; /* packets, until `welcome` */
    size_t unacked_bytes;     /* bytes of commands, the waiting ones included */
    tl_pending_commands pending;
    uint64_t resend_serial; /* the unanswered up to here went over a link that is lost */
    tl_packet_encoder encoder;
    tl_position_sync position_sync;

    tl_inbox inbox;
    uint32_t next_event; /* of the inbox's events */
    tl_synthetic_events synthetic;
    tl_event current;     /* what the last poll returned */
    bool has_rejoined;    /* it has had more than one `welcome` */
    tl_reason gap_reason; /* for what the next snapshot lacks; NONE if there was no gap */
    char entity[TL_MAX_NAME + 1];
    tl_known_state known;
};

static inline uint32_t tl_ms_since(uint32_t then_ms)
{
    return enet_time_get() - then_ms;
}

/* client.c. The old text stays if memory runs out. */
bool tl_client_replace_text(tl_client *client, const char **field, const char *text);

/* connection.c */
tl_status tl_client_connect(tl_client *client, tl_error *err);
bool tl_client_service(tl_client *client); /* false when the network has nothing more for now */
void tl_client_disconnect(tl_client *client, uint32_t disconnect_code);
void tl_client_shut_down(tl_client *client); /* the events that were handed over stay valid */

/* recovery.c */
void tl_client_fail(tl_client *client, tl_status status, const char *message);
void tl_client_on_failure(tl_client *client, tl_status status, const char *message);
void tl_client_on_disconnect(tl_client *client, uint32_t disconnect_code);
void tl_client_on_redirect(tl_client *client, const tl_event *redirect);
bool tl_client_handles_refusal(const tl_client *client,
                               tl_status refusal); /* without the game's help */
bool tl_client_check_deadline(tl_client *client);

/* sending.c */
bool tl_client_resend(tl_client *client); /* what a lost link took along; false: no memory */
void tl_client_flush_queued(tl_client *client);
void tl_client_repeat_position(tl_client *client,
                               bool immediately); /* repeats the position, if it is time to */
