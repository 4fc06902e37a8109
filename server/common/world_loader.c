#include "common/world_loader.h"

#include "common/log.h"
#include "common/memory.h"
#include "level/world_file.h"

typedef struct loader_state {
    tl_world_source source;
    tl_value *level;
    tl_faults *faults;
    tl_status status;
    tl_error err;
} loader_state;

/* Returns true if there is a level to build. The readable part of a faulty file is built too, so
 * that one run lists all of the file's faults. */
static bool read_file(loader_state *loader, tl_arena *arena, const tl_limits *limits)
{
    loader->level = arena ? tl_arena_alloc(arena, sizeof *loader->level) : NULL;
    loader->faults = loader->level ? tl_faults_create(NULL) : NULL;
    if (!loader->faults) {
        loader->status = tl_fail(&loader->err, TL_ERR_MEMORY, "out of memory");
        return false;
    }
    const tl_world_source *from = &loader->source;
    loader->status = from->bytes
                         ? tl_world_file_read_within(arena, from->bytes, from->size, limits,
                                                     loader->faults, loader->level, &loader->err)
                         : tl_world_file_load(arena, from->path, limits, loader->faults,
                                              loader->level, &loader->err);
    return loader->status == TL_OK || loader->level->kind == TL_MAP;
}

/* Prints the faults and frees them. Returns true if both reading and building succeeded. */
static bool report_faults(loader_state *loader, tl_status build_status)
{
    bool is_valid = loader->status == TL_OK && build_status == TL_OK;
    const tl_world_source *source = &loader->source;
    char *lines = NULL;
    size_t size;
    FILE *report = source->report ? source->report : tl_must_alloc(open_memstream(&lines, &size));
    bool has_listed_faults =
        loader->faults && tl_faults_print(report, source->path, loader->faults) > 0;
    if (!is_valid && !has_listed_faults)
        (void)fprintf(report, "%s: %s\n", source->path, loader->err.message);
    if (!source->report) {
        (void)fclose(report);
        tl_log_lines(is_valid ? TL_LOG_WARNING : TL_LOG_ERROR, tl_must_alloc(lines));
        free(lines);
    }
    tl_faults_destroy(loader->faults);
    return is_valid;
}

static tl_status create_template(loader_state *loader, const tl_limits *limits, tl_faults *faults,
                                 tl_loaded_level *out)
{
    out->value = loader->level;
    return tl_world_template_create(&(tl_world_template_def){out->value, faults, .limits = limits},
                                    &out->world_template, &loader->err);
}

void tl_loaded_level_release(tl_loaded_level *level)
{
    tl_world_template_destroy(level->world_template);
    tl_arena_destroy(level->arena);
    *level = (tl_loaded_level){0};
}

tl_world *tl_load_world(tl_world_source source, tl_world_def *def, tl_loaded_level *out)
{
    loader_state loader = {.source = source};
    *out = (tl_loaded_level){.arena = tl_arena_create(NULL)};
    tl_world *world = NULL;
    tl_status build_status = TL_OK;
    if (read_file(&loader, out->arena, def->limits))
        build_status = create_template(&loader, def->limits, loader.faults, out);
    def->level = out->value;
    def->world_template = out->world_template;
    if (out->world_template)
        build_status = tl_world_create(def, &world, &loader.err);
    if (report_faults(&loader, build_status))
        return world;
    tl_world_destroy(world);
    tl_loaded_level_release(out);
    return NULL;
}

tl_world *tl_load_standalone_world(const char *path, tl_world_def def)
{
    tl_loaded_level level;
    tl_world *world = tl_load_world((tl_world_source){path, .report = stderr}, &def, &level);
    tl_loaded_level_release(&level);
    return world;
}

bool tl_load_revision(tl_world_source source, tl_revision_def def, tl_loaded_level *after,
                      tl_revision **out)
{
    loader_state loader = {.source = source};
    *after = (tl_loaded_level){.arena = tl_arena_create(NULL)};
    *out = NULL;
    tl_status build_status = TL_OK;
    if (read_file(&loader, after->arena, def.limits) && !tl_value_equal(def.before, loader.level)) {
        def.after = loader.level;
        def.faults = loader.faults;
        /* An empty file is refused, because an editor may have only just begun to write it. */
        build_status = loader.status == TL_OK && loader.level->size == 0
                           ? tl_fail(&loader.err, TL_ERR_BAD_VALUE, TL_EMPTY_FILE_MESSAGE)
                           : tl_revision_create(&def, out, &loader.err);
    }
    if (*out)
        build_status = create_template(&loader, def.limits, NULL, after);
    if (report_faults(&loader, build_status))
        return true;
    tl_revision_destroy(*out);
    *out = NULL;
    return false;
}
