/* Runs an import: reads the source map, builds a world document, validates it and writes it. */
#include "import/import.h"
#include "import/gltf/gltf.h"
#include "import/godot/godot.h"
#include "import/model/flags.h"
#include "import/output/output.h"
#include "import/quake/quake.h"
#include "import/tiled/tiled.h"
#include "level/world_file.h"

#include <strings.h>

#define WHITESPACE " \t\n"

/* A .map and JSON can both start with {"word", but only JSON has a colon after that. */
static bool looks_like_quake(const char *path, const char *text)
{
    if (text[0] != '{')
        return text[0] == ';' || strncmp(text, "//", 2) == 0;
    const char *extension = strrchr(path, '.');
    const char *key = text + 1 + strspn(text + 1, WHITESPACE);
    const char *key_end = key[0] == '"' ? strchr(key + 1, '"') : NULL;
    int next = key_end ? key_end[1 + strspn(key_end + 1, WHITESPACE)] : 0;
    return key[0] == ';' || next == '"' ||
           (next != ':' && extension && strcasecmp(extension, ".map") == 0);
}

/* A reader depends on the flags, so the world that records them is read first. */
static void prepare_for(tl_import_ctx *ctx, tl_import_format format, tl_merge_base *base)
{
    tl_import_check_flags(ctx, format);
    if (!ctx->def->merge_path)
        return;
    *base = tl_merge_read_base(ctx);
    tl_import_reuse_flags(ctx, format, base->file, &base->world);
}

/* Returns whether an entity may refer to any other. In Tiled, it can only follow its parent. */
static bool read_source_map(tl_import_ctx *ctx, const tl_import_file *file, tl_import_file text,
                            tl_merge_base *base)
{
    if (tl_is_glb(file)) {
        prepare_for(ctx, TL_IMPORT_GLTF, base);
        tl_read_glb(ctx, file);
        return true;
    }
    const char *start = (const char *)text.bytes + strspn((const char *)text.bytes, WHITESPACE);
    if (looks_like_quake(file->path, start)) {
        prepare_for(ctx, TL_IMPORT_QUAKE, base);
        tl_read_quake(ctx, &text);
        return true;
    }
    if (start[0] != '<' && start[0] != '{')
        tl_import_fail(ctx, NULL,
                       "%s; it must be Tiled's .tmx or .tmj, .gltf, .glb, a Quake .map or an "
                       "export of the Godot add-on",
                       start == (const char *)text.bytes + text.size ? "the file is empty"
                                                                     : "this is no known format");
    tl_value document = tl_parse_tiled(ctx, file, &text);
    /* The document has copies of all that it needs from the file, which may be large. */
    TL_EACH (buffer, ctx->buffers)
        tl_buffer_release(*buffer);
    bool is_gltf = tl_get(&document, "asset") != NULL;
    prepare_for(ctx, is_gltf ? TL_IMPORT_GLTF : TL_IMPORT_TILED, base);
    if (is_gltf)
        tl_read_gltf(ctx, &document, NULL);
    else
        tl_read_tiled(ctx, &document);
    return is_gltf;
}

static void set_locations(tl_value *value, const tl_value *at)
{
    *value = tl_located_at(*value, at);
    EACH_ITEM (item, value)
        set_locations((tl_value *)item, at);
    EACH_MEMBER (member, value) {
        set_locations((tl_value *)&member->key, at);
        set_locations((tl_value *)&member->value, at);
    }
}

enum { BATCH_SHAPES = 20000 };

typedef struct spawn_marker {
    const tl_value *original; /* in the world's list of entities */
    tl_value entity;          /* only its name and position */
} spawn_marker;

typedef TL_ARRAY(spawn_marker) spawn_markers;

/* The limit keeps the markers from more than doubling a batch. */
static spawn_markers find_spawn_markers(tl_import_ctx *ctx, const tl_value *entities)
{
    spawn_markers markers = {0};
    const tl_value *entity = entities->items;
    EACH_OBJECT (object, ctx) {
        if (tl_get(entity, "spawn_point") && !object->parent && markers.count < BATCH_SHAPES) {
            tl_value marker = TL_MAP_OF(ctx->arena, {"name", tl_text(object->name)},
                                        {"spawn_point", tl_bool(true)});
            tl_map_add_all(ctx->arena, &marker, &object->pose);
            set_locations(&marker, &object->at);
            TL_APPEND_IN(ctx->arena, markers) = (spawn_marker){entity, marker};
        }
        entity++;
    }
    return markers;
}

