/* Holds one bot's enters and exits against its path.
 *
 * The path is a chain of straight legs. The server confirms each corner before the next leg begins,
 * so whichever positions get lost in between, it sweeps the same line. Along that line the bot is
 * certainly inside a trigger, certainly outside, or too near to say. Where it is certain, the
 * events so far must agree, and no event may lie. */
#pragma once

#include "bots/counters.h"
#include "bots/world/model.h"
#include <tripline/event.h>

typedef struct bot_leg {
    tl_vec3 from, direction;
    double length;
    bool teleported; /* the bot came to `from` by a way that it does not know */
} bot_leg;

static inline tl_vec3 bot_leg_point(const bot_leg *leg, double distance)
{
    return vec_add(leg->from, vec_scale(leg->direction, distance));
}

typedef struct bot_contact bot_contact;

/* Start with only the first three set. */
typedef struct bot_oracle {
    bot_world *world;
    bot_counters *counters;
    const char *name; /* of the bot's entity */

    bot_leg leg;
    TL_ARRAY(bot_contact) contacts;
    bool retagged, reconfigured; /* the bot is no longer as its prefab has it */
} bot_oracle;

void bot_oracle_begin_leg(bot_oracle *self, bot_leg leg);

/* The server has sent all that it will for the leg, which ended after `walked` metres. */
void bot_oracle_end_leg(bot_oracle *self, double walked);

/* The bot's entity has gone, so each of its visits must have had its exit. */
void bot_oracle_on_despawn(bot_oracle *self);

/* Takes every event. Returns how far along the leg the crossing lies that caused this one at once,
 * or a negative number. */
double bot_oracle_on_event(bot_oracle *self, const tl_event *event);

void bot_oracle_reset(bot_oracle *self); /* frees the memory, and forgets the bot */
