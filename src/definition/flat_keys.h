/* An entity's keys as one flat map, so that two versions can be compared value by value:
 *
 *     {pos: [0, 1, 0], shape: {shape: sphere, radius: 2}, tags.locked: true, vars.gold: 50,
 *      trigger: true, trigger.once: true}
 *
 * A shape stays one value, because mixing two shapes' fields is invalid. The name and parent are
 * left out. Results are in the arena and borrow from the arguments. No state is shared. */
#pragma once

#include "definition/definition.h"

#define TL_VAR_PREFIX "vars."
#define TL_TAG_PREFIX "tags."

static inline bool tl_is_var_or_tag(const char *path)
{
    return tl_after_prefix(path, TL_VAR_PREFIX) || tl_after_prefix(path, TL_TAG_PREFIX);
}

/* The keys must be validated already. If `pose` is NULL, the result has no `pos` or `rot`. */
tl_value tl_flatten_keys(tl_arena *arena, const tl_value *keys, const tl_pose *pose);
tl_value tl_flatten_vars(tl_arena *arena, const tl_value *vars); /* as if they were the only key */
tl_value tl_unflatten_keys(tl_arena *arena, const tl_value *flat);

tl_pose tl_pose_in_keys(tl_arena *arena, const tl_value *keys, tl_up_axis up);

const char *tl_flat_path(tl_arena *arena, const char *prefix, const char *name);

/* Returns the name of the component that a path such as trigger.once belongs to, or NULL. */
const char *tl_component_in_path(const char *path);
