/* Interest management: which players see which objects, and so hear which events. A host makes a
 * viewer for each player, and after every tick routes that tick's events through it. Nothing here
 * changes the simulation or is saved. Only the thread that owns the world may call these. */
#pragma once

#include "host/host_api.h"

typedef struct tl_viewer tl_viewer;

typedef struct tl_viewer_def {
    const char *name; /* it looks through whichever entity has this name */
    void *owner;      /* for tl_viewer_owner */

    bool is_joining;    /* its entity is about to be spawned at `pos`, with `team` */
    bool has_new_token; /* its entity exists, and is about to get the token's `team` */
    const tl_vec3 *pos; /* or NULL */
    const char *team;   /* or NULL */
} tl_viewer_def;

/* The viewer knows what a snapshot would show now, and hears the events after tl_world_seq. Returns
 * NULL if the world has run out of memory. Destroying a world also frees its viewers. */
tl_viewer *tl_viewer_create(tl_world *world, const tl_viewer_def *def);
void tl_viewer_destroy(tl_world *world, tl_viewer *viewer); /* ignores NULL */
void *tl_viewer_owner(const tl_viewer *viewer);

/* For a client that may not get `appeared` and `disappeared`. Each `enter` and `focus` that those
 * would imply, and each end of one, then has an event of its own. */
void tl_viewer_set_filtered(tl_viewer *viewer, bool is_filtered);

/* Fails in the same way for an entity that the viewer does not see and one that does not exist. */
tl_status tl_viewer_check_name(tl_world *world, const tl_viewer *viewer, const char *name,
                               tl_error *err);

bool tl_viewer_sees(const tl_world *world, const tl_viewer *viewer, tl_entity_id entity);

/* Returns the `carrier`, `mode` and poses of a rider, as the viewer may know them; or an empty map.
 */
tl_value tl_world_ride_of(const tl_world *world, tl_arena *arena, const tl_viewer *viewer,
                          tl_entity_id rider);

/* Returns the room's state after event tl_world_seq, as the `details` of a snapshot. The viewer
 * must have just been created, or be NULL for a backend. The result points into the arena, and into
 * the world until its next command or tick. */
tl_value tl_world_snapshot(tl_world *world, tl_arena *arena, tl_viewer *viewer);

typedef struct tl_event_sink {
    /* `event` is one of the world's, or was made for these viewers and lasts only for the call. */
    void (*send)(void *context, const tl_event *event, tl_viewer *const *viewers, uint32_t count);
    /* Follows the `send` calls for the world's event of this index, even if there were none. */
    void (*event_done)(void *context, size_t index);
    void *context;
    uint64_t kinds; /* TL_EVENT_BIT of each kind that any viewer may want */
} tl_event_sink;

/* Call it once after every tl_world_step. A reply that has a sender goes to no viewer. It fails
 * only if the world runs out of memory, and what the sink has been given must then be discarded. */
tl_status tl_world_route_events(tl_world *world, const tl_event_sink *sink);

/* Visits the objects that moved, were carried or turned after `tick`. With a viewer, it visits only
 * those in view, and also those that have come into view since the last call. */
void tl_world_each_moved(tl_world *world, tl_viewer *viewer, uint64_t tick,
                         tl_entity_visitor *visit, void *context);
