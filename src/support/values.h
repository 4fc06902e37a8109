/* Helpers for values and names that several of the simulation's folders use. No state is shared. */
#pragma once

#include "base/array.h"
#include "base/each.h"
#include "base/name_table.h"
#include "formats/packed.h"

static inline void tl_map_add_text(tl_arena *arena, tl_value *map, const char *key,
                                   const char *text)
{
    if (text)
        tl_map_add(arena, map, key, tl_text(text));
}

/* A packed value with its size. Equal values give equal bytes, so it can be a hash key. */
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

/* Maps borrowed names to pointers, in an arena. A zeroed index is empty. */
typedef struct tl_name_index {
    tl_name_table indexes;
    TL_ARRAY(const void *) values;
} tl_name_index;

/* A name that is added twice keeps its first value. */
static inline void tl_name_index_add(tl_arena *arena, tl_name_index *names, const char *name,
                                     const void *value)
{
    names->indexes.arena = arena;
    tl_name_table_add(&names->indexes, name, strlen(name), names->values.count);
    TL_APPEND_IN(arena, names->values) = value;
}

/* Returns NULL if the name is NULL or unknown. */
static inline void *tl_name_index_find(const tl_name_index *names, const char *name)
{
    uint32_t index = name ? tl_name_table_find(&names->indexes, name, strlen(name)) : UINT32_MAX;
    return index < names->values.count ? (void *)names->values.items[index] : NULL;
}
