#include "definition/flat_keys.h"

#include "schema/fields.h"

/* The entity keys whose contents are flattened entry by entry. The components come first. Those
 * before VARS also have a flat key of their own, because they can be removed as a whole. */
enum { MOTION = TL_COMPONENT_COUNT, VARS, CONNECTORS, ACTIONS, TAGS, GROUP_COUNT };

static const struct {
    const char *key, *prefix;
} groups[GROUP_COUNT] = {
    [TL_TRIGGER] = {"trigger", "trigger."},
    [TL_INTERACTOR] = {"interactor", "interactor."},
    [TL_INTERACTABLE] = {"interactable", "interactable."},
    [TL_CONTROLLER] = {"controller", "controller."},
    [MOTION] = {"motion", "motion."},
    [ACTIONS] = {"actions", "actions."},
    [VARS] = {"vars", TL_VAR_PREFIX},
    [CONNECTORS] = {"connectors", "connectors."},
    [TAGS] = {"tags", TL_TAG_PREFIX},
};

static int group_named(const char *key)
{
    int group = 0;
    while (group < GROUP_COUNT && strcmp(key, groups[group].key) != 0)
        group++;
    return group;
}

static int group_of_path(const char *path)
{
    int group = 0;
    while (group < GROUP_COUNT && !tl_after_prefix(path, groups[group].prefix))
        group++;
    return group;
}

const char *tl_component_in_path(const char *path)
{
    int group = group_of_path(path);
    return group < VARS ? groups[group].key : NULL;
}

const char *tl_flat_path(tl_arena *arena, const char *prefix, const char *name)
{
    size_t first = strlen(prefix), second = strlen(name) + 1;
    char *path = memcpy(tl_arena_alloc(arena, first + second), prefix, first + 1);
    memcpy(path + first, name, second);
    return path;
}

/* A running entity always has `enabled` and `id`, but a file omits their defaults. */
static bool is_explicit_default(const tl_record *record, const tl_member *member)
{
    if (strcmp(member->key.text, "enabled") == 0)
        return member->value.boolean;
    return strcmp(member->key.text, "id") == 0 &&
           tl_as_number(&member->value, 0) ==
               tl_field_find(record, &member->key).field->default_number;
}

static void flatten_group(tl_arena *arena, int group, const tl_value *value, tl_value *flat)
{
    const char *prefix = groups[group].prefix;
    bool is_component = group < TL_COMPONENT_COUNT;
    if (group < VARS)
        tl_map_add(arena, flat, groups[group].key, tl_bool(true));
    EACH_ITEM (tag, group == TAGS ? value : NULL)
        tl_map_add(arena, flat, tl_flat_path(arena, prefix, tag->text), tl_bool(true));
    EACH_MEMBER (member, value)
        if (!is_component || !is_explicit_default(tl_component_keys[group], member))
            tl_map_add(arena, flat, tl_flat_path(arena, prefix, member->key.text), member->value);
}

static bool is_left_out(const tl_member *member)
{
    const char *key = member->key.text;
    return tl_is_one_of(key, "name", "parent", "children") ||
           tl_is_one_of(key, "pos", "yaw", "rot") || strcmp(key, "transient") == 0 ||
           is_explicit_default(&tl_entity_keys, member);
}

tl_value tl_flatten_keys(tl_arena *arena, const tl_value *keys, const tl_pose *pose)
{
    tl_value flat = tl_map(), shape = tl_map();
    EACH_MEMBER (member, keys) {
        int group = group_named(member->key.text);
        if (group < GROUP_COUNT)
            flatten_group(arena, group, &member->value, &flat);
        else if (!is_left_out(member))
            tl_map_add(arena, tl_is_shape_key(member->key.text) ? &shape : &flat, member->key.text,
                       member->value);
    }
    if (shape.size > 0)
        tl_map_add(arena, &flat, "shape", shape);
    if (pose) {
        tl_map_add(arena, &flat, "pos", tl_vector(arena, pose->pos));
        tl_map_add(arena, &flat, "rot", tl_quat_to_value(arena, pose->rot));
    }
    return flat;
}

tl_value tl_flatten_vars(tl_arena *arena, const tl_value *vars)
{
    tl_value flat = tl_map();
    flatten_group(arena, VARS, vars, &flat);
    return flat;
}

static bool is_alphabetical(const void *a, const void *b)
{
    return strcmp(((const tl_member *)a)->key.text, ((const tl_member *)b)->key.text) < 0;
}

static tl_value tags_in_order(tl_arena *arena, tl_value set)
{
    tl_sort(arena, (tl_member *)set.members, set.size, sizeof *set.members, is_alphabetical);
    tl_value tags = tl_list();
    EACH_MEMBER (tag, &set)
        tl_list_add(arena, &tags, tag->key);
    return tags;
}

tl_value tl_unflatten_keys(tl_arena *arena, const tl_value *flat)
{
    tl_value keys = tl_map(), maps[GROUP_COUNT];
    for (int group = 0; group < GROUP_COUNT; group++)
        maps[group] = tl_map();
    EACH_MEMBER (member, flat) {
        const char *path = member->key.text;
        const tl_value *value = &member->value;
        int group = group_of_path(path);
        if (group < GROUP_COUNT)
            tl_map_add(arena, &maps[group], path + strlen(groups[group].prefix), *value);
        else if (strcmp(path, "shape") == 0 && value->kind == TL_MAP)
            tl_map_add_all(arena, &keys, value);
        else if (group_named(path) == GROUP_COUNT)
            tl_map_add(arena, &keys, path, *value);
    }
    maps[TAGS] = tags_in_order(arena, maps[TAGS]);
    for (int group = 0; group < GROUP_COUNT; group++)
        if (group < VARS ? tl_get(flat, groups[group].key) != NULL : maps[group].size > 0)
            tl_map_add(arena, &keys, groups[group].key, maps[group]);
    return keys;
}

tl_pose tl_pose_in_keys(tl_arena *arena, const tl_value *keys, tl_up_axis up)
{
    tl_entity_def def;
    tl_read_struct(&tl_entity_keys, keys, &def, arena);
    tl_default_to_path_start(arena, &def);
    return (tl_pose){def.pos, tl_quat_from_orientation(&def.orientation, up)};
}
