/* A hash map from strings to pointers. A zeroed map is empty. Each map belongs to one thread. */
#pragma once

#include "base/table.h"

typedef struct tl_name_map {
    tl_table entries;
} tl_name_map;

void *tl_name_map_get(const tl_name_map *map, const char *name); /* NULL if absent */

/* Replaces any value that the name has. The name is borrowed until it is removed. */
void tl_name_map_put(tl_name_map *map, const char *name, void *value);
void tl_name_map_remove(tl_name_map *map, const char *name);
/* Afterwards the map is empty and may be used again. */
void tl_name_map_release(tl_name_map *map);
