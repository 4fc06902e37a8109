/* Lag compensation: the room as one actor saw it some ticks ago. The actor and what it moves are
 * where they are now, relative to any carrier; everything else is where it was. Only the world's
 * thread calls these functions. Those that take a rewind treat NULL as the present. */
#pragma once

#include "space/space.h"

typedef struct tl_rewind {
    double tick;
    const tl_entity *own; /* what the actor's own moves move */
    bool is_carried;      /* something has carried that since; its poses then and now follow */
    tl_pose carrier_then, carrier_now;
} tl_rewind;

/* How many ticks before the running tick a command saw the room, or 0 if it does not say. */
double tl_lag_of(const tl_world *world, const tl_command *command);

/* Returns `storage`, or NULL if there is no lag or the actor has been teleported since. */
const tl_rewind *tl_rewind_by(const tl_world *world, const tl_entity *actor, double lag,
                              tl_rewind *storage);

tl_pose tl_seen_pose(const tl_world *world, const tl_rewind *rewind, const tl_entity *entity);
tl_body tl_seen_body(const tl_world *world, const tl_rewind *rewind, const tl_entity *collider);
bool tl_has_moved_since(const tl_world *world, const tl_rewind *rewind, const tl_entity *entity);

/* Appends what the rewind may have brought near the ball's way, as tl_add_entities_near does. */
void tl_add_rewound_near(tl_world *world, const tl_rewind *rewind, tl_ball_move ball,
                         tl_entities *list);
