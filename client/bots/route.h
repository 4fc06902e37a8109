/* Where a bot walks: into a landmark, out of it, and on to one nearby. */
#pragma once

#include "bots/world/model.h"

/* Start with `world` and `random` set. */
typedef struct bot_route {
    const bot_world *world;
    uint64_t random;
    const bot_entity *fixed_destination; /* optional: the one landmark to visit */

    const bot_entity *destination;
    tl_vec3 goal;
    bool heading_in;
} bot_route;

tl_vec3 bot_route_start(bot_route *self);

/* The same goal as last time, until the bot is there. */
tl_vec3 bot_route_goal(bot_route *self, tl_vec3 pos);
void bot_route_reset_goal(bot_route *self, tl_vec3 pos);

double bot_route_random(bot_route *self, double low, double high);
double bot_route_yaw(const bot_route *self, tl_vec3 direction); /* degrees */

const bot_entity *bot_central_destination(const bot_world *world); /* a trigger, if there is any */
