/* Which players may know of an event. This one rule serves events and snapshots. */
#pragma once

#include "room/core/room.h"

typedef struct tl_reach {
    tl_audience audience;
    tl_entity_id actor;   /* told under every audience but `backend` */
    tl_entity_id trigger; /* for `inside` */
    tl_vec3 where;        /* for `near` */
} tl_reach;

/* Not for a reply that has a sender, which is that sender's alone. */
tl_reach tl_reach_of(const tl_room *room, const tl_event *event, const tl_route *route);

/* `pos` is the player's, or NULL if it is nowhere. */
bool tl_reach_includes(tl_reach reach, const tl_room_member *player, const tl_vec3 *pos);
