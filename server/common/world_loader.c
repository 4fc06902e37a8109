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

tl_world *tl_load_world(tl_world_source source, tl_arena *arena, tl_world_def *def)
{
    loader_state loader = {.source = source};
    tl_world *world = NULL;
    tl_status build_status = TL_OK;
    if (read_file(&loader, arena, def->limits)) {
        def->level = loader.level;
        tl_world_def with_faults = *def;
        with_faults.faults = loader.faults;
        build_status = tl_world_create(&with_faults, &world, &loader.err);
    }
    if (report_faults(&loader, build_status))
        return world;
    tl_world_destroy(world);
    return NULL;
}

tl_world *tl_load_standalone_world(const char *path, tl_world_def def)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_world *world = tl_load_world((tl_world_source){path, .report = stderr}, arena, &def);
    tl_arena_destroy(arena);
    return world;
}

bool tl_load_revision(tl_world_source source, tl_arena *arena, tl_revision_def *def,
                      tl_revision **out)
{
    loader_state loader = {.source = source};
    *out = NULL;
    tl_status build_status = TL_OK;
    if (read_file(&loader, arena, def->limits) && !tl_value_equal(def->before, loader.level)) {
        def->after = loader.level;
        tl_revision_def with_faults = *def;
        with_faults.faults = loader.faults;
        /* An empty file is refused, because an editor may have only just begun to write it. */
        build_status = loader.status == TL_OK && loader.level->size == 0
                           ? tl_fail(&loader.err, TL_ERR_BAD_VALUE, TL_EMPTY_FILE_MESSAGE)
                           : tl_revision_create(&with_faults, out, &loader.err);
    }
    if (report_faults(&loader, build_status))
        return true;
    tl_revision_destroy(*out);
    *out = NULL;
    return false;
}
