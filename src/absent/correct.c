/* Making a record agree with the `left` that was announced, after a replay that went otherwise. */
#include "absent/parts.h"

static bool is_var_or_tag(const char *path)
{
    return tl_after_prefix(path, TL_VAR_PREFIX) || tl_after_prefix(path, TL_TAG_PREFIX);
}

/* `left` also lists the tags of a token, so a tag counts only if something else has given it. */
static tl_value announced_state(tl_arena *arena, const tl_value *left, const tl_value *replayed,
                                const tl_value *tagged)
{
    tl_value all = tl_flatten_keys(arena, left, NULL), own = tl_map();
    for (uint32_t i = 0; i < all.size; i++) {
        const char *path = all.members[i].key.text, *tag = tl_after_prefix(path, TL_TAG_PREFIX);
        if (!tag || tl_get(replayed, path) || tl_get(tagged, tag))
            tl_map_add(arena, &own, path, all.members[i].value);
    }
    return own;
}

void tl_correct_record(tl_world *world, tl_absent *record, const tl_value *left,
                       const tl_value *tagged)
{
    tl_arena *arena = world->scratch;
    tl_value given = tl_map(), checked;
    tl_map_add(arena, &given, "vars", tl_get(left, "vars") ? *tl_get(left, "vars") : tl_null());
    tl_map_add(arena, &given, "tags", tl_get(left, "tags") ? *tl_get(left, "tags") : tl_null());
    tl_checker checker = tl_checker_for(world, NULL);
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, &given, &checked))
        return;

    tl_parts parts = tl_parts_of(world, record);
    tl_value *overrides = &parts.items[0].overrides;
    tl_value defined = tl_definition_of_absent(world, record);
    tl_value replayed = tl_apply_overrides(arena, &defined, overrides, TL_PLAY_WINS);
    tl_value corrected = announced_state(arena, &checked, &replayed, tagged);
    for (uint32_t i = 0; i < replayed.size; i++)
        if (!is_var_or_tag(replayed.members[i].key.text))
            tl_map_add(arena, &corrected, replayed.members[i].key.text, replayed.members[i].value);
    *overrides = tl_overrides_between(arena, &defined, &corrected);
    tl_parts_store(world, record, parts);
}
