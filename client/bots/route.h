/* Where a bot walks: into a landmark, out of it, and on to one nearby. */
#pragma once

#include "bots/world/atlas.h"

/* Start with `world` and `random` set. */
typedef struct route {
    const atlas *world;
    uint64_t random;
    const site *only; /* optional: the one landmark to visit */

    const site *landmark;
    tl_vec3 goal;
    bool heading_in;
} route;

tl_vec3 route_start(route *self);

/* The same goal as last time, until the bot is there. */
tl_vec3 route_goal(route *self, tl_vec3 pos);
void route_forget_goal(route *self, tl_vec3 pos);

double route_random(route *self, double low, double high);
double route_yaw(const route *self, tl_vec3 direction); /* degrees */

const site *central_landmark(const atlas *world); /* a trigger, if there is any */
