/* A test oracle that checks one bot's enter and exit events against its path. It runs on the
 * program's only thread, and uses none of the server's geometry code.
 *
 * The path is a chain of straight legs. The server confirms each corner before the next leg begins,
 * so it sweeps the same line even if positions are lost. At each point the bot is definitely inside
 * a trigger, definitely outside, or too close to the boundary to tell. In the first two cases the
 * events so far must agree with the geometry, and no crossing may be reported at that point. */
#pragma once

#include "bots/counters.h"
#include "bots/world/model.h"
#include <tripline/event.h>

typedef struct bot_leg {
    tl_vec3 from, direction;
    double length;
    bool teleported; /* The bot did not walk to `from`, so it cannot predict the crossings. */
} bot_leg;

static inline tl_vec3 bot_leg_point(const bot_leg *leg, double distance)
{
    return vec_add(leg->from, vec_scale(leg->direction, distance));
}

typedef struct bot_contact bot_contact;

/* Zero-initialise it, then set `world`, `counters` and `name`. */
typedef struct bot_oracle {
    bot_world *world;
    bot_counters *counters;
    const char *name; /* of the bot's entity */

    bot_leg leg;
    TL_ARRAY(bot_contact) contacts;
    bool retagged, bot_changed; /* The bot's tags, or other settings, differ from its prefab. */
} bot_oracle;

void bot_oracle_begin_leg(bot_oracle *self, bot_leg leg);

/* Call this once the server has sent all events for the leg, which ended after `walked` metres. */
void bot_oracle_end_leg(bot_oracle *self, double walked);

/* Checks that every enter has had its exit, once the bot's entity is gone. */
void bot_oracle_on_despawn(bot_oracle *self);

/* Call this for every event. If a crossing caused the event without delay, it returns the
 * crossing's distance along the leg, for measuring latency. Otherwise it returns -1. */
double bot_oracle_on_event(bot_oracle *self, const tl_event *event);

void bot_oracle_reset(bot_oracle *self); /* Frees the contacts; `self` stays usable. */
