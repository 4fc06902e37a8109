/* Keeps one bot's view with the SDK's code, and checks each event against it: what begins must end
 * exactly once, and what is named must be in view. It runs on the program's only thread. */
#pragma once

#include "bots/counters.h"
#include "bots/world/model.h"
#include "sdk/known_state.h"

/* The memory for all bots' views. In a crowd, they grow with the square of the bots. */
typedef struct bot_view_budget {
    size_t bytes, max_bytes;
} bot_view_budget;

/* Set the first four fields, then call bot_view_checker_reset. */
typedef struct bot_view_checker {
    const bot_world *world;
    bot_counters *counters;
    bot_view_budget *budget;
    const char *name; /* of the bot's entity */

    tl_known_state known;
    bool is_dropped; /* The budget ran out, so only the bot's own enters and focuses are kept. */
} bot_view_checker;

void bot_view_checker_on_event(bot_view_checker *self, const tl_event *event);
void bot_view_checker_reset(bot_view_checker *self); /* frees the view; `self` stays usable */
