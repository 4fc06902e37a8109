#include "definition/overrides.h"

static const tl_value missing = {.kind = TL_NULL};

/* Maps are indexed for lookups, since an entity may have thousands of vars. */
static tl_name_index index_map(tl_arena *arena, const tl_value *map)
{
    tl_name_index index = {0};
    EACH_MEMBER (member, map)
        tl_name_index_add(arena, &index, member->key.text, &member->value);
    return index;
}

static const tl_value *value_at(const tl_name_index *index, const char *path)
{
    const tl_value *value = tl_name_index_find(index, path);
    return value ? value : &missing;
}

static void add_override(tl_arena *arena, tl_value *overrides, const char *path,
                         const tl_value *defined, const tl_value *played)
{
    tl_value *pair = tl_arena_alloc(arena, 2 * sizeof *pair);
    pair[0] = *defined;
    pair[1] = *played;
    tl_map_add(arena, overrides, path, (tl_value){TL_LIST, 2, .items = pair});
}

tl_value tl_overrides_between(tl_arena *arena, const tl_value *from, const tl_value *to)
{
    tl_name_index old = index_map(arena, from), new = index_map(arena, to);
    tl_value overrides = tl_map();
    EACH_MEMBER (member, from)
        if (value_at(&new, member->key.text)->kind == TL_NULL)
            add_override(arena, &overrides, member->key.text, &member->value, &missing);
    EACH_MEMBER (member, to) {
        const tl_value *before = value_at(&old, member->key.text);
        if (!tl_value_equal(before, &member->value))
            add_override(arena, &overrides, member->key.text, before, &member->value);
    }
    return overrides;
}

/* Omits a player's pose, which is remembered separately, and the tags from its token. */
static tl_value flat_keys_now(tl_world *world, const tl_entity *entity)
{
    tl_arena *arena = world->scratch;
    if (!entity) {
        tl_value vars = tl_vars_value(&world->vars), copy = tl_value_copy(arena, &vars);
        return tl_flatten_vars(arena, &copy);
    }
    const tl_player *player = tl_player_of(entity);
    /* For an attached entity, use the local pose that it would have after a `detach`. */
    tl_pose pose = tl_carrier_of(entity) ? tl_pose_relative_to(world, entity, tl_parent_of(entity))
                                         : tl_local_pose(world, entity);
    tl_value keys = tl_current_keys(world, entity, arena);
    tl_value all = tl_flatten_keys(arena, &keys, player ? NULL : &pose), kept = tl_map();
    if (!player)
        return all;
    EACH_MEMBER (member, &all) {
        const char *tag = tl_after_prefix(member->key.text, TL_TAG_PREFIX);
        if (!tag || !tl_atom_set_contains(&player->token_tags, tag))
            tl_map_add(arena, &kept, member->key.text, member->value);
    }
    return kept;
}

/* A var that play has set is an override even if it equals the prefab's, like gold that a player
 * has spent and earned back. */
static tl_value vars_set_in_play(tl_arena *arena, const tl_entity *entity)
{
    const tl_player *player = entity ? tl_player_of(entity) : NULL;
    tl_value overrides = tl_map();
    for (uint32_t i = 0; player && i < player->own_vars.count; i++) {
        const char *name = player->own_vars.items[i];
        const tl_value *value = tl_var_get(&entity->extras->vars, name);
        if (value) {
            tl_value copy = tl_value_copy(arena, value);
            add_override(arena, &overrides, tl_flat_path(arena, TL_VAR_PREFIX, name), &copy, &copy);
        }
    }
    return overrides;
}

static void add_missing(tl_arena *arena, tl_value *overrides, tl_value more)
{
    if (more.size == 0)
        return;
    tl_name_index present = index_map(arena, overrides);
    EACH_MEMBER (member, &more)
        if (value_at(&present, member->key.text)->kind == TL_NULL)
            tl_map_add(arena, overrides, member->key.text, member->value);
}

tl_value tl_overrides_of(tl_world *world, const tl_entity *entity, const tl_value *definition)
{
    tl_arena *arena = world->scratch;
    tl_value now = flat_keys_now(world, entity);
    tl_value overrides = tl_overrides_between(arena, definition, &now);
    add_missing(arena, &overrides, vars_set_in_play(arena, entity));
    add_missing(arena, &overrides, tl_hidden_get(world, entity, TL_HIDDEN_OVERRIDES, arena));
    return overrides;
}

static bool applies(const char *path, const tl_value *override, const tl_value *defined,
                    tl_precedence precedence)
{
    if (override->kind == TL_NULL || strcmp(path, "parent") == 0)
        return false;
    return precedence == TL_PLAY_WINS || tl_is_var_or_tag(path) ||
           (precedence == TL_EDITS_WIN && tl_value_equal(&override->items[0], defined));
}

/* Removes null values, and the keys of components that have been removed. */
static tl_value without_nulls(tl_arena *arena, const tl_value *flat)
{
    tl_name_index all = index_map(arena, flat);
    tl_value kept = tl_map();
    EACH_MEMBER (member, flat) {
        const char *component = tl_component_in_path(member->key.text);
        if (member->value.kind != TL_NULL &&
            (!component || value_at(&all, component)->kind != TL_NULL))
            tl_map_add(arena, &kept, member->key.text, member->value);
    }
    return kept;
}

