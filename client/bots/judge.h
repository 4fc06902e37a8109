/* Holds one bot's enters and exits against its path.
 *
 * The path is a chain of straight legs. The server confirms each corner before the next leg begins,
 * so whichever positions get lost in between, it sweeps the same line. Along that line the bot is
 * certainly inside a trigger, certainly outside, or too near to say. Where it is certain, the
 * events so far must agree, and no event may lie. */
#pragma once

#include "bots/tally.h"
#include "bots/world/atlas.h"
#include <tripline/event.h>

typedef struct leg {
    tl_vec3 from, direction;
    double length;
    bool jumped; /* the bot came to `from` by a way that it does not know */
} leg;

static inline tl_vec3 leg_point(const leg *path, double distance)
{
    return plus(path->from, times(path->direction, distance));
}

typedef struct contact contact;

/* Start with only the first three set. */
typedef struct judge {
    atlas *world;
    tally *counts;
    const char *name; /* of the bot's entity */

    leg path;
    TL_ARRAY(contact) contacts;
    bool retagged, altered; /* the bot is no longer as its prefab has it */
} judge;

void judge_begin_leg(judge *self, leg path);

/* The server has sent all that it will for the leg, which ended after `walked` metres. */
void judge_end_leg(judge *self, double walked);

/* The bot's entity has gone, so each of its visits must have had its exit. */
void judge_end_stay(judge *self);

/* Takes every event. Returns how far along the leg the crossing lies that caused this one at once,
 * or a negative number. */
double judge_hear(judge *self, const tl_event *event);

void judge_release(judge *self); /* frees the memory, and forgets the bot */
