/* A table from names to pointers, for names that come and go. It starts as zero. */
#pragma once

#include "base/table.h"

typedef struct tl_name_map {
    tl_table entries;
} tl_name_map;

void *tl_name_map_get(const tl_name_map *map, const char *name); /* or NULL */

/* Replaces any value that the name has. The name is borrowed until it is removed. */
void tl_name_map_put(tl_name_map *map, const char *name, void *value);
void tl_name_map_remove(tl_name_map *map, const char *name);
void tl_name_map_release(tl_name_map *map); /* it is empty, and may be used again */
