/* Helpers for values and names that several of the simulation's folders use. No state is shared. */
#pragma once

#include "base/array.h"
#include "base/each.h"
#include "base/name_table.h"
#include "formats/packed.h"

/* Adds nothing if the text is NULL. */
static inline void tl_map_add_text(tl_arena *arena, tl_value *map, const char *key,
                                   const char *text)
{
    if (text)
        tl_map_add(arena, map, key, tl_text(text));
}

/* A packed value with its size. Equal values give equal bytes, so it can be a table's key. */
typedef struct tl_packed_key {
    const uint8_t *bytes;
    size_t size;
} tl_packed_key;

static inline tl_packed_key tl_pack_key(tl_arena *arena, const tl_value *value)
{
    uint8_t *bytes = tl_arena_alloc(arena, tl_value_pack(value, NULL));
    return (tl_packed_key){bytes, tl_value_pack(value, bytes)};
}

static inline bool tl_packed_keys_equal(tl_packed_key a, tl_packed_key b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* Maps borrowed names to pointers, in an arena. A zeroed map is empty. */
typedef struct tl_name_map {
    tl_name_table indexes;
    TL_ARRAY(const void *) values;
} tl_name_map;

/* A name that is added twice keeps its first value. */
static inline void tl_name_map_add(tl_arena *arena, tl_name_map *map, const char *name,
                                   const void *value)
{
    map->indexes.arena = arena;
    tl_name_table_add(&map->indexes, name, strlen(name), map->values.count);
    TL_APPEND_IN(arena, map->values) = value;
}

/* Returns NULL if the name is NULL or unknown. */
static inline void *tl_name_map_find(const tl_name_map *map, const char *name)
{
    uint32_t index = name ? tl_name_table_find(&map->indexes, name, strlen(name)) : UINT32_MAX;
    return index < map->values.count ? (void *)map->values.items[index] : NULL;
}
