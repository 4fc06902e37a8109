/* Leads a bot that rides on a carrier, in place of its route. The bot does not know where a moving
 * carrier is, so it takes short straight walks in the frame of its own positions. It runs on the
 * program's only thread. */
#pragma once

#include "bots/goals.h"
#include "formats/wire.h"
#include "schema/commands.h"

/* A zeroed ride is that of a bot on foot. */
typedef struct bot_ride {
    bool is_riding;
    tl_ride_mode mode;
    const bot_node *carrier; /* NULL if it is not the world file's, or the bot does not see it */
    bot_core core;           /* of what the bot's moves move: itself, or the carrier */
    double stride;           /* metres between two positions */
    uint32_t legs;           /* how many it has begun */
    uint32_t strides_left;   /* in the current leg */
    tl_vec3 goal;
    double metres_per_unit; /* on the way to the goal; the carrier's frame may be scaled */
} bot_ride;

/* `prefab` is the carrier's, or NULL. On foot, the bot takes `rate` strides a second. */
bot_ride bot_ride_begin(const bot_world *world, const tl_event *attached, const char *prefab,
                        double stride, double rate);

/* Sets the position, or for a seat the yaw, from which the bot must go on after this event. */
void bot_ride_read_pose(const bot_ride *self, const tl_event *event, tl_position *out);

/* Moves `pos` by up to a stride, or in a seat turns `yaw`. Returns false if the bot should stop
 * for a moment. */
bool bot_ride_advance(bot_ride *self, bot_goals *goals, tl_vec3 *pos, double *yaw);

/* Nothing that a player does may end a ride, so the bot then leaves the room and joins again. */
bool bot_ride_is_too_long(const bot_ride *self);

void bot_ride_on_put_back(bot_ride *self, tl_reason reason);

static inline bool bot_ride_is(const bot_ride *self, tl_ride_mode mode)
{
    return self->is_riding && self->mode == mode;
}
