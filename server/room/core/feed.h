/* The only way to give input to a room's world. Each function calls the world and records the input
 * in the room's journal, so that a replay gives the same result. The world's own functions are
 * poisoned below, so no other code on the room worker's thread can bypass the journal. */
#pragma once

#include "host/host_api.h"
#include "schema/commands.h"

typedef struct tl_room tl_room;

/* A command and the result of its schema check, so that nothing needs to check it again. */
typedef struct tl_checked_command {
    tl_value value;    /* as it was sent, for the journal */
    tl_command fields; /* only `ref` is valid if the check failed */
    tl_status status;
    tl_error err;
} tl_checked_command;

/* `out` borrows from the value and from the worker's arena. */
void tl_room_check_command(tl_room *room, const tl_value *value, tl_sender sender,
                           tl_checked_command *out);

/* Runs the command, or refuses it if its check failed. Any reply comes with the next tick. */
void tl_room_submit(tl_room *room, const tl_checked_command *command, tl_sender sender);

void tl_room_check_and_submit(tl_room *room, const tl_value *value, tl_sender sender);

/* tl_room_add_player wraps tl_world_join, and tl_room_move wraps tl_world_move_player. The others
 * wrap the tl_world_ function of their name. */
tl_status tl_room_choose_start(tl_room *room, const tl_start_def *def, tl_start *out,
                               tl_error *err);
tl_status tl_room_add_player(tl_room *room, const tl_value *fields, uint64_t sender, tl_error *err);
tl_status tl_room_move(tl_room *room, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                       tl_error *err);
void tl_room_refuse(tl_room *room, uint64_t sender, const tl_value *ref, tl_status status,
                    const char *reason);
void tl_room_disconnect(tl_room *room, uint64_t sender);
void tl_room_skip(tl_room *room, uint64_t ticks);
tl_status tl_room_step(tl_room *room);
tl_status tl_room_reload(tl_room *room, const tl_revision *revision, tl_error *err);

/* Gives the world the room clock's time. Commands, joins, disconnections and ticks do so too. */
void tl_room_update_time(tl_room *room);

/* Records in the journal that the world has changed to the room's current world file. */
void tl_room_record_reload(tl_room *room);

#ifndef TL_FEED_IMPLEMENTATION
#pragma GCC poison tl_world_join tl_world_move tl_world_refuse tl_world_disconnect tl_world_skip
#pragma GCC poison tl_world_step tl_world_reload tl_world_submit tl_world_submit_checked
#pragma GCC poison tl_world_move_player tl_world_choose_start tl_world_set_unix_time
#endif
