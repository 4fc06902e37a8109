/* All that Lua may see of a room, or do to it. What is returned lasts until the next command. */
#pragma once

#include "host/host_api.h"
#include "script/script.h"

typedef struct tl_entity_view {
    const char *name;
    tl_vec3 pos;
    bool placed, enabled;
    tl_entity_id parent;
    tl_value vars;           /* a map, sorted by key */
    const char *const *tags; /* sorted */
    uint32_t tag_count;
} tl_entity_view;

/* What was despawned in this tick can still be seen; after that this is false. */
bool tl_view_entity(const tl_world *world, tl_entity_id entity, tl_entity_view *out);
tl_value tl_view_vars(const tl_world *world);
uint64_t tl_view_tick(const tl_world *world); /* the one that is running */
bool tl_view_is_trigger(const tl_world *world, tl_entity_id entity);

/* The state behind math.random. It is the room's, so that saving a room saves it. */
uint64_t *tl_view_random(tl_world *world);

/* Runs one `command{...}`. On failure the script should end with this error; after TL_ERR_MEMORY
 * and TL_ERR_REACTION_LOOP it must, in a way that it cannot catch. */
tl_status tl_view_command(tl_world *world, const tl_value *command, tl_error *err);
