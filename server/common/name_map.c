#include "common/name_map.h"

#include "common/memory.h"

typedef struct entry {
    const char *name;
    void *value;
} entry;

static bool has_name(const void *item, const void *name)
{
    return strcmp(((const entry *)item)->name, name) == 0;
}

static entry *find(const tl_name_map *table, const char *name)
{
    return table->entries.count ? tl_table_find(&table->entries, tl_hash_text(name), has_name, name)
                                : NULL;
}

void *tl_name_map_get(const tl_name_map *table, const char *name)
{
    const entry *found = find(table, name);
    return found ? found->value : NULL;
}

void tl_name_map_put(tl_name_map *table, const char *name, void *value)
{
    entry *found = find(table, name);
    if (!found) {
        found = TL_NEW(entry, 1);
        tl_table_add(tl_aborting_allocator, &table->entries, tl_hash_text(name), found);
    }
    *found = (entry){name, value};
}

void tl_name_map_remove(tl_name_map *table, const char *name)
{
    entry *found = find(table, name);
    if (found)
        tl_table_remove(&table->entries, tl_hash_text(name), found);
    free(found);
}

void tl_name_map_release(tl_name_map *table)
{
    tl_table_free_all(&table->entries);
}
