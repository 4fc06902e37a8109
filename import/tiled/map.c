/* Reads a Tiled map's layers, their objects, and the objects' properties. */
#include "import/tiled/tiled.h"

#include <inttypes.h>

typedef struct map_reader {
    tl_import_ctx *ctx;
    const tl_value *map;
    tl_tiled_grid grid;
    tl_tiled_cache cache;
    TL_ARRAY(tl_tiled_object) sources; /* one for each imported object, in the same order */
    tl_ordered_map names;              /* entity names, by Tiled object id */
    int64_t object_count;
} map_reader;

static tl_tiled_grid read_grid(tl_import_ctx *ctx, const tl_value *map)
{
    const char *orientation = tl_text_field(ctx, map, "orientation");
    tl_tiled_grid grid = {.isometric = strcmp(orientation, "isometric") == 0};
    if (!grid.isometric && orientation[0] && strcmp(orientation, "orthogonal") != 0 &&
        strcmp(orientation, "staggered") != 0 && strcmp(orientation, "hexagonal") != 0)
        tl_import_fail(ctx, tl_get(map, "orientation"),
                       "orientation is %s, must be orthogonal, isometric, staggered or hexagonal",
                       tl_quote(orientation).text);

    grid.tile.x = tl_expect_number(ctx, tl_required_field(ctx, map, "tilewidth"), "tilewidth");
    grid.tile.y = tl_expect_number(ctx, tl_required_field(ctx, map, "tileheight"), "tileheight");
    if (grid.tile.x < 1 || grid.tile.y < 1)
        tl_import_fail(ctx, tl_get(map, "tilewidth"), "a tile must be at least 1 pixel each way");
    grid.per_metre = (tl_pixels){grid.isometric ? grid.tile.y : grid.tile.x, grid.tile.y};
    if (ctx->def->units > 0)
        grid.per_metre = (tl_pixels){ctx->def->units, ctx->def->units};
    return grid;
}

static void read_object(map_reader *self, const tl_value *value, tl_pixels offset)
{
    tl_import_ctx *ctx = self->ctx;
    tl_tiled_object object = tl_tiled_resolve(&self->cache, self->map, value);
    tl_import_object imported = {.at = *value,
                                 .label =
                                     tl_text_field(ctx, tl_tiled_source(&object, "name"), "name"),
                                 .number = tl_uint_field(ctx, value, "id", ++self->object_count),
                                 .number_is_stable = tl_optional_field(value, "id") != NULL,
                                 .pose = tl_map()};
    tl_import_add_work(ctx, value, strlen(imported.label) / 32);
    if (!tl_tiled_place(ctx, &self->grid, offset, &object, &imported))
        return;
    tl_import_add_object(ctx, imported);
    TL_APPEND_IN(ctx->arena, self->sources) = object;
}

static void read_layers(map_reader *self, const tl_value *group, tl_pixels outer)
{
    tl_import_ctx *ctx = self->ctx;
    EACH_ITEM (layer, tl_list_field(ctx, group, "layers")) {
        tl_expect_map(ctx, layer, "a layer");
        const char *type = tl_text_field(ctx, layer, "type");
        const char *name = tl_text_field(ctx, layer, "name");
        int64_t id = tl_uint_field(ctx, layer, "id", 0);
        if (strcmp(type, "group") != 0 && strcmp(type, "objectgroup") != 0) {
            tl_import_skip(ctx, "tile and image layers, which hold no objects", name, id);
            continue;
        }
        if (tl_optional_field(layer, "properties"))
            tl_import_skip(ctx, "the properties of layers, which objects do not inherit", name, id);
        tl_pixels offset = {outer.x + tl_number_field(ctx, layer, "offsetx", 0),
                            outer.y + tl_number_field(ctx, layer, "offsety", 0)};
        EACH_ITEM (object, tl_list_field(ctx, layer, "objects"))
            read_object(self, object, offset);
        read_layers(self, layer, offset);
    }
}

/* Returns the value of a property or of a list item. An object reference becomes an entity name. */
static tl_value value_of(map_reader *self, const tl_value *property)
{
    tl_import_ctx *ctx = self->ctx;
    const char *type = tl_text_field(ctx, tl_expect_map(ctx, property, "a property"), "type");
    const tl_value *given = tl_get(property, "value");
    tl_value value = given ? *given : tl_text("");
    if (strcmp(type, "object") == 0) {
        const char *name = tl_ordered_map_get(&self->names, tl_format_value(&value).text);
        value = name ? tl_text(name) : value;
    } else if (strcmp(type, "list") == 0 && given && given->kind == TL_LIST) {
        tl_import_add_work(ctx, given, given->size);
        value = tl_list();
        EACH_ITEM (item, given)
            tl_list_add(ctx->arena, &value, item->kind == TL_MAP ? value_of(self, item) : *item);
    }
    return tl_located_at(value, property);
}

static void add_properties(map_reader *self, tl_value *properties, const tl_value *owner)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_value *given = tl_optional_field(owner, "properties");
    if (given && given->kind == TL_MAP) { /* as before Tiled 1.2 */
        EACH_MEMBER (member, given)
            tl_add_property(ctx, properties, member->key.text, &member->value);
        return;
    }
    EACH_ITEM (property, tl_list_field(ctx, owner, "properties"))
        tl_add_property(ctx, properties, tl_text_field(ctx, property, "name"),
                        (tl_value[]){value_of(self, property)});
}

static void add_object_properties(map_reader *self, const tl_tiled_object *object,
                                  tl_import_object *imported)
{
    const tl_value *owners[] = {object->tile, object->template, object->placed};
    for (size_t i = 0; i < TL_COUNT(owners); i++) {
        /* Only Tiled 1.9 writes `class`. */
        const char *key = tl_optional_field(owners[i], "class") ? "class" : "type";
        tl_value class = tl_text(tl_text_field(self->ctx, owners[i], key));
        if (class.size > 0)
            tl_add_property(self->ctx, &imported->properties, "class", &class);
    }
    for (size_t i = 0; i < TL_COUNT(owners); i++)
        add_properties(self, &imported->properties, owners[i]);
}

void tl_read_tiled(tl_import_ctx *ctx, const tl_value *map)
{
    const char *type = tl_text_field(ctx, map, "type");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0)
        tl_import_fail(ctx, map, "this is a %s: import a map that uses it", type);
    if (type[0] ? strcmp(type, "map") != 0 : !tl_get(map, "layers"))
        tl_import_fail(ctx, map, "this is neither a Tiled map nor glTF");

    map_reader self = {ctx, map, read_grid(ctx, map), .cache.ctx = ctx};
    read_layers(&self, map, (tl_pixels){0});

    /* Properties come last, since they can point at objects, whose names depend on all others. */
    tl_import_assign_names(ctx);
    EACH_OBJECT (imported, ctx)
        tl_ordered_map_set(ctx, &self.names,
                           tl_arena_printf(ctx->arena, "%" PRId64, imported->number),
                           (void *)imported->name);
    const tl_tiled_object *object = self.sources.items;
    EACH_OBJECT (imported, ctx)
        add_object_properties(&self, object++, imported);
    add_properties(&self, &ctx->properties, map);
}
