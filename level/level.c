/* Runs the steps that load a world file, or the keys of one `spawn`, in order. */
#include "level/loader.h"

bool tl_contains_invalid(const tl_value *value)
{
    for (uint32_t i = 0; i < tl_container_size(value); i++)
        if (tl_contains_invalid(tl_child_at(value, i)))
            return true;
    return tl_is_invalid(value);
}

const char *tl_suggest_name(tl_level_loader *loader, const tl_name_table *names, const char *word)
{
    enum { MAX_COMPARISONS = 3000000 };
    if (loader->names_compared > MAX_COMPARISONS)
        return NULL;
    loader->names_compared += names->entries.count;
    return tl_name_table_suggest(names, word);
}

static tl_level_loader create_loader(tl_checker *checker)
{
    tl_name_table empty = {.arena = checker->arena};
    return (tl_level_loader){
        .checker = checker, .prefabs = tl_map(), .prefab_index = empty, .entity_index = empty};
}

static bool finish_loading(tl_checker *checker, uint32_t faults_before, tl_blueprints *entities)
{
    if (!tl_check_memory(checker))
        entities->count = 0;
    return checker->fault_count == faults_before;
}

static void flatten_one(tl_level_loader *loader, const tl_value *keys, tl_blueprints *out)
{
    if (tl_flatten_entities(loader, keys, 1, out) && out->count > 1)
        tl_index_entities(loader, out);
}

void tl_check_spawn_keys(tl_level_loader *loader, const tl_value *keys)
{
    tl_arena *arena = loader->checker->arena;
    tl_arena_mark mark = tl_arena_save(arena);
    tl_level_loader dry_run = *loader;
    dry_run.entity_index = (tl_name_table){.arena = arena};
    tl_blueprints entities;
    flatten_one(&dry_run, keys, &entities);
    loader->values = dry_run.values;
    tl_arena_rewind(arena, mark);
}

/* A joining player adds no entity keys, so a prefab that players may use must be complete. Other
 * prefabs may leave required keys to the entities that use them. */
static void check_player_prefabs(tl_level_loader *loader)
{
    EACH_MEMBER (prefab, &loader->prefabs) {
        if (!tl_get_flag(&prefab->value, "joinable") && strcmp(prefab->key.text, "player") != 0)
            continue;
        tl_value keys =
            TL_MAP_OF(loader->checker->arena, {"name", tl_text("player")}, {"prefab", prefab->key});
        tl_check_spawn_keys(loader, (tl_value[]){tl_located_at(keys, &prefab->key)});
    }
}

static tl_value valid_or(const tl_value *value, tl_value fallback)
{
    return value && !tl_contains_invalid(value) ? *value : fallback;
}

bool tl_level_read(tl_checker *checker, const tl_value *document, tl_level *out)
{
    uint32_t faults_before = checker->fault_count;
    tl_level_loader loader = create_loader(checker);
    tl_value world = tl_map();
    if (document && document->kind != TL_NULL)
        world = tl_check_record(&(tl_key_path){.checker = checker}, &tl_world_keys, 0, document);
    const tl_value *entities = tl_get(&world, "entities");

    tl_prefabs_resolve(&loader, tl_get(&world, "prefabs"));
    bool flattened = tl_flatten_entities(&loader, entities ? entities->items : NULL,
                                         tl_container_size(entities), &out->entities);
    tl_index_entities(&loader, &out->entities);
    tl_link_parents(&loader, &out->entities);
    check_player_prefabs(&loader);
    tl_reaction_effects effects =
        tl_check_references(&loader, &world, flattened && !tl_is_invalid(entities));
    tl_warn_about_undefined_names(&loader, &world);
    tl_warn_about_triggers(&loader, &out->entities, effects);
    tl_warn_about_audiences(&loader, &world, &out->entities, effects);

    out->settings_keys = valid_or(tl_get(&world, "settings"), tl_map());
    out->vars = valid_or(tl_get(&world, "vars"), tl_map());
    out->graphs = valid_or(tl_get(&world, "graphs"), tl_list());
    out->prefabs = valid_or(&loader.prefabs, tl_map());
    tl_read_struct(&tl_settings_keys, &out->settings_keys, &out->settings, checker->arena);
    return finish_loading(checker, faults_before, &out->entities);
}

static void check_prefabs_exist(tl_level_loader *loader, const tl_key_path *path,
                                const tl_value *keys)
{
    const tl_value *name = tl_get(keys, "prefab"), *children = tl_get(keys, "children");
    tl_key_path prefab = tl_key_path_member(path, "prefab"),
                list = tl_key_path_member(path, "children");
    if (tl_as_text(name) && !tl_find_prefab(loader, keys))
        tl_report_unknown_prefab(loader, &prefab, name);
    for (uint32_t i = 0; i < tl_container_size(children); i++) {
        tl_key_path child = tl_key_path_item(&list, i);
        check_prefabs_exist(loader, &child, &children->items[i]);
    }
}

bool tl_flatten_spawn(tl_checker *checker, const tl_value *prefabs, const tl_value *keys,
                      tl_blueprints *out)
{
    uint32_t faults_before = checker->fault_count;
    tl_level_loader loader = create_loader(checker);
    tl_key_path path = {.checker = checker, .key = "spawn"};
    if (prefabs)
        loader.prefabs = *prefabs;
    if (!tl_get_text(keys, "name"))
        tl_report_missing(&path, keys, "name");
    check_prefabs_exist(&loader, &path, keys);
    flatten_one(&loader, keys, out);
    return finish_loading(checker, faults_before, out);
}
