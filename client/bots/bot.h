/* One simulated player. Times are in seconds since the run began. */
#ifndef TL_BOTS_BOT_H
#define TL_BOTS_BOT_H

#include "base/limits.h"
#include "bots/options.h"
#include "bots/route.h"
#include "bots/witness.h"
#include "sdk/messages.h"
#include "sdk/view.h"

/* What all bots share. */
typedef struct troupe {
    const options *asked;
    atlas *world;
    tally *counts;
    ENetAddress server;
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
    BOT_LEAVING,
    BOT_DONE
} bot_state;

typedef struct bot {
    troupe *all;
    ENetHost *host;
    ENetPeer *peer;
    bot_state state;
    double due; /* when it joins, or gives up waiting */
    double leave_at, hold_until;
    bool has_arrived, wants_to_press, holding;

    tl_position position;
    double walked;
    uint32_t steps;
    double *sent_at; /* by step of the leg */
    uint32_t ref;    /* of the confirmation that counts */

    route way;
    judge judge;
    witness witness;
    tl_view view;
    char room[16], name[TL_MAX_NAME + 1];
} bot;

/* Its one action, `rate` times a second. */
void bot_take_turn(bot *self, double now);

void bot_connected(bot *self);
void bot_disconnected(bot *self);
void bot_hear(bot *self, const tl_event *event, double now);

void bot_fail(bot *self, const char *why);
void bot_release(bot *self);

/* Between bot.c and hearing.c. */
void bot_land(bot *self, double now); /* it is at `position`, and did not walk there */
void bot_leave(bot *self, double now);
double bot_stride(const bot *self); /* metres */

#endif
