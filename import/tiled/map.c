/* A Tiled map: its layers, their objects, and the properties of those. */
#include "import/tiled/tiled.h"

#include <inttypes.h>

typedef struct map_reader {
    tl_job *job;
    const tl_value *map;
    tl_tiled_grid grid;
    tl_tiled_library library;
    tl_buffer *objects; /* a tl_tiled_object for each thing */
    tl_register names;  /* of entities, by their objects' ids */
    int64_t object_count;
} map_reader;

static tl_tiled_grid read_grid(tl_job *job, const tl_value *map)
{
    const char *orientation = tl_text_field(job, map, "orientation");
    tl_tiled_grid grid = {.isometric = strcmp(orientation, "isometric") == 0};
    if (!grid.isometric && orientation[0] && strcmp(orientation, "orthogonal") != 0 &&
        strcmp(orientation, "staggered") != 0 && strcmp(orientation, "hexagonal") != 0)
        tl_job_refuse(job, tl_get(map, "orientation"),
                      "orientation is %s, must be orthogonal, isometric, staggered or hexagonal",
                      tl_quote(orientation).text);

    grid.tile.x = tl_expect_number(job, tl_required_field(job, map, "tilewidth"), "tilewidth");
    grid.tile.y = tl_expect_number(job, tl_required_field(job, map, "tileheight"), "tileheight");
    if (grid.tile.x < 1 || grid.tile.y < 1)
        tl_job_refuse(job, tl_get(map, "tilewidth"), "a tile must be at least 1 pixel each way");
    grid.metre = (tl_pixels){grid.isometric ? grid.tile.y : grid.tile.x, grid.tile.y};
    if (job->def->units > 0)
        grid.metre = (tl_pixels){job->def->units, job->def->units};
    return grid;
}

static void read_object(map_reader *r, const tl_value *value, tl_pixels offset)
{
    tl_job *job = r->job;
    tl_tiled_object object = tl_tiled_resolve(&r->library, r->map, value);
    tl_thing thing = {.at = *value,
                      .label = tl_text_field(job, tl_tiled_source(&object, "name"), "name"),
                      .number = tl_whole_field(job, value, "id", ++r->object_count),
                      .number_lasts = tl_field_of(value, "id") != NULL,
                      .pose = tl_map()};
    tl_job_spend(job, value, strlen(thing.label) / 32);
    if (!tl_tiled_place(job, &r->grid, offset, &object, &thing))
        return;
    tl_thing_add(job, thing);
    tl_buffer_append(r->objects, &object, sizeof object);
}

static void read_layers(map_reader *r, const tl_value *group, tl_pixels outer)
{
    tl_job *job = r->job;
    EACH_ITEM (layer, tl_list_field(job, group, "layers")) {
        tl_expect_map(job, layer, "a layer");
        const char *type = tl_text_field(job, layer, "type");
        const char *name = tl_text_field(job, layer, "name");
        int64_t id = tl_whole_field(job, layer, "id", 0);
        if (strcmp(type, "group") != 0 && strcmp(type, "objectgroup") != 0) {
            tl_skip(job, "tile and image layers, which hold no objects", name, id);
            continue;
        }
        if (tl_field_of(layer, "properties"))
            tl_skip(job, "the properties of layers, which objects do not inherit", name, id);
        tl_pixels offset = {outer.x + tl_number_field(job, layer, "offsetx", 0),
                            outer.y + tl_number_field(job, layer, "offsety", 0)};
        EACH_ITEM (object, tl_list_field(job, layer, "objects"))
            read_object(r, object, offset);
        read_layers(r, layer, offset);
    }
}

/* Of a property, or of an item of a list. */
static tl_value value_of(map_reader *r, const tl_value *property)
{
    tl_job *job = r->job;
    const char *type = tl_text_field(job, tl_expect_map(job, property, "a property"), "type");
    const tl_value *given = tl_get(property, "value");
    tl_value value = given ? *given : tl_text("");
    if (strcmp(type, "object") == 0) {
        const char *name = tl_register_find(&r->names, tl_show(&value).text);
        value = name ? tl_text(name) : value;
    } else if (strcmp(type, "list") == 0 && given && given->kind == TL_LIST) {
        tl_job_spend(job, given, given->size);
        value = tl_list();
        EACH_ITEM (item, given)
            tl_list_add(job->arena, &value, item->kind == TL_MAP ? value_of(r, item) : *item);
    }
    value.line = property->line;
    value.column = property->column;
    return value;
}

static void add_properties(map_reader *r, tl_value *properties, const tl_value *owner)
{
    tl_job *job = r->job;
    const tl_value *given = tl_field_of(owner, "properties");
    if (given && given->kind == TL_MAP) { /* as before Tiled 1.2 */
        for (uint32_t i = 0; i < given->size; i++)
            tl_add_property(job, properties, given->members[i].key.text, &given->members[i].value);
        return;
    }
    EACH_ITEM (property, tl_list_field(job, owner, "properties"))
        tl_add_property(job, properties, tl_text_field(job, property, "name"),
                        (tl_value[]){value_of(r, property)});
}

static void add_object_properties(map_reader *r, const tl_tiled_object *object, tl_thing *thing)
{
    const tl_value *owners[] = {object->tile, object->template, object->own};
    for (size_t i = 0; i < TL_COUNT(owners); i++) {
        const char *key = tl_field_of(owners[i], "class") ? "class" : "type"; /* 1.9; all others */
        tl_value class = tl_text(tl_text_field(r->job, owners[i], key));
        if (class.size > 0)
            tl_add_property(r->job, &thing->properties, "class", &class);
    }
    for (size_t i = 0; i < TL_COUNT(owners); i++)
        add_properties(r, &thing->properties, owners[i]);
}

void tl_read_tiled(tl_job *job, const tl_value *map)
{
    const char *type = tl_text_field(job, map, "type");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0)
        tl_job_refuse(job, map, "this is a %s: import a map that uses it", type);
    if (type[0] ? strcmp(type, "map") != 0 : !tl_get(map, "layers"))
        tl_job_refuse(job, map, "this is neither a Tiled map nor glTF");

    map_reader r = {job, map, read_grid(job, map), {.job = job}, .objects = tl_job_buffer(job)};
    read_layers(&r, map, (tl_pixels){0});

    /* Properties come last, since they can point at objects, whose names depend on all others. */
    tl_name_things(job);
    EACH_THING (thing, job)
        tl_register_set(job, &r.names, tl_job_format(job, "%" PRId64, thing->number),
                        (void *)thing->name);
    const tl_tiled_object *object = (const tl_tiled_object *)r.objects->bytes;
    EACH_THING (thing, job)
        add_object_properties(&r, object++, thing);
    add_properties(&r, &job->properties, map);
}
