/* Decides where a joining player starts, so that leaving and joining again is no way around
 * `max_speed`. Only the room worker's thread uses it.
 *
 * How far a player may have travelled since it left depends on real time, which the world does not
 * know. So the room keeps that time here, for each player whose prefab has a `max_speed` and whose
 * token proves its account. Beyond --max-clients entries, a new one replaces the oldest. */
#pragma once

#include "room/core/room.h"

typedef struct tl_spawn_plan {
    tl_hello hello; /* with the position and yaw to spawn at */
    tl_speed_limiter speed_limiter;
    bool saves_last_position;
    bool is_too_far; /* the client asked for a position that it cannot have reached */
} tl_spawn_plan;

/* For a recovered room: all of its players left at least `seconds` ago. */
void tl_last_positions_assume_absence(tl_last_positions *positions, double seconds);
void tl_last_positions_release(tl_last_positions *positions);

/* Call it just before the session's entity leaves the world. `session` may be NULL. */
void tl_last_positions_save(const tl_player_session *session);
/* For a player whose entity has already left. `pos` is NULL if it was nowhere. */
void tl_last_positions_save_at(const tl_player_session *session, const tl_vec3 *pos);

/* Fails if the player has nowhere to start. */
tl_status tl_spawn_plan_make(tl_room *room, const tl_hello *hello, tl_spawn_plan *out,
                             tl_error *err);

/* Call it once the player has spawned and has its session. */
void tl_spawn_plan_apply(const tl_spawn_plan *plan, tl_player_session *session);
