/* Going through a checked value beside its table. */
#pragma once

#include "schema/check.h"

typedef void tl_visitor(void *context, const tl_key_path *site, const tl_type *type,
                        const tl_value *value);

/* Visits the value and then all that it holds, but not nulls or what is at fault. Within a reaction
 * the site's `lua` is TL_LUA_DEFERRED, and a value may be a {lua: ...} whatever its type. */
void tl_visit(const tl_key_path *site, const tl_type *type, const tl_value *value,
              tl_visitor *visitor, void *context);
