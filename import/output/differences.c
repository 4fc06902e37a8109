/* Warns a designer where the world file keeps a value of its own instead of the editor's. */
#include "import/output/merge.h"

static bool has_every_item(const tl_value *written, const tl_value *wanted)
{
    enum { MAX_ITEMS_SEARCHED = 1024 };
    if (!written || written->kind != TL_LIST || written->size > MAX_ITEMS_SEARCHED)
        return false;
    uint32_t count = wanted->kind == TL_LIST ? wanted->size : 1, found = 0;
    for (uint32_t i = 0; i < count && found == i; i++)
        for (uint32_t j = 0; j < written->size && found == i; j++)
            found += tl_merge_matches(&written->items[j],
                                      wanted->kind == TL_LIST ? &wanted->items[i] : wanted);
    return found == count;
}

static const char *title_of(const tl_merge *merge, const tl_import_object *object)
{
    if (object->name[0] != '$')
        return tl_arena_strdup(merge->ctx->arena, tl_quote(object->name).text);
    if (!object->name[1])
        return "the level";
    return tl_arena_printf(merge->ctx->arena, "the prefab %s", tl_quote(object->name + 1).text);
}

static void warn_of_properties(const tl_merge *merge, const tl_import_object *object,
                               const tl_value *written, const tl_value *wanted, const char *path)
{
    EACH_MEMBER (member, wanted) {
        const char *key = member->key.text;
        const tl_value *value = &member->value;
        const tl_value *current =
            path[0] ? tl_get(written, key) : tl_merge_inherited(merge, written, key);
        bool may_be_geometry = merge->ctx->is_export ? !path[0] : strcmp(path, "vars.") != 0;
        if ((may_be_geometry && tl_is_geometry_key(key)) ||
            (!path[0] && strcmp(key, "solid") == 0 && !merge->ctx->is_export))
            continue;
        if (current && value->kind == TL_MAP && current->kind != TL_LIST)
            warn_of_properties(merge, object, current, value,
                               tl_arena_printf(merge->ctx->arena, "%s%s.", path, key));
        else if (!tl_merge_matches(current, value) && !has_every_item(current, value))
            tl_import_warn(merge->ctx, &object->at,
                           "%s of %s differs in the world, which keeps its own",
                           tl_quote(tl_arena_printf(merge->ctx->arena, "%s%s", path, key)).text,
                           title_of(merge, object));
    }
}

static tl_value without_consumed_vars(tl_arena *arena, const tl_import_object *object)
{
    const tl_value *all = tl_get(&object->entity, "vars");
    if (!all || object->consumed.size == 0)
        return object->entity;
    tl_name_table consumed = {.arena = arena};
    EACH_ITEM (name, &object->consumed)
        tl_name_table_add(&consumed, name->text, name->size, 0);
    tl_value vars = tl_map();
    EACH_MEMBER (var, all)
        if (tl_name_table_find(&consumed, var->key.text, var->key.size) == TL_NAME_NOT_FOUND)
            tl_map_add(arena, &vars, var->key.text, var->value);
    return vars.size > 0 ? tl_map_with(arena, &object->entity, "vars", vars)
                         : tl_map_without(arena, &object->entity, "vars");
}

static void warn_of_geometry(const tl_merge *merge, const tl_import_object *object,
                             const tl_value *entity, tl_geometry_part part)
{
    tl_value own = tl_geometry_of(merge->ctx, entity, part);
    tl_value wanted = tl_geometry_of(merge->ctx, &object->entity, part);
    bool is_added = wanted.size == 0 && (part == TL_SHAPE_KEYS || object->name[0] == '$');
    if (!is_added && !tl_merge_matches(&own, &wanted))
        tl_import_warn(merge->ctx, &object->at,
                       "the %s of %s differs in the world, which keeps its own: delete it there to "
                       "get the scene's",
                       part == TL_POSE_KEYS ? "pose" : "shape", title_of(merge, object));
}

void tl_merge_warn_of_properties(const tl_merge *merge, const tl_import_object *object,
                                 const tl_value *entity)
{
    tl_value compared = without_consumed_vars(merge->ctx->arena, object);
    warn_of_properties(merge, object, entity, &compared, "");
    if (merge->ctx->is_export) {
        warn_of_geometry(merge, object, entity, TL_POSE_KEYS);
        warn_of_geometry(merge, object, entity, TL_SHAPE_KEYS);
    }
}
