/* Entities as written into a flat list, with their prefabs applied. A few lines of prefabs can
 * stand for billions of entities, so they are measured before any is made. */
#include "level/loader.h"

#include <inttypes.h>
#include <string.h>

static bool is_key(const tl_member *member, const char *key)
{
    return member->key.text[0] == key[0] && strcmp(member->key.text, key) == 0;
}

/* Long texts count for what they take in memory. */
static uint64_t weigh(const tl_value *value)
{
    uint64_t weight = 1 + (value->kind == TL_TEXT ? value->size / 16 : 0);
    for (uint32_t i = 0; i < tl_container_size(value); i++)
        weight += weigh(value->kind == TL_LIST ? &value->items[i] : &value->members[i].value);
    return weight;
}

bool tl_count_expanded_values(tl_level_loader *loading, const tl_value *keys, const tl_value *at)
{
    uint64_t max = tl_max_expansion(tl_limits_of(loading->checker));
    if (loading->values > max)
        return false;
    for (uint32_t i = 0; i < tl_container_size(keys); i++)
        loading->values +=
            is_key(&keys->members[i], "children") ? 1 : weigh(&keys->members[i].value);
    if (loading->values > max)
        tl_checker_fault(
            loading->checker, at, TL_ERR_LIMIT,
            "with their prefabs applied, the entities pass the limit of %" PRIu64 " values", max);
    return loading->values <= max;
}

static const tl_value *children_of(const tl_value *keys, const tl_value *prefab)
{
    const tl_value *own = tl_get(keys, "children");
    return own ? own : tl_get(prefab, "children");
}

/* Adds to `count`. `top` is the entity that a fault is blamed on. */
static bool measure(tl_level_loader *loading, const tl_value *keys, const tl_value *top,
                    unsigned ancestors, uint32_t *count)
{
    uint32_t max = tl_limits_of(loading->checker)->entities;
    if (++*count > max) {
        tl_checker_fault(loading->checker, top, TL_ERR_LIMIT,
                         "this passes the limit of %u entities, children included (--max-entities)",
                         max);
        return false;
    }
    if (ancestors > TL_MAX_HIERARCHY) {
        tl_checker_fault(loading->checker, keys, TL_ERR_LIMIT,
                         "this entity passes the limit of %d ancestors", TL_MAX_HIERARCHY);
        return false;
    }
    const tl_value *prefab = tl_find_prefab(loading, keys), *children = children_of(keys, prefab);
    if (!tl_count_expanded_values(loading, keys, top) ||
        !tl_count_expanded_values(loading, prefab, top))
        return false;
    for (uint32_t i = 0; i < tl_container_size(children); i++)
        if (!measure(loading, &children->items[i], top, ancestors + 1, count))
            return false;
    return true;
}

/* Empty if it has no usable name. */
static const char *full_name(tl_checker *checker, const tl_value *name, const tl_blueprint *parent)
{
    if (!tl_as_text(name) || (parent && parent->name[0] == '\0'))
        return "";
    if (!parent)
        return name->text;
    size_t prefix = strlen(parent->name), size = prefix + 1 + name->size;
    if (size > TL_MAX_NAME) {
        tl_checker_fault(
            checker, name, TL_ERR_LIMIT,
            "with its ancestors' names before it, the name %s passes the limit of %d bytes",
            tl_quote(name->text).text, TL_MAX_NAME);
        return "";
    }
    char *full = tl_arena_alloc(checker->arena, size + 1);
    if (!full)
        return "";
    memcpy(full, parent->name, prefix);
    full[prefix] = '/';
    memcpy(full + prefix + 1, name->text, name->size + 1);
    return full;
}

static bool has_null(const tl_value *map)
{
    for (uint32_t i = 0; i < map->size; i++) {
        const tl_value *value = &map->members[i].value;
        if (value->kind == TL_NULL || (value->kind == TL_MAP && has_null(value)))
            return true;
    }
    return false;
}

static tl_value whole_keys(tl_arena *arena, const tl_value *keys, const tl_value *prefab,
                           const char *name, bool nested)
{
    if (!prefab && !nested && !tl_get(keys, "children") && !has_null(keys))
        return *keys;
    tl_value whole = tl_merge_keys(arena, prefab, keys);
    tl_member *members = (tl_member *)whole.members; /* fresh from the merge, so ours to change */
    uint32_t count = 0;
    for (uint32_t i = 0; i < whole.size; i++) {
        tl_member member = members[i];
        if (is_key(&member, "children") || is_key(&member, "joinable") ||
            (nested && is_key(&member, "parent")))
            continue;
        if (is_key(&member, "name") && member.value.kind == TL_TEXT && name[0] != '\0') {
            member.value.text = name;
            member.value.size = (uint32_t)strlen(name);
        }
        members[count++] = member;
    }
    whole.size = count;
    return whole;
}

static bool is_whole(tl_checker *checker, const tl_blueprint *entity)
{
    uint32_t faults_before = checker->fault_count;
    tl_key_path site = {.checker = checker, .key = entity->name, .is_entity = true};
    tl_check_merged(&site, &tl_entity_keys, &entity->keys);
    return checker->fault_count == 0 ||
           (checker->fault_count == faults_before && !tl_contains_invalid(&entity->keys));
}

static void add(tl_level_loader *loading, const tl_value *keys, uint32_t parent, tl_blueprints *out)
{
    tl_checker *checker = loading->checker;
    const tl_value *prefab = tl_find_prefab(loading, keys), *wanted = tl_get(keys, "prefab");
    const tl_value *children = children_of(keys, prefab);
    const tl_blueprint *above = parent == TL_NO_PARENT ? NULL : &out->items[parent];
    uint32_t index = out->count++;
    tl_blueprint *entity = &out->items[index];
    *entity = (tl_blueprint){.name = full_name(checker, tl_get(keys, "name"), above),
                             .keys = tl_map(),
                             .parent = parent,
                             .has_children = tl_container_size(children) > 0,
                             .faulty = true};
    if (keys->kind != TL_MAP)
        return;
    entity->keys = whole_keys(checker->arena, keys, prefab, entity->name, above);
    /* Without its prefab, there is no telling what else it lacks. */
    if (!wanted || wanted->kind == TL_NULL || (prefab && prefab->kind == TL_MAP))
        entity->faulty =
            !is_whole(checker, entity) || entity->name[0] == '\0' || tl_is_invalid(children);
    entity->faulty |= above && above->faulty;
    for (uint32_t i = 0; i < tl_container_size(children); i++)
        add(loading, &children->items[i], index, out);
}

bool tl_flatten_entities(tl_level_loader *loading, const tl_value *entities, uint32_t count,
                         tl_blueprints *out)
{
    *out = (tl_blueprints){0};
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!measure(loading, &entities[i], &entities[i], 0, &total))
            return false;
    out->items = tl_arena_alloc(loading->checker->arena, total * sizeof *out->items);
    for (uint32_t i = 0; out->items && i < count; i++)
        add(loading, &entities[i], TL_NO_PARENT, out);
    return out->items != NULL;
}

tl_value tl_blueprint_keys_with_shape(tl_arena *arena, const tl_blueprint *blueprint,
                                      bool is_spawned)
{
    tl_value keys = tl_map_copy(arena, &blueprint->keys);
    if ((is_spawned || tl_get(&keys, "interactable")) && !tl_get(&keys, "shape") &&
        !blueprint->has_children)
        tl_map_add(arena, &keys, "shape", tl_text("point"));
    return keys;
}
