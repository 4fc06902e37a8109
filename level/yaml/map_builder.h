/* From the pairs that a YAML map was written with to its members. */
#pragma once

#include "level/yaml/source.h"

/* Reports repeated keys, and applies each merge key, which is a pair whose key is still TL_PLAIN.
 * `scratch` is reset. False when memory runs out. */
bool tl_yaml_build_map(tl_yaml_source *source, tl_arena *arena, tl_arena *scratch, tl_member *pairs,
                       size_t count, tl_value *map);
