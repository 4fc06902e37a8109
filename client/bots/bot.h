/* One simulated player. Times are in seconds since the run began. */
#pragma once

#include "base/limits.h"
#include "bots/options.h"
#include "bots/route.h"
#include "bots/witness.h"
#include "sdk/messages.h"
#include "sdk/tour.h"
#include "sdk/view.h"
#include "sdk/watch.h"

/* What all bots share. */
typedef struct troupe {
    const options *asked;
    atlas *world;
    tally *counts;
    tl_nodes nodes;
    ENetAddress addresses[TL_MAX_KNOWN_NODES]; /* port 0 for a node that has none */
    tl_composer composer;
    uint32_t leg_steps; /* the most positions in one leg */
    uint32_t joining, playing;
    uint32_t arrived, done; /* bots that have joined once, or failed to; that will do no more */
    bool finishing;
} troupe;

typedef enum bot_state {
    BOT_AWAY,
    BOT_JOINING,
    BOT_WALKING,
    BOT_WAITING, /* for the server to confirm where it stands */
    BOT_STANDING,
    BOT_DESPAWNED, /* by the world, or by a node that is about to hand the room over */
    BOT_LEAVING,
    BOT_DONE
} bot_state;

/* From a link that was lost or redirected to the next welcome. */
typedef struct absence {
    bool is_open;
    double since;
    uint64_t seq; /* the last heard */
} absence;

typedef struct bot {
    troupe *all;
    ENetHost *host;
    ENetPeer *peer;
    bot_state state;
    double due; /* when it joins, or gives up waiting */
    double leave_at, hold_until;
    bool has_arrived, wants_to_press, holding;

    tl_tour tour;
    tl_watch watch;
    double try_due; /* when a call has rung too long, or a pause is over */
    bool is_pausing;
    uint32_t pauses, packets;
    const char *setback; /* why it has yet to join */
    char *pass;          /* from a redirect */
    double joined_at, heard_at;
    uint64_t incarnation; /* a hash of it */
    absence gap;

    tl_position position;
    double walked;
    uint32_t steps;
    double *sent_at; /* by step of the leg */
    uint32_t ref;    /* of the confirmation that counts */
    uint8_t ref_channel;
    bool must_ask_again;

    route way;
    judge judge;
    witness witness;
    tl_view view;
    char room[16], name[TL_MAX_NAME + 1];
} bot;

/* Its one action, `rate` times a second. */
void bot_take_turn(bot *self, double now);

void bot_connected(bot *self);
void bot_disconnected(bot *self, uint32_t mark, double now);
void bot_hear(bot *self, const tl_event *event, double now);

void bot_fail(bot *self, const char *why);
void bot_release(bot *self);

tl_status troupe_find_nodes(troupe *all, tl_error *err);

/* bot.c, for hearing.c and joining.c */
void bot_become(bot *self, bot_state state);
void bot_land(bot *self, double now); /* it is at `position`, and did not walk there */
void bot_await_fate(bot *self, double now);
void bot_leave(bot *self, double now);
void bot_forget_stay(bot *self);
double bot_stride(const bot *self); /* metres */

/* joining.c */
bool troupe_is_in_cluster(const troupe *all);
void bot_join(bot *self, double now);
void bot_go_on_joining(bot *self, double now);
void bot_follow(bot *self, const tl_event *redirect, double now);
bool bot_return(bot *self, tl_status fault, double now); /* false if there is no other try */
void bot_watch_node(bot *self, double now);
void bot_hang_up(bot *self);
void bot_drop_pass(bot *self);
