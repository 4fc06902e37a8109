/* One simulated player. Times are in seconds since the run began. */
#pragma once

#include "base/limits.h"
#include "bots/options.h"
#include "bots/route.h"
#include "bots/stream_checker.h"
#include "sdk/failover.h"
#include "sdk/known_state.h"
#include "sdk/liveness.h"
#include "sdk/packets.h"

/* What all bots share. */
typedef struct bot_shared {
    const bot_options *options;
    bot_world *world;
    bot_counters *counters;
    tl_node_list nodes;
    ENetAddress addresses[TL_MAX_KNOWN_NODES]; /* port 0 for a node that has none */
    tl_packet_encoder encoder;
    uint32_t leg_steps; /* the most positions in one leg */
    uint32_t joining, playing;
    uint32_t started, done; /* bots that have joined once, or failed to; that will do no more */
    bool finishing;
} bot_shared;

typedef enum bot_state {
    BOT_OFFLINE,
    BOT_JOINING,
    BOT_WALKING,
    BOT_CONFIRMING, /* for the server to confirm where it stands */
    BOT_STANDING,
    BOT_DESPAWNED, /* by the world, or by a node that is about to hand the room over */
    BOT_LEAVING,
    BOT_DONE
} bot_state;

/* From a link that was lost or redirected to the next welcome. */
typedef struct bot_outage {
    bool ongoing;
    double since;
    uint64_t seq; /* the last heard */
} bot_outage;

typedef struct bot {
    bot_shared *shared;
    ENetHost *host;
    ENetPeer *peer;
    bot_state state;
    double deadline; /* when it joins, or gives up waiting */
    double leave_at, hold_until;
    bool has_started, wants_to_press, holding;

    tl_failover failover;
    tl_liveness liveness;
    double attempt_deadline; /* when a call has rung too long, or a pause is over */
    bool is_pausing;
    uint32_t pause_count, packets;
    const char *join_error; /* why it has yet to join */
    char *handover_token;   /* from a redirect */
    double joined_at, last_received_at;
    uint64_t incarnation; /* a hash of it */
    bot_outage outage;

    tl_position position;
    double walked;
    uint32_t steps;
    double *sent_at; /* by step of the leg */
    uint32_t ref;    /* of the confirmation that counts */
    uint8_t ref_channel;
    bool must_resend_move;

    bot_route route;
    bot_oracle oracle;
    bot_stream_checker stream;
    tl_known_state focuses; /* its limit is zero, so it holds only the bot's own */
    char room[16], name[TL_MAX_NAME + 1];
} bot;

/* Its one action, `rate` times a second. */
void bot_update(bot *self, double now);

void bot_on_connect(bot *self);
void bot_on_disconnect(bot *self, uint32_t disconnect_code, double now);
void bot_on_event(bot *self, const tl_event *event, double now);

void bot_fail(bot *self, const char *why);
void bot_release(bot *self);

tl_status bot_resolve_nodes(bot_shared *shared, tl_error *err);

/* bot.c, for hearing.c and joining.c */
void bot_set_state(bot *self, bot_state state);
void bot_confirm_arrival(bot *self, double now); /* it is at `position`, and did not walk there */
void bot_probe_after_despawn(bot *self, double now);
void bot_leave(bot *self, double now);
void bot_reset_session(bot *self);
double bot_step_length(const bot *self); /* metres */

/* joining.c */
bool bot_is_in_cluster(const bot_shared *shared);
void bot_join(bot *self, double now);
void bot_continue_joining(bot *self, double now);
void bot_on_redirect(bot *self, const tl_event *redirect, double now);
bool bot_try_rejoin(bot *self, tl_status failure, double now); /* false if there is no other try */
void bot_check_liveness(bot *self, double now);
void bot_disconnect(bot *self);
void bot_drop_handover_token(bot *self);
