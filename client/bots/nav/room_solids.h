/* Follows a room's events to know which solids it has: those of the world file that are still
 * enabled, and those that were spawned or configured. The bots of a room share one, on the
 * program's only thread. Bots do not subscribe to positions, so a solid stays where it was last
 * described to one of them. */
#pragma once

#include "base/table.h"
#include "bots/world/model.h"

#include <tripline/event.h>

/* Zero-initialise it, then set `world`. */
typedef struct bot_room_solids {
    bot_world *world;
    uint32_t version;   /* changes whenever the solids do */
    uint32_t listeners; /* bots that receive the room's events */
    bool is_current;    /* A snapshot was applied, and some bot has listened ever since. */
    uint64_t seq;       /* of that snapshot */
    uint64_t tick;      /* of the last event that changed a solid */
    uint64_t seen[256]; /* recent changes by `seq`, so that each is read only once */
    tl_table overrides; /* of the world file's entities */
    TL_ARRAY(struct bot_spawned_solids) spawned;
    bot_solids spawned_index; /* rebuilt on demand; not in an arena */
    uint32_t indexed_version;
} bot_room_solids;

/* Pass it the events of every bot in the room. It applies each one once. */
void bot_room_solids_on_event(bot_room_solids *self, const tl_event *event);
void bot_room_solids_add_listeners(bot_room_solids *self, int change);
void bot_room_solids_clear(bot_room_solids *self); /* frees all changes; `self` stays usable */

static inline bool bot_room_has_solids(const bot_room_solids *self)
{
    return self->world->solids.count > 0 || self->spawned.count > 0;
}

/* Visits each bot_piece of an enabled solid whose bounds overlap the area. */
void bot_room_solids_query(bot_room_solids *self, bot_aabb area, bot_bvh_visitor *visit,
                           void *context);
