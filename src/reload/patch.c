/* From an edit of the file to a patch, which leaves alone what the edit did not touch. */
#include "reload/reload.h"

#include <string.h>

static bool differs(const tl_value *before, const tl_value *after, const char *key)
{
    const tl_value *old = tl_get(before, key), *new = tl_get(after, key);
    return old && new ? !tl_value_equal(old, new) : old != new;
}

static bool has_other_shape(const tl_value *one, const tl_value *other)
{
    for (uint32_t i = 0; i < one->size; i++)
        if (tl_is_shape_key(one->members[i].key.text) &&
            differs(one, other, one->members[i].key.text))
            return true;
    return false;
}

/* A shape goes as a whole: half of one would not fit what a `configure` has made of the rest. */
static tl_value difference(tl_arena *arena, const tl_value *before, const tl_value *after)
{
    bool reshaped = has_other_shape(before, after) || has_other_shape(after, before);
    tl_value patch = tl_map();
    for (uint32_t i = 0; i < before->size; i++)
        if (!tl_get(after, before->members[i].key.text))
            tl_map_add(arena, &patch, before->members[i].key.text, tl_null());
    for (uint32_t i = 0; i < after->size; i++) {
        const char *key = after->members[i].key.text;
        const tl_value *old = tl_get(before, key);
        tl_value new = after->members[i].value;
        bool changed = differs(before, after, key) || (reshaped && tl_is_shape_key(key));
        if (changed && old && old->kind == TL_MAP && new.kind == TL_MAP) {
            new = difference(arena, old, &new);
            changed = new.size > 0;
        }
        if (changed)
            tl_map_add(arena, &patch, key, new);
    }
    return patch;
}

static bool is_listed(const tl_value *list, const char *text)
{
    for (uint32_t i = 0; list && i < list->size; i++)
        if (strcmp(list->items[i].text, text) == 0)
            return true;
    return false;
}

/* Tags that it has gained or lost in play stay so. */
static void add_tags(tl_arena *arena, const tl_entity *entity, const tl_edit *edit, tl_value *patch)
{
    const tl_value *before = tl_get(&edit->before, "tags"), *after = tl_get(&edit->after, "tags");
    tl_value tags = tl_list();
    bool changed = false;
    if (entity->traits) {
        TL_EACH (tag, entity->traits->tags) {
            if (is_listed(before, *tag) && !is_listed(after, *tag))
                changed = true;
            else
                tl_list_add(arena, &tags, tl_text(*tag));
        }
    }
    for (uint32_t i = 0; after && i < after->size; i++) {
        if (!is_listed(before, after->items[i].text) && !is_listed(&tags, after->items[i].text)) {
            tl_list_add(arena, &tags, after->items[i]);
            changed = true;
        }
    }
    if (changed)
        tl_map_add(arena, patch, "tags", tags);
}

static void add_pose(tl_arena *arena, const tl_edit *edit, bool upended, tl_value *patch)
{
    const tl_value *before = &edit->before, *after = &edit->after;
    const tl_value *pos = tl_get(after, "pos"), *yaw = tl_get(after, "yaw");
    bool adopted = differs(before, after, "parent");
    if (adopted || differs(before, after, "pos"))
        tl_map_add(arena, patch, "pos", pos ? *pos : tl_vector(arena, (tl_vec3){0}));
    if (!adopted && !(upended && yaw) && !differs(before, after, "yaw") &&
        !differs(before, after, "rot"))
        return;
    if (tl_get(after, "rot"))
        tl_map_add(arena, patch, "rot", *tl_get(after, "rot"));
    else
        tl_map_add(arena, patch, "yaw", yaw ? *yaw : tl_float(0));
}

static bool is_dealt_with_apart(const char *key)
{
    static const char *const keys[] = {"pos", "yaw", "rot", "tags", "vars"};
    for (size_t i = 0; i < TL_COUNT(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* Changing a component must not bring back one that was removed in play. */
static bool was_removed(const tl_entity *entity, const tl_edit *edit, const char *key)
{
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (strcmp(key, tl_component_names[component]) == 0)
            return tl_get(&edit->before, key) && !tl_component_of(entity, component);
    return false;
}

tl_value tl_patch_for(tl_world *world, const tl_entity *entity, const tl_edit *edit, bool upended)
{
    tl_arena *arena = world->scratch;
    tl_value all = difference(arena, &edit->before, &edit->after), patch = tl_map();
    for (uint32_t i = 0; i < all.size; i++) {
        const char *key = all.members[i].key.text;
        if (!is_dealt_with_apart(key) && !was_removed(entity, edit, key))
            tl_map_add(arena, &patch, key, all.members[i].value);
    }
    add_tags(arena, entity, edit, &patch);
    if (!tl_carrier_of(entity))
        add_pose(arena, edit, upended, &patch);
    return patch;
}
