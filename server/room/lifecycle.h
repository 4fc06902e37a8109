/* The life of one room: creating it, giving it a world, running a tick, changing its world file,
 * and closing it. Only the room worker's thread uses it.
 *
 * Any function that runs the world may close the room, for example if memory runs out. So check
 * `room->world` afterwards. The next hello opens a closed room again, from storage if there is any,
 * and otherwise as a new incarnation. */
#pragma once

#include "room/core/room.h"

/* The room has no world yet. */
tl_room *tl_room_create(tl_worker_context *context, const char *name, tl_room_gauges *gauges);
void tl_room_destroy(tl_room *room);

/* The worker's world definition, with the room's `world_override` applied. */
tl_world_def tl_room_world_def(const tl_room *room);

/* Takes ownership of the world and starts an incarnation: a new random id for the room's `seq`s. */
void tl_room_start_incarnation(tl_room *room, tl_world *world);

/* Creates a world from the room's world file and starts an incarnation. A failure is logged. */
tl_status tl_room_create_world(tl_room *room, tl_error *err);

void tl_room_tick(tl_room *room);

/* True if ticks would do nothing until the room gets more input. */
bool tl_room_may_sleep(const tl_room *room);

/* These change the room's world file, and must come right after a tick. Running out of memory
 * closes the room, and any other failure changes nothing. tl_room_override_world takes ownership of
 * `override`, and also works for a room that has no world. */
tl_status tl_room_apply_revision(tl_room *room, const tl_revision *revision, tl_error *err);
tl_status tl_room_override_world(tl_room *room, tl_world_override *override, tl_error *err);
void tl_room_report_reload(const tl_room *room, tl_revision_counts counts);

/* Both disconnect all room members with this error and destroy the world. tl_room_close first runs
 * a last tick, in which all players leave. tl_room_fail closes at once, and logs the reason. */
void tl_room_close(tl_room *room, tl_status status, const char *reason);
void tl_room_fail(tl_room *room, tl_status status, const char *reason);