tl_value tl_apply_overrides(tl_arena *arena, const tl_value *definition, const tl_value *overrides,
                            tl_precedence precedence)
{
    if (overrides->size == 0)
        return *definition;
    tl_name_index defined = index_map(arena, definition), played = index_map(arena, overrides);
    tl_value flat = tl_map();
    EACH_MEMBER (member, definition) {
        const tl_value *override = value_at(&played, member->key.text);
        bool overridden = applies(member->key.text, override, &member->value, precedence);
        tl_map_add(arena, &flat, member->key.text, overridden ? override->items[1] : member->value);
    }
    EACH_MEMBER (override, overrides) {
        if (value_at(&defined, override->key.text)->kind == TL_NULL &&
            applies(override->key.text, &override->value, &missing, precedence))
            tl_map_add(arena, &flat, override->key.text, override->value.items[1]);
    }
    return without_nulls(arena, &flat);
}

static tl_value hidden_among(tl_arena *arena, const tl_value *overrides, const tl_value *definition,
                             const tl_value *result)
{
    tl_value hidden = tl_map();
    if (overrides->size == 0)
        return hidden;
    tl_name_index defined = index_map(arena, definition), now = index_map(arena, result);
    EACH_MEMBER (override, overrides) {
        const char *path = override->key.text;
        if (tl_value_equal(value_at(&defined, path), value_at(&now, path)))
            tl_map_add(arena, &hidden, path, override->value);
    }
    return hidden;
}

static bool differs(const tl_value *before, const tl_value *after, const char *key)
{
    const tl_value *old = tl_get(before, key), *new = tl_get(after, key);
    return old && new ? !tl_value_equal(old, new) : old != new;
}

static bool has_other_shape(const tl_value *one, const tl_value *other)
{
    EACH_MEMBER (member, one)
        if (tl_is_shape_key(member->key.text) && differs(one, other, member->key.text))
            return true;
    return false;
}

/* Returns the patch that turns one map of keys into another. A changed shape is included whole. */
static tl_value patch_between(tl_arena *arena, const tl_value *before, const tl_value *after)
{
    bool reshaped = has_other_shape(before, after) || has_other_shape(after, before);
    tl_value patch = tl_map();
    EACH_MEMBER (member, before)
        if (!tl_get(after, member->key.text))
            tl_map_add(arena, &patch, member->key.text, tl_null());
    EACH_MEMBER (member, after) {
        const char *key = member->key.text;
        const tl_value *old = tl_get(before, key);
        tl_value new = member->value;
        bool changed = differs(before, after, key) || (reshaped && tl_is_shape_key(key));
        if (changed && old && old->kind == TL_MAP && new.kind == TL_MAP) {
            new = patch_between(arena, old, &new);
            changed = new.size > 0;
        }
        if (changed)
            tl_map_add(arena, &patch, key, new);
    }
    return patch;
}

/* Omits vars, which have their own events, and the pose of an attached entity, which stays put. */
static tl_value keys_to_patch(tl_arena *arena, const tl_entity *entity, const tl_value *flat)
{
    tl_value kept = tl_map();
    EACH_MEMBER (member, flat) {
        const char *path = member->key.text;
        bool is_pose = strcmp(path, "pos") == 0 || strcmp(path, "rot") == 0;
        if (!tl_after_prefix(path, TL_VAR_PREFIX) && !(tl_carrier_of(entity) && is_pose))
            tl_map_add(arena, &kept, path, member->value);
    }
    if (tl_player_of(entity)) {
        TL_EACH (tag, tl_player_of(entity)->token_tags) {
            const char *path = tl_flat_path(arena, TL_TAG_PREFIX, *tag);
            if (tl_has_tag(entity, *tag) && !tl_get(flat, path))
                tl_map_add(arena, &kept, path, tl_bool(true));
        }
    }
    return tl_unflatten_keys(arena, &kept);
}

tl_rebase tl_plan_rebase(tl_world *world, const tl_entity *entity, const tl_value *definition,
                         const tl_value *overrides, tl_precedence precedence)
{
    tl_arena *arena = world->scratch;
    tl_value now = flat_keys_now(world, entity);
    tl_value wanted = tl_apply_overrides(arena, definition, overrides, precedence);
    tl_rebase plan = {tl_map(), tl_map(), hidden_among(arena, overrides, definition, &wanted)};

    tl_value changes = tl_overrides_between(arena, &now, &wanted);
    EACH_MEMBER (change, &changes) {
        const char *var = tl_after_prefix(change->key.text, TL_VAR_PREFIX);
        if (var)
            tl_map_add(arena, &plan.vars, var, change->value.items[1]);
    }
    if (changes.size > plan.vars.size) {
        tl_value before = keys_to_patch(arena, entity, &now);
        tl_value after = keys_to_patch(arena, entity, &wanted);
        plan.patch = patch_between(arena, &before, &after);
    }
    return plan;
}

bool tl_record_reparenting(tl_arena *arena, const tl_entity *entity, const char *defined_parent,
                           tl_value *overrides)
{
    if (!tl_get(overrides, "parent") && !tl_has_parent_named(entity, defined_parent))
        add_override(arena, overrides, "parent", &missing, &missing);
    return tl_get(overrides, "parent");
}

bool tl_overrides_are_valid(tl_world *world, const tl_value *overrides)
{
    EACH_MEMBER (override, overrides) {
        if (override->value.kind != TL_LIST || override->value.size != 2 ||
            strlen(override->key.text) != override->key.size)
            return false;
    }
    tl_value none = tl_map(), checked;
    tl_value flat = tl_apply_overrides(world->scratch, &none, overrides, TL_DEFINITION_WINS);
    tl_value keys = tl_unflatten_keys(world->scratch, &flat);
    tl_checker checker = tl_checker_for(world, NULL);
    return tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, &keys, &checked);
}
