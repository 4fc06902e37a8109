/* Says where one bot can walk among its room's solids. Positions are those of the player, and the
 * tests are made with a ball around its core. It runs on the program's only thread.
 *
 * The server has no gravity, so a walker supplies its own. If there is a floor under the place
 * where it arrives, it follows the ground: it jumps onto low things, and drops off ledges.
 * Otherwise it keeps its height, as in a 2D game. */
#pragma once

#include "bots/nav/room_solids.h"

#define BOT_JUMP_METRES 1.5
enum { BOT_MAX_REFUSALS = 8 };

/* A place where the server put the bot back. The bot avoids it, and the solid there, for a while.
 */
typedef struct bot_refusal {
    tl_vec3 core;
    uint64_t solid; /* a hash of its name */
    double until;
} bot_refusal;

/* Zero-initialise it, then set `room`. */
typedef struct bot_walker {
    bot_room_solids *room;
    bool on_ground;
    double highest; /* the greatest height at which it has stood */
    /* With this, it assumes that doors are open unless they have refused it. It also climbs as high
     * as `highest`, as if by a lift or a ladder, so that no pit traps it. */
    bool is_optimistic;
    uint32_t refusal_count;
    bot_refusal refusals[BOT_MAX_REFUSALS]; /* oldest first */
} bot_walker;

/* Returns how far a planned route keeps the middle of the core from solids. */
double bot_walker_clearance(const bot_walker *self);
bool bot_walker_fits(const bot_walker *self, tl_vec3 pos);
bool bot_walker_is_in_wall(const bot_walker *self, tl_vec3 pos); /* its core; doors do not count */
/* Moves `pos` to standing height. Returns false if the floor is more than `max_drop` lower. */
bool bot_walker_land(const bot_walker *self, tl_vec3 *pos, double max_drop);
/* Returns whether the straight line keeps the clearance and, on the ground, has a floor under it.
 */
bool bot_walker_can_walk(const bot_walker *self, tl_vec3 from, tl_vec3 to);
/* Returns whether the server should accept the move, even if it has less than the clearance. */
bool bot_walker_can_pass(const bot_walker *self, tl_vec3 from, tl_vec3 to);

/* A short move: straight up by `rise`, across, and straight down or up to `to`. */
typedef struct bot_step {
    double rise;
    tl_vec3 to;
} bot_step;

bool bot_walker_step(const bot_walker *self, tl_vec3 from, tl_vec3 across, bot_step *out);

/* Records that `solid` stopped a move from `pos` in that direction. */
void bot_walker_add_refusal(bot_walker *self, tl_vec3 pos, tl_vec3 move, const char *solid,
                            double now);
void bot_walker_expire_refusals(bot_walker *self, double now);
