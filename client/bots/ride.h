/* Leads a bot that rides on a carrier, in place of its route. It takes short straight walks in the
 * frame of its own positions. It runs on the program's only thread. */
#pragma once

#include "bots/goals.h"
#include "formats/wire.h"
#include "schema/commands.h"
#include <tripline/client.h>

/* A zeroed ride is that of a bot on foot. */
typedef struct bot_ride {
    tl_client_ride_mode mode;
    const bot_node *carrier; /* NULL if it is not the world file's, or the bot does not see it */
    bot_core core;           /* of what the bot's moves move: itself, or the carrier */
    double stride;           /* between two positions, in their frame */
    uint32_t legs;           /* how many it has begun */
    uint32_t strides_left;   /* in the current leg */
    tl_vec3 goal;
} bot_ride;

/* `seen` is the carrier in view, or NULL. On foot, the bot takes `rate` strides a second. */
bot_ride bot_ride_begin(const bot_world *world, const tl_event *attached,
                        const tl_client_object *seen, double stride, double rate);

/* Sets the position, or for a seat the yaw, from which the bot must go on after this event. */
void bot_ride_read_pose(const bot_ride *self, const tl_event *event, tl_position *out);

/* Moves `pos` by up to a stride, or in a seat turns `yaw`. Returns false if the bot should stop
 * for a moment. */
bool bot_ride_advance(bot_ride *self, bot_goals *goals, tl_vec3 *pos, double *yaw);

/* A world may give a player no way off, so after many legs the bot leaves and joins again. */
bool bot_ride_is_too_long(const bot_ride *self);

/* Ends the current leg, because the bot was put back or would be. */
void bot_ride_on_obstacle(bot_ride *self, tl_reason reason);

/* Whether the entity is the vehicle that the bot drives, or a part of it. */
bool bot_ride_drives(const bot_ride *self, const bot_entity *entity);

static inline bool bot_is_riding(const bot_ride *self)
{
    return self->mode != TL_CLIENT_RIDE_NONE;
}
