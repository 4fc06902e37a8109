/* Builds lists of definitions, including those that a prefab gives a player and its children. */
#include "absent/capture.h"

void tl_definitions_add(tl_world *world, tl_definitions *definitions, tl_definition definition)
{
    definitions->indexes.arena = world->scratch;
    tl_name_table_add(&definitions->indexes, definition.name, strlen(definition.name),
                      definitions->list.count);
    TL_APPEND_IN(world->scratch, definitions->list) = definition;
}

const tl_definition *tl_definition_named(const tl_definitions *definitions, const char *name)
{
    uint32_t index = tl_name_table_find(&definitions->indexes, name, strlen(name));
    return index == TL_NAME_NOT_FOUND ? NULL : &definitions->list.items[index];
}

static const tl_column columns[] = {
    {TL_COLUMN("name", NAME, tl_definition, name), .required = true},
    {TL_COLUMN("parent", NAME, tl_definition, parent)},
    {TL_COLUMN("keys", MAP, tl_definition, keys), .required = true},
    {0}};

bool tl_check_definitions(tl_state_codec *codec, const tl_value *rows)
{
    for (uint32_t i = 0; i < rows->size; i++) {
        tl_definition definition;
        if (!tl_row_read(codec, columns, &rows->items[i], &definition))
            return false;
        tl_value keys = tl_unflatten_keys(codec->world->scratch, &definition.keys), checked;
        if (!tl_codec_check_keys(codec, &tl_entity_keys, &keys, &checked))
            return false;
    }
    return true;
}

static void add_default_player_keys(tl_arena *arena, tl_value *keys)
{
    tl_value tags = tl_list(), area = tl_map(), interactor = tl_map();
    tl_list_add(arena, &tags, tl_text("player"));
    tl_map_add(arena, &area, "shape", tl_text("sphere"));
    tl_map_add(arena, &area, "radius", tl_float(2));
    tl_map_add(arena, &interactor, "area", area);

    tl_map_add(arena, keys, "tags", tags);
    tl_map_add(arena, keys, "shape", tl_text("capsule"));
    tl_map_add(arena, keys, "radius", tl_float(0.4));
    tl_map_add(arena, keys, "height", tl_float(1.8));
    tl_map_add(arena, keys, "interactor", interactor);
}

bool tl_expand_player(tl_world *world, tl_checker *checker, const char *prefab,
                      const tl_value *keys, tl_blueprints *out)
{
    tl_value whole = tl_map_copy(world->scratch, keys);
    if (tl_get(&world->prefabs, prefab) || strcmp(prefab, TL_PLAYER_PREFAB) != 0)
        tl_map_add(world->scratch, &whole, "prefab", tl_text(prefab));
    else
        add_default_player_keys(world->scratch, &whole);
    return tl_flatten_spawn(checker, &world->prefabs, &whole, out);
}

tl_definitions tl_prefab_definitions(tl_world *world, const char *prefab, const char *name)
{
    tl_arena *arena = world->scratch;
    tl_definitions definitions = {0};
    tl_checker checker = tl_checker_for(world, NULL);
    tl_value keys = tl_map();
    tl_map_add(arena, &keys, "name", tl_text(name));
    tl_blueprints all;
    if (!tl_expand_player(world, &checker, prefab, &keys, &all))
        return definitions;
    TL_EACH (blueprint, all) {
        bool is_top = blueprint == all.items;
        tl_value implied = tl_blueprint_keys_with_shape(arena, blueprint, is_top);
        tl_pose pose = tl_pose_in_keys(arena, &implied, world->settings.up);
        tl_definitions_add(
            world, &definitions,
            (tl_definition){blueprint->name, is_top ? NULL : all.items[blueprint->parent].name,
                            tl_flatten_keys(arena, &implied, is_top ? NULL : &pose)});
    }
    return definitions;
}

tl_definitions tl_player_definitions(tl_world *world, const tl_player *player)
{
    if (!player->definitions)
        return tl_prefab_definitions(world, player->prefab, player->name);
    tl_value rows = tl_value_unpack(world->scratch, player->definitions);
    tl_definitions definitions = {0};
    for (uint32_t i = 0; i < rows.size; i++) {
        const tl_value *row = &rows.items[i];
        tl_definition definition = {tl_as_text(tl_get(row, "name")),
                                    tl_as_text(tl_get(row, "parent")), *tl_get(row, "keys")};
        tl_definitions_add(world, &definitions, definition);
    }
    return definitions;
}

void tl_player_store_definitions(tl_world *world, tl_player *player)
{
    tl_state_codec codec = {world, .arena = world->scratch};
    tl_definitions definitions = tl_player_definitions(world, player);
    tl_value rows = tl_list();
    TL_EACH (definition, definitions.list)
        tl_list_add(world->scratch, &rows, tl_row_write(&codec, columns, definition));
    tl_heap_store_packed(&world->heap, &player->definitions, &rows);
}

tl_value tl_absent_player_keys(tl_world *world, const tl_absent_record *player)
{
    tl_definitions definitions = tl_prefab_definitions(world, player->prefab, player->name);
    return definitions.list.count ? definitions.list.items[0].keys : tl_map();
}
