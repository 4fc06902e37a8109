/* Where a player starts, so that leaving and joining again is no way to travel.
 *
 * The world remembers where a player left. How far it may have come since depends on real time,
 * which is kept here, for those whose prefab has a `max_speed` and whose token proves their name.
 */
#pragma once

#include "common/memory.h"
#include "common/name_map.h"
#include "common/speed_limiter.h"
#include "schema/session.h"

struct tl_player_session;
struct tl_room;

/* Starts as zero. Past --max-clients of them, each new one replaces the oldest. */
typedef struct tl_trails {
    tl_name_map by_name;
    TL_ARRAY(struct tl_trail *) ring;
    size_t oldest;
    uint64_t paid_until; /* for those who left before any of these */
} tl_trails;

/* For a stored room, all of whose players have been resting for at least so long. */
void tl_trails_begin(tl_trails *trails, double seconds);
void tl_trails_release(tl_trails *trails);

/* Call it just before the place's entity leaves the world. */
void tl_trail_leave(const struct tl_player_session *place);

typedef struct tl_spawn_plan {
    tl_hello hello; /* with the pose to spawn in */
    tl_speed_limiter pace;
    bool leaves_trail, too_far;
    bool is_placed_by_room; /* that pose is not the one that the client asked for */
} tl_spawn_plan;

tl_spawn_plan tl_trail_pick_up(const struct tl_room *room, const tl_hello *hello);
void tl_trail_go_on(struct tl_player_session *place,
                    const tl_spawn_plan *arrival); /* once it has spawned */
