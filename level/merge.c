/* Merges a patch into an entity's keys, for prefabs and for `configure`. */
#include "level/loader.h"

/* Returns whether another key in the patch removes this key of the base, as `rot` removes `yaw`. */
static bool is_displaced(const tl_record *record, const tl_value *key, const tl_value *patch)
{
    const tl_field *field = tl_field_find(record, key).field;
    const tl_value *excluded = field ? tl_get(patch, field->excludes) : NULL;
    if (excluded && excluded->kind != TL_NULL)
        return true;
    return tl_get(patch, "shape") && tl_is_dimension(key->text) &&
           !tl_shape_needs(tl_shape_of(patch), key->text);
}

/* What a map holds: the keys of a record, or values under names that the user has chosen. Those
 * values are replaced whole, as vars are, unless they are records, as actions are. */
typedef struct map_type {
    const tl_record *record, *each;
} map_type;

static tl_value merge(tl_arena *arena, map_type type, const tl_value *base, const tl_value *patch);

static tl_value merge_member(tl_arena *arena, map_type type, const tl_value *old,
                             const tl_member *member)
{
    if (member->value.kind != TL_MAP || (!type.record && !type.each))
        return member->value;
    const tl_field *field = type.record ? tl_field_find(type.record, &member->key).field : NULL;
    map_type inner = {.record = field ? field->type->record : type.each};
    if (field && field->type->item)
        inner.each = field->type->item->record;
    tl_value merged = merge(arena, inner, old, &member->value);
    /* An invalid base makes the result invalid, or the base's keys would be reported missing. */
    return tl_is_invalid(old) ? tl_invalid_marker(old) : merged;
}

/* Returns the key's position in the patch, or the patch's size if the key is absent. `index` is
 * filled only for large maps, which are vars. */
static uint32_t find_patch_member(const tl_value *patch, const tl_name_table *index,
                                  const tl_value *key)
{
    if (index->entries.count > 0) {
        uint32_t position = tl_find_name(index, key);
        return position == TL_NAME_NOT_FOUND ? patch->size : position;
    }
    uint32_t position = 0;
    while (position < patch->size && !tl_value_equal(&patch->members[position].key, key))
        position++;
    return position;
}

/* Base keys keep their order. */
static tl_value merge(tl_arena *arena, map_type type, const tl_value *base, const tl_value *patch)
{
    enum { INDEX_THRESHOLD = 16 };
    uint32_t base_size = tl_container_size(base), count = 0;
    tl_member *members = tl_arena_alloc(arena, ((size_t)base_size + patch->size) * sizeof *members);
    bool *applied = tl_arena_zeroed(arena, patch->size);
    if (!members || !applied)
        return tl_map();
    tl_name_table index = {.arena = arena};
    bool is_large = base_size > INDEX_THRESHOLD && patch->size > INDEX_THRESHOLD;
    for (uint32_t i = 0; is_large && i < patch->size; i++)
        tl_name_table_add(&index, patch->members[i].key.text, patch->members[i].key.size, i);

    for (uint32_t i = 0; i < base_size; i++) {
        tl_member member = base->members[i];
        uint32_t position = find_patch_member(patch, &index, &member.key);
        if (position < patch->size) {
            applied[position] = true;
            member.key = patch->members[position].key;
            member.value =
                merge_member(arena, type, &base->members[i].value, &patch->members[position]);
        } else if (type.record && is_displaced(type.record, &member.key, patch)) {
            continue;
        }
        if (member.value.kind != TL_NULL)
            members[count++] = member;
    }
    for (uint32_t i = 0; i < patch->size; i++) {
        const tl_member *member = &patch->members[i];
        if (!applied[i] && member->value.kind != TL_NULL)
            members[count++] = (tl_member){member->key, merge_member(arena, type, NULL, member)};
    }
    return tl_located_at((tl_value){.kind = TL_MAP, .size = count, .members = members}, patch);
}

tl_value tl_merge_keys(tl_arena *arena, const tl_value *base, const tl_value *patch)
{
    tl_value empty = tl_map();
    return merge(arena, (map_type){.record = &tl_entity_keys}, base,
                 patch && patch->kind == TL_MAP ? patch : &empty);
}
