#include "formats/yaml/members.h"

static tl_place place_of(const tl_value *value)
{
    return (tl_place){value->line, value->column};
}

static bool is_merge(const tl_member *pair)
{
    return pair->key.kind == TL_PLAIN;
}

/* The maps that a merge key names: one, or a list in which the earlier wins. */
static const tl_value *merged_maps(const tl_member *pair, uint32_t *count)
{
    *count = pair->value.kind == TL_LIST ? pair->value.size : 1;
    return pair->value.kind == TL_LIST ? pair->value.items : &pair->value;
}

static size_t count_merged(tl_source *source, const tl_member *pair)
{
    uint32_t count;
    const tl_value *maps = merged_maps(pair, &count);
    size_t members = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (maps[i].kind == TL_MAP)
            members += maps[i].size;
        else
            tl_source_fault(source, place_of(&maps[i]), TL_ERR_MALFORMED,
                            "\"<<\" merges a map or a list of maps, as in <<: *name");
    }
    return members;
}

/* Gives the key to `member` unless an earlier one has it. Returns its owner; NULL without memory.
 */
static const tl_member *claim(tl_name_index *keys, const tl_member *member)
{
    tl_name_slot *slot = tl_name_index_claim(keys, member->key.text);
    if (slot && !slot->name)
        *slot = (tl_name_slot){member->key.text, (void *)member};
    return slot ? slot->meaning : NULL;
}

static bool merge(tl_name_index *keys, const tl_member *pair, tl_member *members, uint32_t *size)
{
    uint32_t count;
    const tl_value *maps = merged_maps(pair, &count);
    for (const tl_value *map = maps; map < maps + count; map++) {
        for (uint32_t i = 0; map->kind == TL_MAP && i < map->size; i++) {
            size_t known = keys->count;
            if (!claim(keys, &map->members[i]))
                return false;
            if (keys->count > known)
                members[(*size)++] = map->members[i];
        }
    }
    return true;
}

/* The map's own keys are claimed first, since they win wherever the merge key stands. */
static bool claim_own(tl_source *source, tl_name_index *keys, tl_member *pair)
{
    const tl_member *owner = claim(keys, pair);
    if (owner && owner != pair) {
        tl_source_fault(source, place_of(&pair->key), TL_ERR_MALFORMED,
                        "duplicate key %s: this map already has it at %u:%u%s",
                        tl_quote(pair->key.text).text, owner->key.line, owner->key.column,
                        is_merge(pair) ? "; merge several with <<: [*a, *b]" : "");
        pair->key.kind = TL_NULL;
    }
    return owner != NULL;
}

bool tl_settle_members(tl_source *source, tl_arena *arena, tl_name_index *keys, tl_member *pairs,
                       size_t count, tl_value *map)
{
    tl_name_index_clear(keys);
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        if (!claim_own(source, keys, &pairs[i]))
            return false;
        most += is_merge(&pairs[i]) ? count_merged(source, &pairs[i]) : 1;
    }

    tl_member *members = tl_arena_alloc(arena, most * sizeof *members);
    if (!members)
        return false;
    map->members = members;
    for (size_t i = 0; i < count; i++) {
        if (pairs[i].key.kind == TL_TEXT)
            members[map->size++] = pairs[i];
        else if (is_merge(&pairs[i]) && !merge(keys, &pairs[i], members, &map->size))
            return false;
    }
    return true;
}
