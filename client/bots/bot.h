/* One simulated player, as a state machine. All bots
 * run on the program's only thread. Times are in seconds since the run began. */
#pragma once

#include "bots/options.h"
#include "bots/range_checker.h"
#include "bots/route.h"
#include "bots/stream_checker.h"
#include "sdk/failover.h"
#include "sdk/liveness.h"
#include "sdk/packets.h"
#include "sdk/trail.h"

typedef struct bot_shared {
    const bot_options *options;
    bot_world *world;
    bot_counters *counters;
    tl_node_list nodes;
    ENetAddress addresses[TL_MAX_KNOWN_NODES]; /* The port is 0 if the node did not resolve. */
    tl_packet_encoder encoder;
    bot_planner planner;
    bot_view_budget view_budget;
    double stride; /* metres between two positions */
    uint32_t max_leg_positions;
    uint32_t joining, playing; /* how many bots are doing each */
    uint32_t started, done;    /* bots whose first join has ended; bots in BOT_DONE */
    bool finishing;            /* The run is over, so all bots must leave. */
} bot_shared;

typedef enum bot_state {
    BOT_OFFLINE,
    BOT_JOINING,
    BOT_WALKING,
    BOT_CONFIRMING, /* The bot is waiting for the `ok` to a reliable move. */
    BOT_STANDING,
    BOT_DESPAWNED, /* The world, or a node that is handing the room over, removed its entity. */
    BOT_LEAVING,
    BOT_DONE
} bot_state;

/* The time from a lost or redirected connection to the next `welcome`. */
typedef struct bot_outage {
    bool ongoing;
    double since;
    uint64_t seq; /* of the last event before the outage */
} bot_outage;

/* A position that was sent, for measuring latency. */
typedef struct bot_sent_position {
    double at, distance; /* along the oracle's path */
} bot_sent_position;

typedef struct bot {
    bot_shared *shared;
    ENetHost *host;
    ENetPeer *peer;
    bot_state state;
    double deadline; /* when to join if offline, or else when the current wait times out */
    double leave_at, hold_until;
    bool has_started, wants_to_press, holding;

    tl_failover failover;
    tl_liveness liveness;
    double attempt_deadline; /* when the connection attempt times out, or the pause ends */
    bool is_pausing;
    uint32_t pause_count, packet_count;
    const char *join_error; /* the cause to report if the join times out */
    char *handover_token;   /* from a redirect */
    double joined_at, last_received_at;
    uint64_t incarnation; /* a hash of the room's incarnation */
    bot_outage outage;

    tl_position position;
    tl_trail_builder trail;
    uint32_t path_positions; /* how many positions of the oracle's path have been sent */
    bot_sent_position *sent; /* a ring of the last `max_leg_positions` of them */
    uint32_t ref;            /* of the latest reliable move; earlier replies are ignored */
    uint8_t ref_channel;     /* the ENet channel of that move */
    bool must_resend_move;

    bot_route route;
    bot_oracle oracle;
    bot_stream_checker stream;
    bot_view_checker view;
    bot_range_checker range;
    char room[16], name[TL_MAX_NAME + 1];
} bot;

/* Performs one action. The runner calls it `rate` times a second. */
void bot_update(bot *self, double now);

void bot_on_connect(bot *self);
void bot_on_disconnect(bot *self, uint32_t disconnect_code, double now);
void bot_on_event(bot *self, const tl_event *event, double now);

void bot_fail(bot *self, const char *why);
void bot_release(bot *self); /* disconnects, and frees what the bot owns */

tl_status bot_resolve_nodes(bot_shared *shared, tl_error *err); /* blocks on DNS */

/* Defined in bot.c. Call them only from bot_events.c and bot_connection.c. */
void bot_set_state(bot *self, bot_state state); /* also updates the counts in bot_shared */
void bot_confirm_arrival(bot *self, tl_vec3 pos, uint32_t epoch,
                         double now); /* after a join or a teleport */
void bot_probe_after_despawn(bot *self, double now);
void bot_leave(bot *self, double now);
void bot_reset_session(bot *self);

/* Defined in bot_connection.c. */
bool bot_is_in_cluster(const bot_shared *shared);
void bot_join(bot *self, double now);
void bot_continue_joining(bot *self, double now);
void bot_on_redirect(bot *self, const tl_event *redirect, double now);
bool bot_try_rejoin(bot *self, tl_status failure, double now); /* false if it gives up */
void bot_probe_node(bot *self, double now); /* pings a quiet node, and fails over if it is dead */
void bot_disconnect(bot *self);
void bot_drop_handover_token(bot *self);
