/* Tests a bot's next step against the solids where they will be when the server gets it, as a
 * game's own collision would. A route cannot do that for a solid that moves, or for a bot that
 * walks on a carrier. It runs on the program's only thread. */
#pragma once

#include "bots/nav/room_solids.h"
#include "bots/ride.h"
#include "sdk/view.h"

typedef struct bot_lookahead {
    bot_room_solids *room;
    const tl_client_view *view;
    const bot_ride *ride;
    const char *carrier; /* NULL if the bot does not ride, or does not see its carrier */
    double tick;         /* at which the step should arrive */
    double tick_rate;
} bot_lookahead;

/* `from` and `to` are in the frame of the bot's positions. Returns the name of a solid that is in
 * the way, or NULL. Of the solids that move, it knows only those of the world file. */
const char *bot_lookahead_find_obstacle(const bot_lookahead *self, tl_vec3 from, tl_vec3 to);
