#include "common/name_map.h"

#include "common/memory.h"

typedef struct map_entry {
    const char *name;
    void *value;
} map_entry;

static bool has_name(const void *item, const void *name)
{
    return strcmp(((const map_entry *)item)->name, name) == 0;
}

static map_entry *find(const tl_name_map *map, const char *name)
{
    return map->entries.count ? tl_table_find(&map->entries, tl_hash_text(name), has_name, name)
                              : NULL;
}

void *tl_name_map_get(const tl_name_map *map, const char *name)
{
    const map_entry *found = find(map, name);
    return found ? found->value : NULL;
}

void tl_name_map_put(tl_name_map *map, const char *name, void *value)
{
    map_entry *found = find(map, name);
    if (!found) {
        found = TL_NEW(map_entry, 1);
        tl_table_add(tl_aborting_allocator, &map->entries, tl_hash_text(name), found);
    }
    *found = (map_entry){name, value};
}

void tl_name_map_remove(tl_name_map *map, const char *name)
{
    map_entry *found = find(map, name);
    if (found)
        tl_table_remove(&map->entries, tl_hash_text(name), found);
    free(found);
}

void tl_name_map_release(tl_name_map *map)
{
    tl_table_free_all(&map->entries);
}
