/* Reads a Tiled map, by walking its layers and then running the steps of reader.h. */
#include "import/tiled/properties.h"
#include "import/tiled/reader.h"
#include "import/tiled/tiled.h"

#include <inttypes.h>

/* A layer's properties win over its class and its name, and those over its group's. */
static tl_tiled_solidity layer_solidity(tl_tiled_reader *reader, const tl_tiled_layer *layer,
                                        tl_tiled_solidity group)
{
    tl_import_ctx *ctx = reader->ctx;
    tl_value properties = tl_tiled_raw_properties(ctx, &(tl_tiled_object){.placed = layer->value});
    tl_tiled_solidity by_property = tl_tiled_property_solidity(ctx, &properties);
    if (properties.size > (by_property != TL_TILED_UNMARKED))
        tl_import_skip(ctx, "the properties of layers, which objects do not inherit", layer->name,
                       layer->id);

    tl_tiled_solidity by_name = tl_tiled_name_solidity(&reader->conventions, layer->name);
    tl_tiled_solidity by_class =
        tl_tiled_name_solidity(&reader->conventions, tl_text_field(ctx, layer->value, "class"));
    tl_tiled_solidity own = by_class > by_name ? by_class : by_name;
    if (by_property != TL_TILED_UNMARKED)
        return by_property;
    if (own == TL_TILED_UNMARKED || (own == TL_TILED_WALL && group > own))
        return group;
    /* "ground" says that a layer is no drawing of walls, but it may still be a collision layer. */
    return own == TL_TILED_SCENERY && group >= TL_TILED_SOLID ? group : own;
}

static tl_value layer_tags(tl_import_ctx *ctx, const tl_tiled_layer *layer)
{
    tl_value tags = tl_list();
    if (strnlen(layer->name, TL_MAX_NAME + 1) > TL_MAX_NAME || layer->name[0] == '$')
        tl_import_skip(ctx, "the names of layers that cannot be tags", "", layer->id);
    else if (layer->name[0])
        tl_list_add(ctx->arena, &tags, tl_text(layer->name));
    return tags;
}

static void read_layers(tl_tiled_reader *reader, const tl_tiled_layer *group)
{
    tl_import_ctx *ctx = reader->ctx;
    EACH_ITEM (value, tl_list_field(ctx, group->value, "layers")) {
        const char *type = tl_text_field(ctx, tl_expect_map(ctx, value, "a layer"), "type");
        tl_tiled_layer *layer = TL_IMPORT_NEW(ctx, tl_tiled_layer, 1);
        *layer = (tl_tiled_layer){value, tl_text_field(ctx, value, "name"),
                                  tl_uint_field(ctx, value, "id", 0), .grid = group->grid};
        bool has_tiles = strcmp(type, "tilelayer") == 0;
        if (!has_tiles && strcmp(type, "group") != 0 && strcmp(type, "objectgroup") != 0) {
            tl_import_skip(ctx, "image layers", layer->name, layer->id);
            continue;
        }
        layer->grid.screen = tl_frame_moved(group->grid.screen,
                                            (tl_pixels){tl_number_field(ctx, value, "offsetx", 0),
                                                        tl_number_field(ctx, value, "offsety", 0)});
        layer->tags = layer_tags(ctx, layer);
        layer->solidity = layer_solidity(reader, layer, group->solidity);
        layer->has_spawns = tl_tiled_names_spawn(layer->name) ||
                            tl_tiled_names_spawn(tl_text_field(ctx, value, "class")) ||
                            (group->has_spawns && layer->solidity == TL_TILED_UNMARKED &&
                             !tl_tiled_names_non_player(layer->name));
        if (has_tiles)
            TL_APPEND_IN(ctx->arena, reader->tile_layers) = layer;
        tl_tiled_list_objects(reader, layer);
        read_layers(reader, layer);
    }
}

static void list_consumed_properties(tl_tiled_reader *reader, const tl_tiled_entity *entity,
                                     const char *class)
{
    tl_import_ctx *ctx = reader->ctx;
    tl_import_object *object = entity->imported;
    if (tl_tiled_name_solidity(&reader->conventions, class) >= TL_TILED_SENSOR ||
        tl_tiled_names_spawn(class) || tl_tiled_names_player(class))
        tl_list_add(ctx->arena, &object->consumed, tl_text("class"));
    bool moves = entity->line || tl_get(&entity->properties, "spin");
    EACH_MEMBER (member, &object->properties) {
        tl_value property = {TL_MAP, 1, .members = member};
        if (tl_tiled_property_solidity(ctx, &property) != TL_TILED_UNMARKED ||
            (moves && tl_tiled_is_motion_property(member->key.text)))
            tl_list_add(ctx->arena, &object->consumed, member->key);
    }
}

/* Properties can refer to objects, so they are read once all entities have their names. */
static void add_properties(tl_tiled_reader *reader)
{
    tl_import_ctx *ctx = reader->ctx;
    tl_ordered_map names = {0};
    TL_EACH (each, reader->objects) {
        const tl_tiled_entity *entity = *each;
        if (entity->imported || entity->is_only_path)
            tl_ordered_map_set(ctx, &names,
                               tl_arena_printf(ctx->arena, "%" PRId64, entity->draft.number),
                               (void *)(entity->imported ? entity->imported->name
                                                         : tl_tiled_label_of(ctx, entity)));
    }
    for (const tl_tiled_entity *entity = reader->first_entity; entity; entity = entity->next) {
        const tl_tiled_object *source = &entity->source;
        tl_value *properties = &entity->imported->properties;
        tl_value class = tl_text(tl_tiled_class(ctx, source));
        if (class.size > 0)
            tl_add_property(ctx, properties, "class", &class);
        const tl_value *owners[] = {source->tile, source->template, source->placed};
        for (size_t i = 0; i < TL_COUNT(owners); i++)
            tl_tiled_add_properties(ctx, &names, owners[i], properties);
        list_consumed_properties(reader, entity, class.text);
    }
    tl_tiled_add_properties(ctx, &names, reader->cache.map, &ctx->properties);
}

void tl_read_tiled(tl_import_ctx *ctx, const tl_value *map)
{
    const char *type = tl_text_field(ctx, map, "type");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0)
        tl_import_fail(ctx, map, "this is a %s: import a map that uses it", type);
    if (type[0] ? strcmp(type, "map") != 0 : !tl_get(map, "layers"))
        tl_import_fail(ctx, map, "this is neither a Tiled map nor glTF");

    tl_tiled_reader reader = {.ctx = ctx,
                              .cache = {.ctx = ctx, .map = map},
                              .conventions = {.ctx = ctx},
                              .grid = tl_tiled_read_grid(ctx, map),
                              .infinite = tl_flag_property(ctx, map, "infinite", false),
                              .last_cell = {tl_uint_field(ctx, map, "width", 0) - 1,
                                            tl_uint_field(ctx, map, "height", 0) - 1},
                              .chunks_extent = TL_EMPTY_BOUNDS};
    reader.end_of_entities = &reader.first_entity;
    read_layers(&reader, &(tl_tiled_layer){map, .grid = reader.grid});
    tl_tiled_find_paths(&reader);
    tl_tiled_read_objects(&reader);
    tl_tiled_read_tile_layers(&reader);
    tl_import_assign_names(ctx);
    add_properties(&reader);
    tl_tiled_finish_objects(&reader);
    for (const tl_tiled_entity *entity = reader.first_entity; entity; entity = entity->next)
        tl_tiled_add_motion(ctx, entity);
    tl_tiled_set_bounds(&reader);
    tl_tiled_warn_of_unused_flags(&reader.conventions);
}
