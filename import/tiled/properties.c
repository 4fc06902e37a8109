#include "import/tiled/properties.h"

/* Returns a list of {name, type, value}. Before Tiled 1.2, JSON had a map of values instead. */
static tl_value property_list(tl_import_ctx *ctx, const tl_value *owner)
{
    const tl_value *given = tl_optional_field(owner, "properties");
    if (!given || given->kind != TL_MAP)
        return *tl_list_field(ctx, owner, "properties");
    tl_value list = tl_list();
    EACH_MEMBER (member, given) {
        tl_value property = TL_MAP_OF(ctx->arena, {"name", member->key}, {"value", member->value});
        tl_list_add(ctx->arena, &list, tl_located_at(property, &member->value));
    }
    return list;
}

tl_value tl_tiled_raw_properties(tl_import_ctx *ctx, const tl_tiled_object *object)
{
    const tl_value *owners[] = {object->placed, object->template, object->tile};
    tl_value properties = tl_map();
    for (size_t i = 0; i < TL_COUNT(owners); i++) {
        tl_value list = property_list(ctx, owners[i]);
        tl_import_add_work(ctx, &list, list.size);
        EACH_ITEM (property, &list) {
            const tl_value *value = tl_get(property, "value");
            tl_map_add(ctx->arena, &properties, tl_text_field(ctx, property, "name"),
                       value ? *value : tl_text(""));
        }
    }
    return properties;
}

tl_value tl_tiled_references(tl_import_ctx *ctx, const tl_tiled_object *object)
{
    const tl_value *owners[] = {object->placed, object->template, object->tile};
    tl_ordered_map seen = {0};
    tl_value references = tl_map();
    for (size_t i = 0; i < TL_COUNT(owners); i++) {
        tl_value list = property_list(ctx, owners[i]);
        EACH_ITEM (property, &list) {
            const char *name = tl_text_field(ctx, property, "name");
            const tl_value *id = tl_get(property, "value");
            if (!id || strcmp(tl_text_field(ctx, property, "type"), "object") != 0 ||
                tl_ordered_map_get(&seen, name))
                continue;
            tl_ordered_map_set(ctx, &seen, name, &seen);
            tl_map_add(ctx->arena, &references, name, *id);
        }
    }
    return references;
}

static tl_value value_of(tl_import_ctx *ctx, const tl_ordered_map *names, const tl_value *property);

/* JSON gives a class's members no types, but the items of a list among them still have theirs. */
static tl_value resolve_container(tl_import_ctx *ctx, const tl_ordered_map *names,
                                  const tl_value *given)
{
    if (!tl_is_container(given))
        return *given;
    tl_import_add_work(ctx, given, given->size);
    tl_value value = given->kind == TL_LIST ? tl_list() : tl_map();
    EACH_ITEM (item, given)
        tl_list_add(ctx->arena, &value, tl_get(item, "value") ? value_of(ctx, names, item) : *item);
    EACH_MEMBER (member, given)
        tl_map_add(ctx->arena, &value, member->key.text,
                   resolve_container(ctx, names, &member->value));
    return tl_located_at(value, given);
}

/* XML has a class's members as a list of properties. */
static tl_value resolve_members(tl_import_ctx *ctx, const tl_ordered_map *names,
                                const tl_value *members)
{
    tl_import_add_work(ctx, members, members->size);
    tl_value value = tl_map();
    EACH_ITEM (member, members)
        tl_map_add(ctx->arena, &value, tl_text_field(ctx, member, "name"),
                   value_of(ctx, names, member));
    return value;
}

static tl_value resolve_reference(tl_import_ctx *ctx, const tl_ordered_map *names, tl_value id)
{
    const char *name = tl_ordered_map_get(names, tl_format_value(&id).text);
    if (!name && id.kind == TL_INT && id.integer != 0) /* 0 refers to nothing */
        tl_import_skip(ctx, "references to objects that are no entities, which stay numbers", "",
                       id.integer);
    return name ? tl_text(name) : id;
}

/* Returns the value of a property, of a class's member or of a list's item. */
static tl_value value_of(tl_import_ctx *ctx, const tl_ordered_map *names, const tl_value *property)
{
    const char *type = tl_text_field(ctx, tl_expect_map(ctx, property, "a property"), "type");
    const tl_value *given = tl_get(property, "value");
    tl_value value = given ? *given : tl_text("");
    if (strcmp(type, "object") == 0)
        value = resolve_reference(ctx, names, value);
    else if (strcmp(type, "class") == 0 && value.kind == TL_LIST)
        value = resolve_members(ctx, names, &value);
    else
        value = resolve_container(ctx, names, &value);
    return tl_located_at(value, property);
}

void tl_tiled_add_properties(tl_import_ctx *ctx, const tl_ordered_map *names, const tl_value *owner,
                             tl_value *properties)
{
    tl_value list = property_list(ctx, owner);
    EACH_ITEM (property, &list)
        tl_add_property(ctx, properties, tl_text_field(ctx, property, "name"),
                        (tl_value[]){value_of(ctx, names, property)});
}
