/* Where players with a `max_speed` have left their room, so that leaving and joining again is no
 * way to travel. Only a name that a token proves is worth remembering. */
#ifndef TL_TRAILS_H
#define TL_TRAILS_H

#include "access/pace.h"
#include "common/lookup.h"
#include "common/memory.h"
#include "schema/session.h"

struct tl_place;
struct tl_room;

/* Starts as zero. Past --max-clients of them, each new one replaces the oldest. */
typedef struct tl_trails {
    tl_lookup by_name;
    TL_ARRAY(struct tl_trail *) ring;
    size_t oldest;
} tl_trails;

void tl_trails_release(tl_trails *trails);

/* Call it just before the place's entity leaves the world. */
void tl_trail_leave(const struct tl_place *place);

typedef struct tl_arrival {
    tl_hello hello; /* with the position to spawn at */
    tl_pace pace;
    bool leaves_trail, too_far;
} tl_arrival;

tl_arrival tl_trail_pick_up(const struct tl_room *room, const tl_hello *hello);
void tl_trail_go_on(struct tl_place *place, const tl_arrival *arrival); /* once it has spawned */

#endif