/* The spawn points of other batches are loaded too, so that the loader finds those in a solid. */
static void check_batch(tl_import_ctx *ctx, const tl_value *world, const tl_value *batch,
                        spawn_markers markers)
{
    tl_arena_mark mark = tl_arena_save(ctx->arena);
    tl_value entities = tl_list();
    EACH_ITEM (entity, batch)
        tl_list_add(ctx->arena, &entities, *entity);
    TL_EACH (marker, markers)
        if (marker->original < batch->items || marker->original >= batch->items + batch->size)
            tl_list_add(ctx->arena, &entities, marker->entity);

    tl_value at, part = tl_map_with(ctx->arena, world, "entities", entities);
    tl_error err;
    /* A merge writes another world than this one, and collects the warnings of that. */
    tl_faults *warnings = ctx->def->merge_path ? NULL : ctx->world_warnings;
    if (!tl_import_check_world(ctx, &part, warnings, &at, &err))
        tl_import_fail(ctx, &at, "this cannot be part of a world: %s", err.message);
    tl_arena_rewind(ctx->arena, mark);
}

/* Each entity gets its object's location, so that an error points into the source map. A loaded
 * world is far larger than its document, so entities without references are loaded in batches. */
static void check_world(tl_import_ctx *ctx, tl_value world, bool has_references)
{
    const tl_value *entities = tl_get(&world, "entities");
    spawn_markers markers = find_spawn_markers(ctx, entities);
    tl_value batch = {TL_LIST, .items = entities->items};
    uint32_t shapes = 0;
    EACH_OBJECT (object, ctx) {
        if (!has_references && !object->parent && shapes >= BATCH_SHAPES) {
            check_batch(ctx, &world, &batch, markers);
            world = tl_map_without(ctx->arena, &world, "vars");
            batch = (tl_value){TL_LIST, .items = batch.items + batch.size};
            shapes = 0;
        }
        set_locations((tl_value *)&batch.items[batch.size++], &object->at);
        shapes += 1 + tl_container_size(tl_get(&object->entity, "parts"));
    }
    check_batch(ctx, &world, &batch, markers);
}

/* A new world's warnings point into the source map, and a merged world's into its own text. */
static void print_world_warnings(tl_import_ctx *ctx)
{
    const tl_import_def *def = ctx->def;
    if (def->merge_path) {
        tl_faults_print(def->report, def->output_name ? def->output_name : "stdout",
                        ctx->world_warnings);
        return;
    }
    const tl_fault *fault;
    for (size_t i = 0; (fault = tl_faults_at(ctx->world_warnings, i)); i++)
        tl_import_print(ctx, &(tl_value){.line = fault->line, .column = fault->column},
                        "warning: ", fault->message);
}

/* An export may name the entities of the world that it is merged into, so it need not load alone.
 */
static tl_value read_export(tl_import_ctx *ctx, const tl_import_file *text, tl_merge_base *base)
{
    prepare_for(ctx, TL_IMPORT_GODOT, base);
    tl_value world = tl_read_godot(ctx, text), at;
    tl_error err;
    if (!ctx->def->merge_path &&
        !tl_import_check_world(ctx, &world, ctx->world_warnings, &at, &err))
        tl_import_fail(ctx, &at, "%s", err.message);
    return world;
}

static tl_value read_world(tl_import_ctx *ctx, tl_merge_base *base)
{
    const tl_import_file *file = tl_import_open(ctx, ctx->def->source_path);
    tl_import_file text = tl_is_glb(file) ? *file : *tl_import_decode_text(ctx, file);
    if (tl_is_godot_export((const char *)text.bytes))
        return read_export(ctx, &text, base);
    bool has_references = read_source_map(ctx, file, text, base);
    tl_value world = tl_import_build_world(ctx);
    check_world(ctx, world, has_references);
    return world;
}

static void run(tl_import_ctx *ctx, tl_buffer *text)
{
    tl_merge_base base = {0};
    tl_value world = read_world(ctx, &base);

    const char *changes = NULL;
    if (ctx->def->merge_path)
        changes = tl_merge_into_world(ctx, &base, &world, text);
    else
        tl_write_world(text, &world, ctx->def->json);
    if (text->size > ctx->def->limits->file_bytes)
        tl_import_fail(ctx, NULL,
                       "the world is larger than the limit of %u bytes (--max-world-file)",
                       ctx->def->limits->file_bytes);

    print_world_warnings(ctx);
    tl_import_print_summary(ctx);
    if (changes)
        (void)fputs(changes, ctx->def->report);
}

static bool run_catching_errors(tl_import_ctx *ctx, tl_buffer *text)
{
    if (setjmp(ctx->on_error))
        return false;
    run(ctx, text);
    return true;
}

bool tl_import(const tl_import_def *def, tl_buffer *world)
{
    tl_import_ctx ctx = {.def = def,
                         .arena = tl_arena_create(&def->allocator),
                         .world_warnings = tl_faults_create(&def->allocator),
                         .properties = tl_map()};
    *world = (tl_buffer){.allocator = def->allocator};
    bool done = run_catching_errors(&ctx, world);
    tl_import_release(&ctx);
    if (!done)
        tl_buffer_release(world);
    return done;
}
