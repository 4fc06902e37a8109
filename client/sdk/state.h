/* The inside of a client, shared by its life (client.c), its links (connection.c), what follows
 * one that fails (recovery.c), what it sends (sending.c) and what it hands over (hearing.c). */
#pragma once

#include "base/base.h"
#include "base/limits.h"
#include "sdk/amends.h"
#include "sdk/inbox.h"
#include "sdk/messages.h"
#include "sdk/tour.h"
#include "sdk/unanswered.h"
#include "sdk/view.h"
#include "sdk/watch.h"

/* The newest position, and what is on its way that could overtake it. */
typedef struct tl_motion {
    tl_position position;
    bool placed;
    bool unsettled; /* the server may not have `position` */
    uint32_t moved_at_ms;
    uint32_t repeats_in_flight;
    bool moved_since_repeat;
    bool press_in_flight, moved_since_press;
} tl_motion;

/* One try at a connection, and the connection if that works. All zero between tries. */
typedef struct tl_call {
    ENetHost *host;
    tl_lookup *lookup;
    ENetPeer *peer;    /* once the address is known */
    ENetPacket *hello; /* until it is sent */
    bool answered;
    uint32_t since_ms, hastened_at_ms; /* `since`: it began, or was answered */
    tl_status last_error;              /* of the last `error` event, */
    tl_error last_message;             /* and its text */
    tl_watch watch;
} tl_call;

typedef struct tl_backoff {
    uint32_t tries;      /* that ended in a pause, since the last link that lasted */
    uint32_t lost_at_ms; /* or when the first join began */
    uint32_t paused_at_ms, pause_ms;
} tl_backoff;

struct tl_client {
    tl_client_state state;
    bool ended;        /* it will be closed once its last events are handed over */
    tl_status failure; /* until then, the last setback */
    tl_error cause;

    tl_client_def def; /* with its defaults, and texts of its own; without `address` and `pos` */
    bool has_own_timeout;
    const char *pass; /* from a redirect; stands in for the token */
    tl_nodes nodes;
    tl_tour tour;
    bool was_redirected;
    tl_status refusal; /* of a first join, which says more than another node's silence */
    tl_error refusal_cause;
    tl_call call;
    tl_backoff backoff;
    tl_bookmark bookmark;

    tl_buffer waiting;     /* packets, until `welcome` */
    size_t unacknowledged; /* bytes of commands, the waiting ones included */
    tl_unanswered unanswered;
    uint64_t doubtful_serial; /* the unanswered up to here went over a link that is lost */
    tl_composer composer;
    tl_motion motion;

    tl_inbox inbox;
    uint32_t handed_over; /* of the inbox's events */
    tl_amends amends;
    tl_event current;     /* what the last poll returned */
    bool returned;        /* it has had more than one `welcome` */
    tl_reason gap_reason; /* for what the next snapshot lacks; NONE if there was no gap */
    char entity[TL_MAX_NAME + 1];
    tl_view view;
    tl_facts facts;
};

static inline uint32_t tl_ms_since(uint32_t then_ms)
{
    return enet_time_get() - then_ms;
}

/* client.c. The old text stays if memory runs out. */
bool tl_client_replace_text(tl_client *client, const char **kept, const char *text);

/* connection.c */
tl_status tl_client_dial(tl_client *client, tl_error *err);
bool tl_client_serve(tl_client *client); /* false when the network has nothing more for now */
void tl_client_hang_up(tl_client *client, uint32_t mark);
void tl_client_end(tl_client *client); /* the events that were handed over stay valid */

/* recovery.c */
void tl_client_give_up(tl_client *client, tl_status status, const char *what);
void tl_client_stumble(tl_client *client, tl_status status, const char *what);
void tl_client_lose_link(tl_client *client, uint32_t mark);
void tl_client_follow(tl_client *client, const tl_event *redirect);
bool tl_client_gets_round(const tl_client *client, tl_status refusal); /* without the game's help */
bool tl_client_end_if_late(tl_client *client);

/* sending.c */
bool tl_client_send_again(tl_client *client); /* what a lost link took along; false: no memory */
void tl_client_send_waiting(tl_client *client);
void tl_client_drop_waiting(tl_client *client);
void tl_client_settle(tl_client *client, bool now); /* repeats the position, if it is time to */
