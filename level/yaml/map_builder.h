/* Builds a map from the key-value pairs of a YAML mapping. There is no shared state. */
#pragma once

#include "level/yaml/source.h"

/* Reports duplicate keys and applies merge keys (<<). A merge key is the only key that is still a
 * TL_PLAIN. This resets `scratch`, and returns false if memory runs out. */
bool tl_yaml_build_map(tl_yaml_source *source, tl_arena *arena, tl_arena *scratch, tl_member *pairs,
                       size_t count, tl_value *map);
