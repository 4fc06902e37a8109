/* Laying a patch over an entity's keys. */
#include "level/loader.h"

#include <string.h>

/* Whether a key of the base must go because of another key in the patch. */
static bool is_displaced(const tl_record *record, const tl_value *key, const tl_value *patch)
{
    const tl_field *field = tl_field_find(record, key).field;
    const tl_value *rival = field ? tl_get(patch, field->excludes) : NULL;
    if (rival && rival->kind != TL_NULL)
        return true;
    return tl_get(patch, "shape") && tl_is_dimension(key->text) &&
           !tl_shape_needs(tl_shape_of(patch), key->text);
}

static tl_value merge(tl_arena *arena, const tl_record *record, const tl_value *base,
                      const tl_value *patch);

static tl_value merge_member(tl_arena *arena, const tl_record *record, const tl_value *old,
                             const tl_member *member)
{
    if (member->value.kind != TL_MAP || !record)
        return member->value;
    const tl_field *field = tl_field_find(record, &member->key).field;
    tl_value merged = merge(arena, field ? field->type->record : NULL, old, &member->value);
    /* What it lacks may have been in the faulty one. */
    return tl_is_invalid(old) ? tl_invalid_marker(old) : merged;
}

/* Vars can be many, and then get an index. Returns the patch's size if it lacks the key. */
static uint32_t place_in(const tl_value *patch, const tl_name_table *index, const tl_value *key)
{
    if (index->entries.count > 0) {
        uint32_t place = tl_find_name(index, key);
        return place == TL_NAME_NOT_FOUND ? patch->size : place;
    }
    uint32_t place = 0;
    while (place < patch->size && !tl_value_equal(&patch->members[place].key, key))
        place++;
    return place;
}

/* `record` is NULL for maps whose keys are the user's own. The base's keys keep their order. */
static tl_value merge(tl_arena *arena, const tl_record *record, const tl_value *base,
                      const tl_value *patch)
{
    enum { FEW = 16 };
    uint32_t base_size = tl_container_size(base), count = 0;
    tl_member *members = tl_arena_alloc(arena, ((size_t)base_size + patch->size) * sizeof *members);
    bool *applied = tl_arena_alloc(arena, patch->size);
    if (!members || !applied)
        return tl_map();
    memset(applied, 0, patch->size);
    tl_name_table index = {.arena = arena};
    for (uint32_t i = 0; base_size > FEW && patch->size > FEW && i < patch->size; i++)
        tl_name_table_add(&index, patch->members[i].key.text, patch->members[i].key.size, i);

    for (uint32_t i = 0; i < base_size; i++) {
        tl_member member = base->members[i];
        uint32_t place = place_in(patch, &index, &member.key);
        if (place < patch->size) {
            applied[place] = true;
            member.key = patch->members[place].key;
            member.value =
                merge_member(arena, record, &base->members[i].value, &patch->members[place]);
        } else if (record && is_displaced(record, &member.key, patch)) {
            continue;
        }
        if (member.value.kind != TL_NULL)
            members[count++] = member;
    }
    for (uint32_t i = 0; i < patch->size; i++) {
        const tl_member *member = &patch->members[i];
        if (!applied[i] && member->value.kind != TL_NULL)
            members[count++] = (tl_member){member->key, merge_member(arena, record, NULL, member)};
    }
    return (tl_value){.kind = TL_MAP,
                      .size = count,
                      .members = members,
                      .line = patch->line,
                      .column = patch->column};
}

tl_value tl_merge_keys(tl_arena *arena, const tl_value *base, const tl_value *patch)
{
    tl_value nothing = tl_map();
    return merge(arena, &tl_entity_keys, base, patch && patch->kind == TL_MAP ? patch : &nothing);
}
