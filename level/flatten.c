/* Flattens entities and their nested children into one list, with prefabs applied. A few lines of
 * prefabs can expand to billions of entities, so a first pass counts them before any is built. */
#include "level/loader.h"

#include <inttypes.h>

static bool is_key(const tl_member *member, const char *key)
{
    return member->key.text[0] == key[0] && strcmp(member->key.text, key) == 0;
}

/* A long text counts as several values, in proportion to its memory. */
static uint64_t count_values(const tl_value *value)
{
    uint64_t count = 1 + (value->kind == TL_TEXT ? value->size / 16 : 0);
    for (uint32_t i = 0; i < tl_container_size(value); i++)
        count += count_values(tl_child_at(value, i));
    return count;
}

bool tl_charge_expansion(tl_level_loader *loader, const tl_value *keys, const tl_value *at)
{
    uint64_t max = tl_max_expansion(tl_limits_of(loader->checker));
    if (loader->values > max)
        return false;
    EACH_MEMBER (member, keys)
        loader->values += is_key(member, "children") ? 1 : count_values(&member->value);
    if (loader->values > max)
        tl_checker_fault(
            loader->checker, at, TL_ERR_LIMIT,
            "with their prefabs applied, the entities pass the limit of %" PRIu64 " values", max);
    return loader->values <= max;
}

static const tl_value *children_of(const tl_value *keys, const tl_value *prefab)
{
    const tl_value *written = tl_get(keys, "children");
    return written ? written : tl_get(prefab, "children");
}

/* Adds the entity and its descendants to `count`, and checks the limits. A fault about the totals
 * is reported at `top_entity`. */
static bool count_entities(tl_level_loader *loader, const tl_value *keys,
                           const tl_value *top_entity, unsigned ancestors, uint32_t *count)
{
    uint32_t max = tl_limits_of(loader->checker)->entities;
    if (++*count > max) {
        tl_checker_fault(loader->checker, top_entity, TL_ERR_LIMIT,
                         "this passes the limit of %u entities, children included (--max-entities)",
                         max);
        return false;
    }
    if (ancestors > TL_MAX_HIERARCHY) {
        tl_checker_fault(loader->checker, keys, TL_ERR_LIMIT,
                         "this entity passes the limit of %d ancestors", TL_MAX_HIERARCHY);
        return false;
    }
    const tl_value *prefab = tl_find_prefab(loader, keys), *children = children_of(keys, prefab);
    if (!tl_charge_expansion(loader, keys, top_entity) ||
        !tl_charge_expansion(loader, prefab, top_entity))
        return false;
    EACH_ITEM (child, children)
        if (!count_entities(loader, child, top_entity, ancestors + 1, count))
            return false;
    return true;
}

/* Returns a name such as "ann/hand", or "" if the entity has no valid name. */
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
    EACH_MEMBER (member, map)
        if (member->value.kind == TL_NULL || has_null(&member->value))
            return true;
    return false;
}

/* Returns the entity keys with the prefab applied and the full name set. It drops `children`,
 * `joinable`, and a nested child's `parent`, which are not needed after flattening. */
static tl_value final_keys(tl_arena *arena, const tl_value *keys, const tl_value *prefab,
                           const char *name, bool nested)
{
    if (!prefab && !nested && !tl_get(keys, "children") && !has_null(keys))
        return *keys;
    tl_value merged = tl_merge_keys(arena, prefab, keys);
    tl_member *members = (tl_member *)merged.members; /* The merge has just allocated these. */
    uint32_t count = 0;
    for (uint32_t i = 0; i < merged.size; i++) {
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
    merged.size = count;
    return merged;
}

static bool check_merged_keys(tl_checker *checker, const tl_blueprint *entity)
{
    uint32_t faults_before = checker->fault_count;
    tl_key_path path = {.checker = checker, .key = entity->name, .is_entity = true};
    tl_check_merged(&path, &tl_entity_keys, &entity->keys);
    return checker->fault_count == 0 ||
           (checker->fault_count == faults_before && !tl_contains_invalid(&entity->keys));
}

static void add_blueprint(tl_level_loader *loader, const tl_value *keys, uint32_t parent,
                          tl_blueprints *out)
{
    tl_checker *checker = loader->checker;
    const tl_value *prefab = tl_find_prefab(loader, keys), *prefab_name = tl_get(keys, "prefab");
    const tl_value *children = children_of(keys, prefab);
    const tl_blueprint *parent_entity = parent == TL_NO_PARENT ? NULL : &out->items[parent];
    uint32_t index = out->count++;
    tl_blueprint *entity = &out->items[index];
    *entity = (tl_blueprint){.name = full_name(checker, tl_get(keys, "name"), parent_entity),
                             .keys = tl_map(),
                             .parent = parent,
                             .has_children = tl_container_size(children) > 0,
                             .faulty = true};
    if (keys->kind != TL_MAP)
        return;
    entity->keys = final_keys(checker->arena, keys, prefab, entity->name, parent_entity);
    /* If the prefab is unknown, missing keys are not reported, since it might have them. */
    if (!prefab_name || prefab_name->kind == TL_NULL || (prefab && prefab->kind == TL_MAP))
        entity->faulty = !check_merged_keys(checker, entity) || entity->name[0] == '\0' ||
                         tl_is_invalid(children);
    entity->faulty |= parent_entity && parent_entity->faulty;
    EACH_ITEM (child, children)
        add_blueprint(loader, child, index, out);
}

bool tl_flatten_entities(tl_level_loader *loader, const tl_value *entities, uint32_t count,
                         tl_blueprints *out)
{
    *out = (tl_blueprints){0};
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!count_entities(loader, &entities[i], &entities[i], 0, &total))
            return false;
    out->items = tl_arena_alloc(loader->checker->arena, total * sizeof *out->items);
    for (uint32_t i = 0; out->items && i < count; i++)
        add_blueprint(loader, &entities[i], TL_NO_PARENT, out);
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
