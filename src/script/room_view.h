/* Everything that Lua can read from a room or do to it. Only the world's thread calls these.
 * Results are valid until the next command. */
#pragma once

#include "host/host_api.h"
#include "script/script.h"

typedef struct tl_entity_view {
    const char *name, *team; /* `team` may be NULL */
    tl_vec3 pos;
    bool placed, enabled;
    tl_entity_id parent, carrier;
    tl_value vars;           /* a map, sorted by key */
    const char *const *tags; /* sorted */
    uint32_t tag_count;
} tl_entity_view;

/* An entity stays visible in the tick that despawns it. After that, this returns false. */
bool tl_view_entity(const tl_world *world, tl_entity_id entity, tl_entity_view *out);
/* Its forward direction in the world, and the yaw of that. The entity must be visible. */
tl_vec3 tl_view_forward(const tl_world *world, tl_entity_id entity, double *yaw);
tl_entity_id tl_view_driver(const tl_world *world, tl_entity_id entity); /* likewise */
tl_value tl_view_vars(const tl_world *world);
uint64_t tl_view_tick(const tl_world *world); /* the tick that is running */
bool tl_view_is_trigger(const tl_world *world, tl_entity_id entity);

/* The state of math.random. It belongs to the room, so that it is saved with the room. */
uint64_t *tl_view_random(tl_world *world);

/* Runs one `command{...}`. A failure should raise a Lua error. After TL_ERR_MEMORY or
 * TL_ERR_REACTION_LOOP, the script must end in a way that it cannot catch. */
tl_status tl_view_command(tl_world *world, const tl_value *command, tl_error *err);
