/* Converts between entities and their keys: the map of properties (`shape`, `tags`, `trigger`...)
 * that a world file, prefab or command gives. This whole folder runs on the world's thread. */
#pragma once

#include "level/level.h"
#include "rules/rules.h"

/* load.c. For a template, `unshared` gets the vars, graphs and entities that other worlds cannot
 * share with this one, which owns that copy. Those worlds pass it to tl_world_load_unshared. */
tl_status tl_world_load(tl_world *world, const tl_value *document, tl_faults *faults,
                        tl_level *unshared, tl_error *err);
tl_status tl_world_load_unshared(tl_world *world, const tl_level *unshared, tl_error *err);

void tl_adopt_level_settings(tl_world *world, const tl_level *level); /* and prefabs */

/* describe.c. An entity's appearance is what a client needs to draw it. */
tl_value tl_current_keys(tl_world *world, const tl_entity *entity, tl_arena *arena);
void tl_add_appearance(tl_world *world, const tl_entity *entity, tl_arena *arena, tl_value *out);
void tl_add_disabled_rows(tl_arena *arena, const tl_entity *entity, tl_value *rows);
void tl_announce_appearance(tl_world *world, tl_event_kind kind, tl_entity *entity);

/* motion_desc.c. An entity with a path and without a `pos` starts at the first point. Only an
 * active motion can be described. */
void tl_default_to_path_start(tl_arena *arena, tl_entity_def *def);
tl_value tl_describe_motion(const tl_world *world, const tl_entity *entity, tl_arena *arena);
