/* Finds references to entities, prefabs, tags and layers that nothing in the file defines. One pass
 * collects the names that the file can create, and a second checks each reference. Both walk the
 * file as written, so a prefab is visited only once. */
#include "level/loader.h"

/* The tags, or the layers, that some entity has or can be given. */
typedef struct known_names {
    tl_name_table names;
    bool has_computed_name; /* Lua computes one of the names, so any name may occur */
} known_names;

typedef struct reference_checker {
    tl_level_loader *loader;
    bool knows_entities, knows_prefabs; /* false if a fault has hidden some of their names */
    tl_name_table spawned;              /* the entity names that reactions may spawn */
    known_names tags, layers;
    tl_graph_index graphs;
    tl_reaction_effects effects;
} reference_checker;

static void add_name(tl_name_table *table, const char *text, size_t size)
{
    tl_name_table_add(table, text, size, 0);
}

/* A script's commands cannot be known without running it, so any of its string literals is assumed
 * to be a tag, a layer or, if the script spawns, an entity name. */
static void collect_from_script(reference_checker *refs, const char *source)
{
    bool spawns = strstr(source, "spawn") || strstr(source, "sweep");
    refs->effects.may_reconfigure |= spawns || strstr(source, "configure");
    refs->effects.may_send_stay |= strstr(source, "stay") != NULL;
    for (const char *at = strpbrk(source, "\"'"); at; at = strpbrk(at + 1, "\"'")) {
        size_t size = strcspn(at + 1, "\"'\n");
        const char *word = size <= TL_MAX_NAME && at[1 + size] == *at
                               ? tl_arena_text(refs->spawned.arena, at + 1, size)
                               : NULL;
        if (!word)
            continue;
        add_name(&refs->tags.names, word, size);
        add_name(&refs->layers.names, word, size);
        if (spawns)
            add_name(&refs->spawned, word, size);
    }
}

static void collect_from_action(reference_checker *refs, const tl_value *action)
{
    tl_op op = tl_op_of(action);
    const tl_value *name = tl_get(action, "name");
    if ((op == TL_OP_SPAWN || op == TL_OP_SWEEP) && tl_as_text(name))
        add_name(&refs->spawned, name->text, name->size);
    refs->effects.may_send_stay |= op == TL_OP_STAY;
    refs->effects.may_reconfigure |= op == TL_OP_CONFIGURE || op == TL_OP_COUNT ||
                                     (op == TL_OP_SPAWN && tl_get(action, "parent"));
}

static void collect_names(void *context, const tl_key_path *path, const tl_type *type,
                          const tl_value *value)
{
    (void)path;
    reference_checker *refs = context;
    tl_meaning meaning = type->item && value->kind == TL_MAP ? type->item->meaning : type->meaning;
    if (meaning == TL_MEANS_TAG_GIVEN || meaning == TL_MEANS_LAYER_GIVEN) {
        known_names *known = meaning == TL_MEANS_TAG_GIVEN ? &refs->tags : &refs->layers;
        if (value->kind == TL_TEXT)
            add_name(&known->names, value->text, value->size);
        else
            known->has_computed_name = true;
    } else if (type->form == TL_FORM_ACTION) {
        collect_from_action(refs, value);
    } else if (type == &tl_script_type && value->kind == TL_TEXT) {
        collect_from_script(refs, value->text);
    }
}

/* Returns whether a reaction spawns this entity, or one that could have it as a nested child. */
static bool may_be_spawned(const reference_checker *refs, const tl_value *name)
{
    for (uint32_t size = 1; size <= name->size; size++)
        if ((size == name->size || name->text[size] == '/') &&
            tl_name_table_find(&refs->spawned, name->text, size) != TL_NAME_NOT_FOUND)
            return true;
    return false;
}

static void check_entity_name(reference_checker *refs, const tl_key_path *path,
                              const tl_value *name)
{
    tl_level_loader *loader = refs->loader;
    bool in_reaction = path->lua_mode == TL_LUA_DEFERRED;
    bool needed_at_start =
        !in_reaction && path->parent->is_entity && strcmp(path->key, "parent") == 0;
    if (name->text[0] == '$' && !in_reaction)
        tl_report_mismatch(path, name, "an entity's name: only reactions know $self and the like");
    if (name->text[0] == '$' || !refs->knows_entities ||
        tl_find_name(&loader->entity_index, name) != TL_NAME_NOT_FOUND ||
        (!needed_at_start && may_be_spawned(refs, name)))
        return;
    const char *nearest = tl_suggest_name(loader, &loader->entity_index, name->text);
    if (!nearest && !needed_at_start)
        nearest = tl_suggest_name(loader, &refs->spawned, name->text);
    tl_quoted quoted = tl_quote(name->text);
    if (in_reaction)
        tl_report_fault(
            path, name, TL_ERR_UNKNOWN_ENTITY,
            "is %s, but no entity has that name%s (for one that a backend spawns, write "
            "{lua: '%s'})",
            quoted.text, tl_did_you_mean(nearest).text, quoted.text);
    else
        tl_report_fault(path, name, TL_ERR_UNKNOWN_ENTITY, "is %s, but no entity has that name%s",
                        quoted.text, tl_did_you_mean(nearest).text);
}

