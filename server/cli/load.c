#include "cli/load.h"

#include "base/base.h"
#include "formats/file.h"

tl_world *tl_load_world(const char *path, tl_arena *arena, tl_world_def *def)
{
    tl_value *level = arena ? tl_arena_alloc(arena, sizeof *level) : NULL;
    tl_faults *faults = level ? tl_faults_create(NULL) : NULL;
    if (!faults) {
        (void)fprintf(stderr, "%s: out of memory\n", path);
        return NULL;
    }

    tl_error err;
    tl_world *world = NULL;
    tl_status status = tl_world_file_load(arena, path, def->limits, faults, level, &err);
    def->level = level;
    /* Even what is left of a faulty file is tried, so that one run lists all its faults. */
    if (status == TL_OK || level->kind == TL_MAP) {
        tl_world_def checked = *def;
        checked.faults = faults;
        tl_status created = tl_world_create(&checked, &world, &err);
        if (created != TL_OK)
            status = created;
    }

    if (tl_faults_print(stderr, path, faults) == 0 && status != TL_OK)
        (void)fprintf(stderr, "%s: %s\n", path, err.message);
    tl_faults_destroy(faults);
    if (status == TL_OK)
        return world;
    if (world)
        tl_world_destroy(world);
    return NULL;
}

tl_world *tl_load_only_world(const char *path, tl_world_def def)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_world *world = tl_load_world(path, arena, &def);
    tl_arena_destroy(arena);
    return world;
}
