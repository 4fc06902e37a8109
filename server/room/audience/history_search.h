/* Answers the `history` command. Only the room worker's thread uses this. */
#pragma once

#include "room/core/room.h"

/* Reads the room's history from newer events to older ones, and returns the fields of the `result`.
 * It stops after about a millisecond of work, with a `cursor`. The result borrows from the arena.
 */
tl_value tl_history_search(const tl_room *room, const tl_history_query *query, tl_arena *arena);