/* A backend can assign any tag or layer. So an unknown one gets a warning only if it looks like a
 * typo, or if the file has prefabs and still nothing can pass the filter. */
static void check_filter_names(reference_checker *refs, tl_meaning meaning, const tl_value *names,
                               uint32_t count)
{
    tl_level_loader *loader = refs->loader;
    const known_names *known = meaning == TL_MEANS_TAG_WANTED ? &refs->tags : &refs->layers;
    bool may_pass = loader->prefabs.size == 0;
    for (uint32_t i = 0; i < count; i++)
        may_pass |=
            names[i].kind != TL_TEXT || tl_find_name(&known->names, &names[i]) != TL_NAME_NOT_FOUND;
    for (const tl_value *name = names; !known->has_computed_name && name < names + count; name++) {
        if (name->kind != TL_TEXT || tl_find_name(&known->names, name) != TL_NAME_NOT_FOUND)
            continue;
        const char *nearest = tl_suggest_name(loader, &known->names, name->text);
        if (nearest || !may_pass)
            tl_checker_warn(loader->checker, name,
                            "nothing in this file has or gets the %s %s, so it never matches "
                            "unless a backend gives it%s",
                            known == &refs->tags ? "tag" : "layer", tl_quote(name->text).text,
                            tl_did_you_mean(nearest).text);
    }
}

static bool is_filter(const tl_type *type)
{
    return type && (type->meaning == TL_MEANS_TAG_WANTED || type->meaning == TL_MEANS_LAYER_WANTED);
}

static bool has_lua(const tl_value *value)
{
    for (uint32_t i = 0; i < tl_container_size(value); i++)
        if (has_lua(tl_child_at(value, i)))
            return true;
    return tl_inline_lua_source(value);
}

static tl_value with_name(tl_arena *arena, const tl_value *keys, const char *name)
{
    tl_value named = TL_MAP_OF(arena, {"name", tl_text(name)});
    tl_map_add_all(arena, &named, (tl_value[]){tl_map_without(arena, keys, "name")});
    return tl_located_at(named, keys);
}

static void check_action(reference_checker *refs, const tl_key_path *path, const tl_value *action)
{
    tl_op op = tl_op_of(action);
    if (op == TL_OP_EVALUATE || op == TL_OP_RESET_GATE)
        tl_check_graph_command(refs->loader, &refs->graphs, path, action);
    if (op != TL_OP_SPAWN)
        return;
    tl_value keys = with_name(refs->loader->checker->arena, action, "spawn");
    if (!has_lua(&keys))
        tl_check_spawn_keys(refs->loader, &keys);
}

static void check_name(reference_checker *refs, const tl_key_path *path, tl_meaning meaning,
                       const tl_value *name)
{
    if (meaning == TL_MEANS_ENTITY)
        check_entity_name(refs, path, name);
    else if (meaning == TL_MEANS_PREFAB && refs->knows_prefabs &&
             tl_find_name(&refs->loader->prefab_index, name) == TL_NAME_NOT_FOUND)
        tl_report_unknown_prefab(refs->loader, path, name);
}

static void check_references(void *context, const tl_key_path *path, const tl_type *type,
                             const tl_value *value)
{
    reference_checker *refs = context;
    if (is_filter(type) && path->key)
        check_filter_names(refs, type->meaning, value, 1);
    else if (is_filter(type->item) && value->kind == TL_LIST && value->size > 0)
        check_filter_names(refs, type->item->meaning, value->items, value->size);
    else if (value->kind == TL_TEXT)
        check_name(refs, path, type->meaning, value);
    else if (type->form == TL_FORM_ACTION)
        check_action(refs, path, value);
    else if (type->form == TL_FORM_LIST && value->size == 0 && path->lua_mode == TL_LUA_AS_DATA &&
             path->key && strcmp(path->key, "layers") == 0)
        tl_checker_warn(
            refs->loader->checker, value,
            "%s.layers is empty, so it never sees anything; leave it out to see all layers",
            path->parent->key);
}

tl_reaction_effects tl_check_references(tl_level_loader *loader, const tl_value *world,
                                        bool knows_entities)
{
    tl_name_table empty = {.arena = loader->checker->arena};
    reference_checker refs = {.loader = loader,
                              .knows_entities = knows_entities,
                              .knows_prefabs = !tl_is_invalid(tl_get(world, "prefabs")),
                              .spawned = empty,
                              .tags.names = empty,
                              .layers.names = empty,
                              .graphs = tl_check_graphs(loader, tl_get(world, "graphs"))};
    add_name(&refs.layers.names, "default", strlen("default"));
    if (!tl_get(&loader->prefabs, "player")) /* The default player prefab has this tag. */
        add_name(&refs.tags.names, "player", strlen("player"));
    tl_visit_world(loader->checker, world, collect_names, &refs);
    tl_visit_world(loader->checker, world, check_references, &refs);
    return refs.effects;
}
