/* One simulated player, as a state machine. All bots
 * run on the program's only thread. Times are in seconds since the run began. */
#pragma once

#include "bots/address_cache.h"
#include "bots/options.h"
#include "bots/range_checker.h"
#include "bots/ride.h"
#include "bots/route.h"
#include "bots/stream_checker.h"
#include "sdk/clock.h"
#include "sdk/inbox.h"
#include "sdk/packets.h"
#include "sdk/trail.h"

enum { BOT_MAX_JOINING = 256 }; /* This limit keeps a mass join from flooding the server. */

typedef struct bot_shared {
    const bot_options *options;
    bot_world *world;
    bot_counters *counters;
    tl_node_list nodes;
    bot_address_cache addresses;
    tl_trust trust;
    int epoll; /* has every bot's socket */
    tl_inbox inbox;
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
    bot_state state;
    double deadline; /* when to join if offline, or else when the current wait times out */
    double leave_at, hold_until;
    bool has_started, wants_to_press, holding;

    tl_client_connection connection;
    double last_received_at;
    uint64_t incarnation; /* a hash of the room's incarnation */
    bot_outage outage;

    tl_position position; /* in the frame that its ride calls for */
    tl_trail_builder trail;
    uint32_t path_positions; /* how many positions of the oracle's path have been sent */
    bot_sent_position *sent; /* a ring of the last `max_leg_positions` of them */
    uint32_t ref;            /* of the latest reliable move; earlier replies are ignored */
    uint8_t ref_channel;     /* the ENet channel of that move */
    bool must_resend_move;
    tl_draw_clock clock;

    bot_route route;
    bot_ride ride;
    bot_oracle oracle;
    bot_stream_checker stream;
    bot_view_checker view;
    bot_range_checker range;
    char room[16], name[TL_MAX_NAME + 1];
} bot;

/* Performs one action. The runner calls it `rate` times a second. */
void bot_update(bot *self, double now);

/* Sends what the bot has queued, and handles its events and timeouts. */
void bot_service(bot *self, bool has_input, double now);

void bot_init_connection(bot *self, uint64_t seed);
void bot_join(bot *self, double now);
void bot_on_event(bot *self, const tl_event *event, double now);

void bot_fail(bot *self, const char *why);
void bot_release(bot *self); /* disconnects, and frees what the bot owns */

/* Defined in bot.c. Call them only from bot_events.c and bot_network.c. */
void bot_set_state(bot *self, bot_state state); /* also updates the counts in bot_shared */
/* Goes on from the pose and the epoch of a welcome, a teleport, or the start or end of a ride. */
void bot_confirm_arrival(bot *self, const tl_event *event, double now);
void bot_probe_after_despawn(bot *self, double now);
void bot_leave(bot *self, double now);
void bot_finish_leaving(bot *self);
void bot_reset_session(bot *self);
