/* Loading a world file, or the keys of one spawn, step by step. */
#include "level/loader.h"

bool tl_contains_invalid(const tl_value *value)
{
    for (uint32_t i = 0; i < tl_container_size(value); i++)
        if (tl_contains_invalid(value->kind == TL_LIST ? &value->items[i]
                                                       : &value->members[i].value))
            return true;
    return tl_is_invalid(value);
}

const char *tl_suggest_name(tl_level_loader *loading, const tl_name_table *names, const char *word)
{
    enum { MOST_OFFERS = 3000000 };
    if (loading->offered > MOST_OFFERS)
        return NULL;
    loading->offered += names->entries.count;
    return tl_name_table_suggest(names, word);
}

static tl_level_loader start(tl_checker *checker)
{
    tl_name_table empty = {.arena = checker->arena};
    return (tl_level_loader){
        .checker = checker, .prefabs = tl_map(), .prefab_index = empty, .entity_index = empty};
}

static bool finish(tl_checker *checker, uint32_t faults_before, tl_blueprints *entities)
{
    if (tl_arena_failed(checker->arena)) {
        tl_report_out_of_memory(checker);
        entities->count = 0;
    }
    return checker->fault_count == faults_before;
}

static void expand_one(tl_level_loader *loading, const tl_value *keys, tl_blueprints *out)
{
    if (tl_flatten_entities(loading, keys, 1, out) && out->count > 1)
        tl_index_entities(loading, out);
}

tl_value tl_with_name(tl_arena *arena, const tl_value *keys, const char *name)
{
    tl_value named = tl_map();
    tl_map_add(arena, &named, "name", tl_text(name));
    const tl_value *old = tl_get(keys, "name");
    for (uint32_t i = 0; i < keys->size; i++)
        if (&keys->members[i].value != old)
            tl_map_add(arena, &named, keys->members[i].key.text, keys->members[i].value);
    named.line = keys->line;
    named.column = keys->column;
    return named;
}

void tl_check_spawn_keys(tl_level_loader *loading, const tl_value *keys)
{
    tl_arena *arena = loading->checker->arena;
    tl_arena_mark mark = tl_arena_save(arena);
    tl_level_loader trial = *loading;
    trial.entity_index = (tl_name_table){.arena = arena};
    tl_blueprints entities;
    expand_one(&trial, keys, &entities);
    loading->values = trial.values;
    tl_arena_rewind(arena, mark);
}

/* Other prefabs may leave keys to whoever uses them, but a player brings none. */
static void rehearse_players(tl_level_loader *loading)
{
    for (uint32_t i = 0; i < loading->prefabs.size; i++) {
        const tl_member *prefab = &loading->prefabs.members[i];
        tl_member members[] = {{tl_text("name"), tl_text("player")},
                               {tl_text("prefab"), prefab->key}};
        tl_value keys = {.kind = TL_MAP,
                         .size = TL_COUNT(members),
                         .members = members,
                         .line = prefab->key.line,
                         .column = prefab->key.column};
        if (tl_get_flag(&prefab->value, "joinable") ||
            tl_value_equal(&prefab->key, &members[0].value))
            tl_check_spawn_keys(loading, &keys);
    }
}

static tl_value sound_or(const tl_value *value, tl_value otherwise)
{
    return value && !tl_contains_invalid(value) ? *value : otherwise;
}

static tl_value check_document(tl_checker *checker, const tl_value *document)
{
    tl_key_path top = {.checker = checker};
    if (!document || document->kind == TL_NULL)
        return tl_map();
    return tl_check_record(&top, &tl_world_keys, 0, document);
}

bool tl_level_read(tl_checker *checker, const tl_value *document, tl_level *out)
{
    uint32_t faults_before = checker->fault_count;
    tl_level_loader loading = start(checker);
    tl_value world = check_document(checker, document);
    const tl_value *entities = tl_get(&world, "entities");

    tl_prefabs_resolve(&loading, tl_get(&world, "prefabs"));
    bool flat = tl_flatten_entities(&loading, entities ? entities->items : NULL,
                                    tl_container_size(entities), &out->entities);
    tl_index_entities(&loading, &out->entities);
    tl_link_parents(&loading, &out->entities);
    rehearse_players(&loading);
    tl_reaction_effects outlook =
        tl_check_references(&loading, &world, flat && !tl_is_invalid(entities));
    tl_warn_about_undefined_names(&loading, &world);
    tl_warn_about_triggers(&loading, &out->entities, outlook);

    out->settings_keys = sound_or(tl_get(&world, "settings"), tl_map());
    out->vars = sound_or(tl_get(&world, "vars"), tl_map());
    out->graphs = sound_or(tl_get(&world, "graphs"), tl_list());
    out->prefabs = sound_or(&loading.prefabs, tl_map());
    tl_read_struct(&tl_settings_keys, &out->settings_keys, &out->settings, checker->arena);
    return finish(checker, faults_before, &out->entities);
}

static void check_prefabs_exist(tl_level_loader *loading, const tl_key_path *site,
                                const tl_value *keys)
{
    const tl_value *name = tl_get(keys, "prefab"), *children = tl_get(keys, "children");
    tl_key_path prefab = tl_key_path_member(site, "prefab"),
                list = tl_key_path_member(site, "children");
    if (tl_as_text(name) && !tl_find_prefab(loading, keys))
        tl_report_unknown_prefab(loading, &prefab, name);
    for (uint32_t i = 0; i < tl_container_size(children); i++) {
        tl_key_path child = tl_key_path_item(&list, i);
        check_prefabs_exist(loading, &child, &children->items[i]);
    }
}

bool tl_flatten_spawn(tl_checker *checker, const tl_value *prefabs, const tl_value *keys,
                      tl_blueprints *out)
{
    uint32_t faults_before = checker->fault_count;
    tl_level_loader loading = start(checker);
    tl_key_path site = {.checker = checker, .key = "spawn"};
    if (prefabs)
        loading.prefabs = *prefabs;
    if (!tl_as_text(tl_get(keys, "name")))
        tl_report_missing(&site, keys, "name");
    check_prefabs_exist(&loading, &site, keys);
    expand_one(&loading, keys, out);
    return finish(checker, faults_before, out);
}
