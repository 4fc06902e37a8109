/* Reads Tiled's custom properties. No shared state. */
#pragma once

#include "import/model/objects.h"
#include "import/tiled/templates.h"

/* Returns a map of the object's properties as they are written. One that overrides another comes
 * before it. */
tl_value tl_tiled_raw_properties(tl_import_ctx *ctx, const tl_tiled_object *object);

/* Returns a map of those of the properties that refer to an object, with the id in each. */
tl_value tl_tiled_references(tl_import_ctx *ctx, const tl_tiled_object *object);

/* Adds the properties of `owner`, which may be NULL. `names` has the entity name for each object
 * id, for the properties that refer to an object. */
void tl_tiled_add_properties(tl_import_ctx *ctx, const tl_ordered_map *names, const tl_value *owner,
                             tl_value *properties);
