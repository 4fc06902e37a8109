/* Walks a checked value together with its type from the tables. There is no shared state. */
#pragma once

#include "schema/check.h"

typedef void tl_visitor(void *context, const tl_key_path *path, const tl_type *type,
                        const tl_value *value);

/* Visits the value and then everything in it, except nulls and invalid markers. Within a reaction
 * the path's `lua_mode` is TL_LUA_DEFERRED, and a value of any type may be a {lua: ...}. */
void tl_visit(const tl_key_path *path, const tl_type *type, const tl_value *value,
              tl_visitor *visitor, void *context);
