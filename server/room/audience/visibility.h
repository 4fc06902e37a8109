/* Decides which players may see an event. Live events and snapshots both use this one rule, so a
 * snapshot reveals nothing that the events would not. Backends see everything. It only reads the
 * room, on the room worker's thread. */
#pragma once

#include "room/core/room.h"

typedef struct tl_visibility {
    tl_audience audience;
    tl_entity_id actor;   /* its player sees the event under every audience except `backend` */
    tl_entity_id trigger; /* for `inside` */
    tl_vec3 centre;       /* for `near` */
} tl_visibility;

/* Not for a reply to a command, which goes only to the sender of the command. */
tl_visibility tl_visibility_of(const tl_room *room, const tl_event *event, const tl_route *route);

/* `pos` is the player's position, or NULL if it has none. */
bool tl_visibility_includes(tl_visibility visibility, const tl_room_member *player,
                            const tl_vec3 *pos);
