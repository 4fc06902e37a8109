#include "common/world_loader.h"

#include "base/base.h"
#include "level/world_file.h"

typedef struct reading {
    tl_world_source source;
    tl_value *level;
    tl_faults *faults;
    tl_status status;
    tl_error err;
} reading;

/* True if there is a level to try. Even what is left of a faulty file is, so that one run lists all
 * its faults. */
static bool begin(reading *self, tl_arena *arena, const tl_limits *limits)
{
    self->level = arena ? tl_arena_alloc(arena, sizeof *self->level) : NULL;
    self->faults = self->level ? tl_faults_create(NULL) : NULL;
    if (!self->faults) {
        self->status = tl_fail(&self->err, TL_ERR_MEMORY, "out of memory");
        return false;
    }
    const tl_world_source *from = &self->source;
    self->status = from->bytes ? tl_world_file_read_within(arena, from->bytes, from->size, limits,
                                                           self->faults, self->level, &self->err)
                               : tl_world_file_load(arena, from->path, limits, self->faults,
                                                    self->level, &self->err);
    return self->status == TL_OK || self->level->kind == TL_MAP;
}

static bool conclude(reading *self, tl_status tried)
{
    bool sound = self->status == TL_OK && tried == TL_OK;
    bool explained =
        self->faults && tl_faults_print(self->source.report, self->source.path, self->faults) > 0;
    if (!sound && !explained)
        (void)fprintf(self->source.report, "%s: %s\n", self->source.path, self->err.message);
    tl_faults_destroy(self->faults);
    return sound;
}

tl_world *tl_load_world(tl_world_source source, tl_arena *arena, tl_world_def *def)
{
    reading file = {.source = source};
    tl_world *world = NULL;
    tl_status tried = TL_OK;
    if (begin(&file, arena, def->limits)) {
        def->level = file.level;
        tl_world_def checked = *def;
        checked.faults = file.faults;
        tried = tl_world_create(&checked, &world, &file.err);
    }
    if (conclude(&file, tried))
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
    reading file = {.source = source};
    *out = NULL;
    tl_status tried = TL_OK;
    if (begin(&file, arena, def->limits) && !tl_value_equal(def->before, file.level)) {
        def->after = file.level;
        tl_revision_def checked = *def;
        checked.faults = file.faults;
        /* An editor or a copy may have only just begun to write it. */
        tried = file.status == TL_OK && file.level->size == 0
                    ? tl_fail(&file.err, TL_ERR_BAD_VALUE, TL_EMPTY_FILE_MESSAGE)
                    : tl_revision_create(&checked, out, &file.err);
    }
    if (conclude(&file, tried))
        return true;
    tl_revision_destroy(*out);
    *out = NULL;
    return false;
}
