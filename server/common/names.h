/* A table from names to pointers. It starts as zero. */
#ifndef TL_SERVER_NAMES_H
#define TL_SERVER_NAMES_H

#include <stddef.h>

typedef struct tl_name_table {
    struct tl_name_entry *entries;
    size_t count, capacity;
} tl_name_table;

void *tl_name_table_get(const tl_name_table *table, const char *name); /* or NULL */

/* Replaces any value that the name has. The name is borrowed until it is removed. */
void tl_name_table_put(tl_name_table *table, const char *name, void *value);
void tl_name_table_remove(tl_name_table *table, const char *name);
void tl_name_table_release(tl_name_table *table); /* it is empty, and may be used again */

#endif
