/* A table from names to pointers, for names that come and go. It starts as zero. */
#pragma once

#include "base/table.h"

typedef struct tl_lookup {
    tl_table entries;
} tl_lookup;

void *tl_lookup_get(const tl_lookup *table, const char *name); /* or NULL */

/* Replaces any value that the name has. The name is borrowed until it is removed. */
void tl_lookup_put(tl_lookup *table, const char *name, void *value);
void tl_lookup_remove(tl_lookup *table, const char *name);
void tl_lookup_release(tl_lookup *table); /* it is empty, and may be used again */
