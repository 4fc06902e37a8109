/* Checks by sampling that bots see each other within range, and not beyond it. The bots of a room
 * share one bot_crowd, on the program's only thread.
 *
 * It goes by the server's ticks and never by the clock, so no delay or loss can mislead it. Between
 * two confirmed moves, the server has a bot somewhere in the box around the path that it sent. At a
 * confirmation, a bot notes whether it sees another. The other judges that sample at its own next
 * confirmation, when it knows that it was neither teleported nor despawned in that tick. */
#pragma once

#include "bots/view_checker.h"

typedef struct bot_range_checker bot_range_checker;

/* Zero-initialise it, then give it some `cells`. Free `by_name.slots` when done. */
typedef struct bot_crowd {
    tl_table by_name;
    bot_range_checker **cells; /* a hashed grid, with the bot that last stopped in each cell */
    uint32_t cell_count;
} bot_crowd;

typedef struct bot_sight_sample {
    const bot_range_checker *viewer; /* NULL if there is no sample */
    uint64_t tick;
    bot_aabb viewer_box;
    bool is_seen;
} bot_sight_sample;

/* Zero-initialise it, then set `crowd`, `view` and `team`. */
struct bot_range_checker {
    bot_crowd *crowd;
    const bot_view_checker *view;
    const char *team;        /* or NULL */
    bool is_listed;          /* in the crowd's `by_name` */
    uint64_t confirmed_tick; /* or 0 if the bot may have been anywhere since */
    bot_sight_sample sample; /* of whether another bot sees this one */
};

/* Call this for the `ok` to a move to `pos`. `box` holds the bot's path since the previous one. */
void bot_range_checker_on_confirmed(bot_range_checker *self, uint64_t tick, tl_vec3 pos,
                                    bot_aabb box);

/* Call this when the bot is teleported or gone, and before its name changes. */
void bot_range_checker_reset(bot_range_checker *self);
