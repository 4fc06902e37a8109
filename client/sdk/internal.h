/* The private state of a tl_client, shared by the files that are named below and by client.c and
 * dispatch.c. A client is used by one thread at a time, and clients share nothing. The connection's
 * link has a peer whenever the state is TL_CLIENT_JOINED. */
#pragma once

#include "base/base.h"
#include "base/limits.h"
#include "connection/connection.h"
#include "sdk/clock.h"
#include "sdk/inbox.h"
#include "sdk/packets.h"
#include "sdk/path.h"
#include "sdk/pending_commands.h"
#include "sdk/synthetic_events.h"
#include "sdk/trail.h"

/* The player's newest position, and the packets in flight that could overwrite it on the server. */
typedef struct tl_position_sync {
    tl_position position; /* in the frame that the client's `ride` gives */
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
    tl_vec3 hello_pos; /* where the last `hello` asked to start */
    bool hello_has_pos;
} tl_position_sync;

struct tl_client {
    tl_client_state state;
    bool is_shut_down; /* The state becomes CLOSED once the last events are delivered. */
    bool has_queued_last_exits;

    tl_client_def def; /* only what a `hello` needs and the allocator, with the strings copied */
    tl_node_list nodes;
    tl_trust trust;
    tl_client_connection connection;
    tl_resume_state resume_state;

    tl_buffer queued_packets; /* ENetPacket pointers that wait for a `welcome` */
    size_t unacked_bytes;     /* of commands, including the queued ones */
    tl_pending_commands pending;
    uint64_t resend_serial; /* Pending commands up to this serial were sent on a lost connection. */
    tl_packet_encoder encoder;
    tl_position_sync position_sync;
    tl_client_ride ride;
    char carrier[TL_MAX_NAME + 1];

    tl_draw_clock clock;
    double delay_seconds, pinged_at;

    tl_inbox inbox;
    uint32_t next_event; /* an index into the inbox's events */
    tl_synthetic_events synthetic;
    tl_event current;     /* what the last poll returned */
    bool has_rejoined;    /* The client has had more than one `welcome`. */
    tl_reason gap_reason; /* the reason for synthetic exits at the next snapshot, or NONE */
    char entity[TL_MAX_NAME + 1];
    tl_known_state known;
};

/* session.c */
tl_hello_packet tl_client_make_hello(void *owner);
bool tl_client_service(tl_client *client); /* Returns false when there is nothing more to do. */
void tl_client_follow_connection(tl_client *client); /* Call it after changing the connection. */
void tl_client_fail(tl_client *client, tl_status status, const char *message); /* closes it */

/* sending.c */
tl_status tl_client_check_open(const tl_client *client, tl_error *err);
bool tl_client_fit_subscription_to_role(tl_client *client);
bool tl_client_resend(tl_client *client);
void tl_client_flush_queued(tl_client *client);

/* position_sync.c */
void tl_client_repeat_position(tl_client *client, bool immediately);
void tl_client_queue_position(tl_client *client); /* unreliably, for the next flush */
/* Adopts the ride, pose and `epoch` of a `teleported`, an `attached`, a `detached` or a `welcome`.
 */
void tl_client_place(tl_client *client, const tl_event *event);
void tl_client_end_ride(tl_client *client); /* for an entity that is gone */
/* Sends the game's position after a `welcome`, or else queues a `teleported` to the server's. */
void tl_client_sync_position(tl_client *client, tl_event *welcome);

/* ride.c */
/* Returns whether the mode or the carrier has changed. */
bool tl_client_set_carrier(tl_client *client, tl_client_ride_mode mode, const char *carrier);
/* Returns the current ride, with the pose that the event gives for its mode. */
tl_client_ride tl_client_ride_from(const tl_client *client, const tl_event *event);
/* Gives the player's pose in the world, as the game has it. Returns false if that is unknown. */
bool tl_client_find_own_pose(const tl_client *client, tl_transform *out);

/* draw_time.c */
void tl_client_start_clock(tl_client *client, const tl_event *welcome);
/* Returns true if the event answers a ping that the game did not send. */
bool tl_client_sample_clock(tl_client *client, const tl_event *event);
void tl_client_advance(tl_client *client);

/* seen_tick.c. It is like tl_client_seen_tick, for an action. */
double tl_client_seen_tick_towards(const tl_client *client, const tl_vec3 *dir);
