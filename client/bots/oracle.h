/* A test oracle that checks one bot's enter and exit events against its path. It runs on the
 * program's only thread, and uses none of the server's geometry code.
 *
 * The server sweeps the same path even if positions are lost: among solids the bot's trail repeats
 * its corners, and elsewhere each corner is confirmed. At each point the bot is definitely inside a
 * trigger, definitely outside, or too close to the boundary to tell. In the first two cases the
 * events so far must agree with the geometry, and no crossing may be reported at that point.
 *
 * Where a solid may be between the bot and a trigger, the server decides only once a tick. So there
 * the oracle demands an event only where the bot has come to rest, or its core has been inside.
 *
 * While the bot rides, its path does not say where it is, and nothing is predicted. */
#pragma once

#include "bots/counters.h"
#include "bots/path.h"
#include "bots/world/model.h"
#include <tripline/event.h>

typedef struct bot_contact bot_contact;

/* Zero-initialise it, then set `world`, `counters` and `name`. */
typedef struct bot_oracle {
    bot_world *world;
    bot_counters *counters;
    const char *name; /* of the bot's entity */

    bot_path path;   /* Extend it as the bot walks. */
    bool teleported; /* The bot did not walk to the path's start, so it cannot predict crossings. */
    double reached;  /* metres along the path of the latest predicted crossing */
    bool is_riding;
    TL_ARRAY(bot_contact) contacts;
    bool retagged, bot_changed; /* The bot's tags, or other settings, differ from its prefab. */
} bot_oracle;

void bot_oracle_begin_path(bot_oracle *self, tl_vec3 from, bool teleported);

/* Call this once the server has sent all events for the path. */
void bot_oracle_end_path(bot_oracle *self);
/* Call this if a teleport cuts the path short. It judges the part that the events have covered. */
void bot_oracle_abandon_path(bot_oracle *self);

/* Call this for every event. If a crossing caused the event without delay, it returns the
 * crossing's distance along the path, for measuring latency. Otherwise it returns -1. */
double bot_oracle_on_event(bot_oracle *self, const tl_event *event);

void bot_oracle_reset(bot_oracle *self); /* Frees the contacts; `self` stays usable. */
