/* The only way into a room's world, so that the journal misses nothing. */
#pragma once

#include "host/host_api.h"

typedef struct tl_room tl_room;

/* Each does what its tl_world_ namesake does. */
tl_status tl_room_submit(tl_room *room, const tl_value *command, const tl_sender *sender,
                         tl_error *err);
tl_status tl_room_add_player(tl_room *room, const tl_value *fields, uint64_t sender,
                             tl_error *err); /* tl_world_join */
tl_status tl_room_move(tl_room *room, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                       tl_error *err);
void tl_room_refuse(tl_room *room, uint64_t sender, const tl_value *ref, tl_status status,
                    const char *message);
void tl_room_disconnect(tl_room *room, uint64_t sender);
void tl_room_skip(tl_room *room, uint64_t ticks);
tl_status tl_room_step(tl_room *room);
tl_status tl_room_reload(tl_room *room, const tl_revision *revision, tl_error *err);

#ifndef TL_FEEDING
#pragma GCC poison tl_world_submit tl_world_move tl_world_refuse tl_world_disconnect
#pragma GCC poison tl_world_skip tl_world_step tl_world_reload tl_world_join
#endif
