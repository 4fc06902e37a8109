/* Builds a map from the key-value pairs of a YAML mapping. */
#include "base/name_table.h"
#include "level/yaml/source.h"

static bool is_merge(const tl_member *pair)
{
    return pair->key.kind == TL_PLAIN;
}

/* Returns the map or maps that a merge key names. An earlier map takes precedence. */
static const tl_value *merged_maps(const tl_member *pair, uint32_t *count)
{
    *count = pair->value.kind == TL_LIST ? pair->value.size : 1;
    return pair->value.kind == TL_LIST ? pair->value.items : &pair->value;
}

static size_t check_merge_key(tl_yaml_source *source, const tl_member *pair)
{
    uint32_t count;
    const tl_value *maps = merged_maps(pair, &count);
    size_t members = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (maps[i].kind == TL_MAP)
            members += maps[i].size;
        else
            tl_yaml_fault(source, tl_yaml_value_position(&maps[i]), TL_ERR_MALFORMED,
                          "\"<<\" merges a map or a list of maps, as in <<: *name");
    }
    return members;
}

static void merge(tl_name_table *keys, const tl_member *pair, tl_member *members, uint32_t *size)
{
    uint32_t count;
    const tl_value *maps = merged_maps(pair, &count);
    for (const tl_value *map = maps; map < maps + count; map++) {
        for (uint32_t i = 0; map->kind == TL_MAP && i < map->size; i++) {
            const tl_value *key = &map->members[i].key;
            if (tl_name_table_add(keys, key->text, key->size, 0) == TL_NAME_NOT_FOUND)
                members[(*size)++] = map->members[i];
        }
    }
}

static void drop_duplicate(tl_yaml_source *source, tl_member *pair, const tl_value *first)
{
    tl_yaml_fault(source, tl_yaml_value_position(&pair->key), TL_ERR_MALFORMED,
                  "duplicate key %s: this map already has it at %u:%u%s",
                  tl_quote(first->text).text, first->line, first->column,
                  is_merge(pair) ? "; merge several with <<: [*a, *b]" : "");
    pair->key.kind = TL_NULL;
}

bool tl_yaml_build_map(tl_yaml_source *source, tl_arena *arena, tl_arena *scratch, tl_member *pairs,
                       size_t count, tl_value *map)
{
    /* Keys written in this map are indexed first, because they override keys merged with <<. */
    tl_arena_reset(scratch);
    tl_name_table keys = {.arena = scratch};
    size_t max = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = tl_name_table_add(&keys, pairs[i].key.text, pairs[i].key.size, i);
        if (first != TL_NAME_NOT_FOUND)
            drop_duplicate(source, &pairs[i], &pairs[first].key);
        max += is_merge(&pairs[i]) ? check_merge_key(source, &pairs[i]) : 1;
    }

    tl_member *members = tl_arena_alloc(arena, max * sizeof *members);
    if (!members)
        return false;
    map->members = members;
    for (size_t i = 0; i < count; i++) {
        if (pairs[i].key.kind == TL_TEXT)
            members[map->size++] = pairs[i];
        else if (is_merge(&pairs[i]))
            merge(&keys, &pairs[i], members, &map->size);
    }
    return !tl_arena_failed(scratch);
}
