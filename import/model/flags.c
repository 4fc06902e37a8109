#include "import/model/flags.h"

#include "schema/check.h"

void tl_import_check_flags(tl_import_ctx *ctx, tl_import_format format)
{
    const tl_import_def *def = ctx->def;
    if (format == TL_IMPORT_TILED)
        return;
    if (format == TL_IMPORT_GODOT && (def->given.solid || def->given.height || def->given.units))
        tl_import_fail(ctx, NULL, "an export from Godot takes no --solid, --height or --units");
    const char *level = format == TL_IMPORT_GLTF ? "a glTF scene" : "a Quake map";
    if (def->given.solid)
        tl_import_fail(ctx, NULL,
                       "%s is only for Tiled maps, and this is %s: use the property `solid`",
                       def->solid_names[0] ? "--solid" : "--clear-solid", level);
    if (def->given.height)
        tl_import_fail(ctx, NULL,
                       "--height is only for Tiled maps, and this is %s, which has its own heights",
                       level);
}

/* The flags are needed before the world is loaded, so they are checked on their own. */
static tl_value read_flags(tl_import_ctx *ctx, const tl_import_file *file, const tl_value *world)
{
    const tl_value *flags = tl_get(tl_get(world, "imported"), "flags");
    if (!flags)
        return tl_map();
    tl_value record = TL_MAP_OF(ctx->arena, {"flags", *flags}), checked;
    tl_value part = TL_MAP_OF(ctx->arena, {"imported", record});
    tl_checker checker = {.arena = ctx->arena};
    if (!tl_check(&checker, &tl_world_keys, TL_CHECK_WHOLE, &part, &checked))
        tl_import_fail(ctx, (tl_value[]){tl_file_location(file, flags->line, flags->column)}, "%s",
                       checker.error.message);
    return tl_map_copy(ctx->arena, tl_get(tl_get(&checked, "imported"), "flags"));
}

typedef struct flag_reuse {
    tl_import_ctx *ctx;
    tl_value recorded;
    const char *reused; /* as on a command line, with a space before each flag */
} flag_reuse;

static void note_reuse(flag_reuse *self, const char *flag, const tl_value *value)
{
    self->reused = tl_arena_printf(self->ctx->arena, "%s %s %s", self->reused, flag,
                                   tl_format_value(value).text);
}

static double reuse_number(flag_reuse *self, const char *key, const char *flag, bool *is_given,
                           double current)
{
    const tl_value *value = tl_optional_field(&self->recorded, key);
    if (*is_given || !value)
        return current;
    *is_given = true;
    note_reuse(self, flag, value);
    return tl_as_number(value, current);
}

static void reuse_solid_names(flag_reuse *self, tl_import_def *def)
{
    const tl_value *names = tl_list_field(self->ctx, &self->recorded, "solid");
    for (uint32_t i = 0; i < names->size && i < TL_IMPORT_MAX_SOLID_NAMES; i++) {
        def->solid_names[i] = names->items[i].text;
        note_reuse(self, "--solid", &names->items[i]);
    }
}

void tl_import_reuse_flags(tl_import_ctx *ctx, tl_import_format format, const tl_import_file *file,
                           const tl_value *world)
{
    flag_reuse self = {ctx, read_flags(ctx, file, world), ""};
    tl_import_def *def = TL_IMPORT_NEW(ctx, tl_import_def, 1);
    tl_limits *limits = TL_IMPORT_NEW(ctx, tl_limits, 1);
    *def = *ctx->def;
    *limits = *def->limits;
    def->limits = limits;
    ctx->def = def;

    if (format == TL_IMPORT_TILED && !def->given.solid)
        reuse_solid_names(&self, def);
    if (format == TL_IMPORT_TILED)
        def->height = reuse_number(&self, "height", "--height", &def->given.height, def->height);
    def->units = reuse_number(&self, "units", "--units", &def->given.units, def->units);
    limits->points = (uint32_t)reuse_number(&self, "max_points", "--max-points",
                                            &def->given.max_points, limits->points);
    limits->layers = (uint32_t)reuse_number(&self, "max_layers", "--max-layers",
                                            &def->given.max_layers, limits->layers);
    if (self.reused[0])
        tl_import_print(ctx, &file->at, "reusing", self.reused);
}

tl_value tl_import_flags_record(tl_import_ctx *ctx)
{
    const tl_import_def *def = ctx->def;
    tl_value flags = tl_map(), names = tl_list();
    for (size_t i = 0; i < TL_IMPORT_MAX_SOLID_NAMES && def->solid_names[i]; i++)
        tl_list_add(ctx->arena, &names, tl_text(def->solid_names[i]));
    if (names.size > 0)
        tl_map_add(ctx->arena, &flags, "solid", names);
    if (def->given.height)
        tl_map_add(ctx->arena, &flags, "height", tl_float(def->height));
    if (def->given.units)
        tl_map_add(ctx->arena, &flags, "units", tl_float(def->units));
    if (def->given.max_points)
        tl_map_add(ctx->arena, &flags, "max_points", tl_int(def->limits->points));
    if (def->given.max_layers)
        tl_map_add(ctx->arena, &flags, "max_layers", tl_int(def->limits->layers));
    return flags;
}
