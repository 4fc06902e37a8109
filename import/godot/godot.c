#include "import/godot/godot.h"

#include "import/model/logic.h"
#include "schema/check.h"

/* An editor may have put a document marker or another comment first. */
bool tl_is_godot_export(const char *text)
{
    for (; *text && strchr("#-%\n", *text); text += strspn(text, "\n")) {
        if (tl_after_prefix(text, "# Exported from Godot"))
            return true;
        text += strcspn(text, "\n");
    }
    return false;
}

/* Names are not looked up here, since they may be those of the world that it is merged into. */
static void check_keys(tl_import_ctx *ctx, const tl_value *world)
{
    tl_arena_mark mark = tl_arena_save(ctx->arena);
    tl_checker checker = {.arena = ctx->arena, .limits = ctx->def->limits};
    tl_value checked, at;
    bool valid = tl_check(&checker, &tl_world_keys, TL_CHECK_WHOLE, world, &checked);
    tl_arena_rewind(ctx->arena, mark);
    if (valid)
        return;
    /* The loader's message has a place. */
    tl_error err = checker.error;
    (void)tl_import_check_world(ctx, world, NULL, &at, &err);
    tl_import_fail(ctx, &at, "%s", err.message);
}

static void add_section(tl_import_ctx *ctx, const char *name, const tl_value *keys)
{
    tl_import_object *section = TL_IMPORT_NEW(ctx, tl_import_object, 1);
    *section = (tl_import_object){
        .at = *keys, .name = tl_section_name(ctx, name), .entity = tl_map_copy(ctx->arena, keys)};
    tl_ordered_map_set(ctx, &ctx->sections, section->name, section);
}

static void add_entities(tl_import_ctx *ctx, const tl_value *entities)
{
    tl_ordered_map taken = {0};
    EACH_ITEM (entity, entities) {
        const char *name = tl_get_text(entity, "name");
        if (!name || tl_ordered_map_get(&taken, name))
            tl_import_fail(ctx, entity, "this entity needs a name of its own");
        tl_import_object object = {.at = *entity, .name = name, .entity = *entity};
        tl_ordered_map_set(ctx, &taken, name, tl_import_add_object(ctx, object));
    }
}

tl_value tl_read_godot(tl_import_ctx *ctx, const tl_import_file *text)
{
    ctx->is_export = true;
    tl_value world = tl_parse_yaml(ctx, text, ctx->def->limits);
    /* The record is last in an export. Without this check, half a file would erase half a level. */
    if (!tl_get(tl_get(tl_get(&world, "imported"), "logic"), "$"))
        tl_import_fail(ctx, NULL, "this export is incomplete: export the scene again");
    world = tl_map_without(ctx->arena, &world, "imported");
    check_keys(ctx, &world);

    tl_value rest = tl_map_without(ctx->arena, &world, "entities");
    rest = tl_map_without(ctx->arena, &rest, "prefabs");
    add_section(ctx, "", &rest);
    EACH_MEMBER (prefab, tl_get(&world, "prefabs"))
        add_section(ctx, prefab->key.text, &prefab->value);
    add_entities(ctx, tl_get(&world, "entities"));

    const char *up = tl_get_text(tl_get(&world, "settings"), "up");
    ctx->z_up = up && strcmp(up, "z") == 0;
    tl_map_add(ctx->arena, &world, "imported", tl_import_record(ctx));
    return world;
}
