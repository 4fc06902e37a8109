/* Everything that Lua can read from a room or do to it. Each read is noted, so that a gate can wait
 * for it to change; see world/watch.h. Only the world's thread calls these. Results are valid until
 * the next command. */
#pragma once

#include "host/host_api.h"
#include "script/script.h"

tl_entity_id tl_room_view_find(const tl_world *world,
                               const char *name);     /* the zero id if unknown */
uint64_t tl_room_view_tick(const tl_world *world);    /* the tick that is running */
double tl_room_view_unix_time(const tl_world *world); /* `time`, if the host has given none */

/* An entity stays visible in the tick that despawns it. After that, its name is NULL. The functions
 * below need a visible entity. */
const char *tl_room_view_name(const tl_world *world, tl_entity_id entity);

const char *tl_room_view_team(const tl_world *world, tl_entity_id entity); /* or NULL */
bool tl_room_view_enabled(const tl_world *world, tl_entity_id entity);
tl_entity_id tl_room_view_parent(const tl_world *world, tl_entity_id entity);
tl_entity_id tl_room_view_carrier(const tl_world *world, tl_entity_id entity);
tl_entity_id tl_room_view_driver(const tl_world *world, tl_entity_id entity);

/* Returns false for an entity that has no position. */
bool tl_room_view_position(const tl_world *world, tl_entity_id entity, tl_vec3 *out);
/* Its forward direction in the world, and the yaw of that. */
tl_vec3 tl_room_view_forward(const tl_world *world, tl_entity_id entity, double *yaw);

/* Vars and tags are sorted. For vars, the zero id is the room. */
const tl_value *tl_room_view_var(const tl_world *world, tl_entity_id entity, const char *name);
tl_value tl_room_view_vars(const tl_world *world, tl_entity_id entity);
bool tl_room_view_has_tag(const tl_world *world, tl_entity_id entity, const char *tag);
tl_texts tl_room_view_tags(const tl_world *world, tl_entity_id entity);

typedef struct tl_occupancy {
    uint32_t all, matching; /* the objects in a trigger, and those of them that have a tag */
} tl_occupancy;

/* The three after this need a trigger. A NULL `tag` matches every object. `object` need not be
 * visible. tl_room_view_count returns false if memory runs out. */
bool tl_room_view_is_trigger(const tl_world *world, tl_entity_id entity);
bool tl_room_view_is_inside(const tl_world *world, tl_entity_id trigger, tl_entity_id object);
bool tl_room_view_count(tl_world *world, tl_entity_id trigger, const char *tag, tl_occupancy *out);
void tl_room_view_each_inside(const tl_world *world, tl_entity_id trigger, const char *tag,
                              tl_entity_visitor *visit, void *context);

/* The state of math.random. It belongs to the room, so that it is saved with the room. */
uint64_t *tl_room_view_random(tl_world *world);

/* Runs one `command{...}`. A failure should raise a Lua error. After TL_ERR_MEMORY or
 * TL_ERR_REACTION_LOOP, the script must end in a way that it cannot catch. */
tl_status tl_room_view_command(tl_world *world, const tl_value *command, tl_error *err);
