/* Chooses where a bot walks: into a trigger or interactable, out of it, and on to one nearby. Each
 * bot has its own route and random generator, so the same seed gives the same choices. */
#pragma once

#include "bots/world/model.h"

/* Zero-initialise it, then set `world` and seed `random`. */
typedef struct bot_route {
    const bot_world *world;
    uint64_t random;
    const bot_entity *fixed_destination; /* If set, the bot visits only this entity. */

    const bot_entity *destination;
    tl_vec3 goal;
    bool heading_in; /* `goal` is inside `destination`, rather than just outside it. */
} bot_route;

tl_vec3 bot_route_start(bot_route *self); /* Picks a destination, and returns a point beside it. */

/* Returns the point to walk to, after choosing a new one if `pos` has reached the old one. */
tl_vec3 bot_route_advance(bot_route *self, tl_vec3 pos);
void bot_route_reset_goal(bot_route *self, tl_vec3 pos);

double bot_route_random(bot_route *self, double low, double high);
double bot_route_yaw(const bot_route *self, tl_vec3 direction); /* degrees */

const bot_entity *bot_central_destination(const bot_world *world); /* Prefers a trigger. */
